#include "runner/files.h"
#include "runner/report.h"
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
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

static int folder_length(const char *path) { return (int)(basename(path) - path); }

// Takes over the name, if `make` gives a descriptor or 0. A signal finds either no file or one that it will remove.
static int take_name(Draft *draft, char *name, int (*make)(const Draft *draft, char *name)) {
    Deferral deferral = interrupt_defer();
    int outcome = make(draft, name);
    draft->cleanup = (Cleanup){remove_temporary, name};
    if (outcome >= 0) interrupt_add(&draft->cleanup);
    interrupt_resume(&deferral);
    if (outcome >= 0)
        draft->temporary = name;
    else
        free(name);
    return outcome;
}

static int make_new(const Draft *draft, char *name) {
    (void)draft;
    return mkostemp(name, O_CLOEXEC);
}

static int make_link(const Draft *draft, char *name) {
    char own[32];
    snprintf(own, sizeof own, "/proc/self/fd/%d", fileno(draft->stream));
    return linkat(AT_FDCWD, own, AT_FDCWD, name, AT_SYMLINK_FOLLOW);
}

// Not every file system can make a file without a name: NFS cannot.
bool draft_open(Draft *draft, const char *destination) {
    *draft = (Draft){destination};
    char *folder = text_format("%.*s.", folder_length(destination), destination);
    int descriptor = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
    if (descriptor < 0) descriptor = take_name(draft, text_format("%sgpk-XXXXXX", folder), make_new);
    free(folder);
    if (descriptor < 0) return false;
    fchmod(descriptor, permissions_for(destination)); // some file systems have no permissions, and refuse this
    draft->stream = fdopen(descriptor, "wb");
    if (!draft->stream) close(descriptor);
    return draft->stream != NULL;
}

// No other file there has its inode's number.
static bool give_name(Draft *draft) {
    struct stat status;
    const char *path = draft->destination;
    return fstat(fileno(draft->stream), &status) == 0 &&
           take_name(draft, text_format("%.*s.gpk-%ju", folder_length(path), path, (uintmax_t)status.st_ino),
                     make_link) == 0;
}

bool draft_close(Draft *draft) {
    bool written = !ferror(draft->stream) && fflush(draft->stream) == 0 && (draft->temporary || give_name(draft));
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
