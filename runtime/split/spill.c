#include "split/spill.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

static const char *folder(void) {
    const char *chosen = getenv("TMPDIR");
    return chosen && *chosen ? chosen : P_tmpdir;
}

static gpk_error *refuse(const char *cause) {
    return error_new(GPK_ERROR_MEMORY,
                     "cannot keep an array that does not fit in memory in %s: %s; TMPDIR chooses the folder", folder(),
                     cause);
}

gpk_error *spill_open(int *file) {
    char path[PATH_MAX + 1];
    snprintf(path, sizeof path, "%s/gpk-XXXXXX", folder());
    *file = mkostemp(path, O_CLOEXEC);
    return *file >= 0 && unlink(path) == 0 ? NULL : refuse(strerror(errno));
}

gpk_error *spill_check_room(int file, uint64_t bytes) {
    struct statvfs disk;
    if (fstatvfs(file, &disk) != 0 || disk.f_blocks == 0 || bytes <= disk.f_bavail * disk.f_frsize) return NULL;
    char cause[96];
    snprintf(cause, sizeof cause, "it needs %" PRIu64 " bytes, and %" PRIu64 " are free", bytes,
             disk.f_bavail * disk.f_frsize);
    return refuse(cause);
}

gpk_error *spill_read(int file, uint64_t offset, uint64_t bytes, void *to) {
    for (uint64_t done = 0; done < bytes;) {
        ssize_t moved = pread(file, (char *)to + done, bytes - done, (off_t)(offset + done));
        if (moved <= 0) return refuse(moved < 0 ? strerror(errno) : "its file is cut short");
        done += (uint64_t)moved;
    }
    return NULL;
}

gpk_error *spill_write(int file, uint64_t offset, uint64_t bytes, const void *from) {
    for (uint64_t done = 0; done < bytes;) {
        ssize_t moved = pwrite(file, (const char *)from + done, bytes - done, (off_t)(offset + done));
        if (moved < 0) return refuse(strerror(errno));
        done += (uint64_t)moved;
    }
    return NULL;
}
