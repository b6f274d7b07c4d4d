#include "runner/destination.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static Status cannot_write(const char *path) { return report(STATUS_USAGE, "cannot write %s: %m", path); }

Status report_unwritable(const char *path, const Failure *failure) {
    return report(failure->out_of_memory ? STATUS_PROGRAM : STATUS_USAGE, "cannot write %s: %s", path,
                  failure->message);
}

static char *resolve(const char *path) {
    char *existing = realpath(path, NULL);
    if (existing || errno != ENOENT || !*basename(path)) return existing;
    char *given = text_format("%.*s.", (int)(basename(path) - path), path), *folder = realpath(given, NULL);
    char *resolved = folder ? text_format("%s/%s", folder, basename(path)) : NULL;
    free(given);
    free(folder);
    return resolved;
}

Status destination_open(Destination *destination, const char *path) {
    *destination = (Destination){path, resolve(path)};
    if (!destination->resolved) return cannot_write(path);
    struct stat status;
    if (lstat(destination->resolved, &status) == 0) {
        if (!S_ISREG(status.st_mode)) return report(STATUS_USAGE, "cannot write %s: it is not a regular file", path);
        if (access(destination->resolved, W_OK) != 0) return cannot_write(path);
    }
    return draft_open(&destination->draft, destination->resolved) ? STATUS_SUCCESS : cannot_write(path);
}

// A fault of the stream comes first, since a format's library only guesses at its cause.
Status destination_close(Destination *destination, bool has_written, const Failure *failure) {
    if (!draft_close(&destination->draft)) return cannot_write(destination->path);
    if (!has_written) return report_unwritable(destination->path, failure);
    report_warnings(destination->path, failure->warnings);
    return STATUS_SUCCESS;
}

Status destination_publish(Destination *destination) {
    return draft_publish(&destination->draft) ? STATUS_SUCCESS : cannot_write(destination->path);
}

void destination_free(Destination *destination) {
    draft_discard(&destination->draft);
    free(destination->resolved);
}
