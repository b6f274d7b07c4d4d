#include "runner/files.h"
#include "runner/report.h"
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_read(const char *path, Contents *contents) {
    *contents = (Contents){0};
    struct stat status;
    if (stat(path, &status) != 0) return false;
    errno = EINVAL;
    FILE *file = S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;
    if (!file) return false;
    char *data = fstat(fileno(file), &status) == 0 ? malloc(status.st_size + 1) : NULL;
    if (data && fread(data, 1, status.st_size, file) == (size_t)status.st_size) {
        data[status.st_size] = '\0';
        *contents = (Contents){data, status.st_size};
    } else {
        free(data);
    }
    fclose(file);
    return contents->data != NULL;
}

static mode_t permissions_for(const char *destination) {
    struct stat status;
    if (stat(destination, &status) == 0) return status.st_mode & 0777;
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static void remove_temporary(const char *path) { unlink(path); }

bool draft_open(Draft *draft, const char *destination) {
    *draft = (Draft){destination};
    char *temporary = text_format("%.*s.gpk-XXXXXX", (int)(basename(destination) - destination), destination);
    Deferral deferral = interrupt_defer();
    int descriptor = mkostemp(temporary, O_CLOEXEC);
    draft->cleanup = (Cleanup){remove_temporary, temporary};
    if (descriptor >= 0) interrupt_add(&draft->cleanup);
    interrupt_resume(&deferral);
    if (descriptor < 0) {
        free(temporary);
        return false;
    }
    draft->temporary = temporary;
    fchmod(descriptor, permissions_for(destination)); // some file systems have no permissions, and refuse this
    draft->stream = fdopen(descriptor, "wb");
    if (!draft->stream) close(descriptor);
    return draft->stream != NULL;
}

bool draft_close(Draft *draft) {
    bool written = !ferror(draft->stream);
    written &= fclose(draft->stream) == 0;
    draft->stream = NULL;
    return written;
}

bool draft_publish(Draft *draft) {
    if (rename(draft->temporary, draft->destination) != 0) return false;
    interrupt_remove(&draft->cleanup);
    free(draft->temporary);
    draft->temporary = NULL;
    return true;
}

void draft_discard(Draft *draft) {
    int cause = errno;
    if (draft->stream) fclose(draft->stream);
    if (draft->temporary) unlink(draft->temporary);
    interrupt_remove(&draft->cleanup);
    free(draft->temporary);
    *draft = (Draft){0};
    errno = cause;
}
