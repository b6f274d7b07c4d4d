#include "driver/output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_same_file(const struct stat *first, const struct stat *second) {
    return first->st_dev == second->st_dev && first->st_ino == second->st_ino;
}

bool output_replaces(const char *output, const char *input) {
    struct stat written, read;
    return strcmp(output, "-") != 0 && stat(output, &written) == 0 && S_ISREG(written.st_mode) &&
           stat(input, &read) == 0 && is_same_file(&written, &read);
}

// The functions below give 0 or an `errno`.

static int write_all(int file, Bytes bytes) {
    for (size_t done = 0; done < bytes.size;) {
        ssize_t count = write(file, (const char *)bytes.data + done, bytes.size - done);
        if (count < 0) return errno;
        done += count;
    }
    return 0;
}

static int write_and_close(int file, Bytes bytes) {
    if (file < 0) return errno;
    int error = write_all(file, bytes);
    return close(file) != 0 && !error ? errno : error;
}

static mode_t mode_for_new_file(void) {
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

// Signals wait meanwhile, so that none leaves the temporary file behind.
static int replace_file(Arena *arena, const char *path, mode_t mode, Bytes bytes) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    char *temporary = arena_format(arena, "%.*s.gpkc-XXXXXX", (int)(basename(path) - path), path);
    int file = mkstemp(temporary), error = write_and_close(file, bytes);
    if (!error && (chmod(temporary, mode) != 0 || rename(temporary, path) != 0)) error = errno;
    if (error && file >= 0) unlink(temporary);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

static int write_to(Arena *arena, const char *path, Bytes bytes) {
    if (strcmp(path, "-") == 0) return write_all(STDOUT_FILENO, bytes);
    struct stat found, stream;
    if (stat(path, &found) != 0) return errno == ENOENT ? replace_file(arena, path, mode_for_new_file(), bytes) : errno;
    // Behind /dev/stdout may stand a file that the shell holds open.
    for (int file = STDOUT_FILENO; file <= STDERR_FILENO; file++)
        if (fstat(file, &stream) == 0 && is_same_file(&found, &stream)) return write_all(file, bytes);
    // A file in memory has no name that another could take.
    if (!S_ISREG(found.st_mode) || found.st_nlink == 0) return write_and_close(open(path, O_WRONLY | O_TRUNC), bytes);

    char *linked = realpath(path, NULL);
    int error = linked ? replace_file(arena, linked, found.st_mode & 0777, bytes) : errno;
    free(linked);
    return error;
}

Status output_write(Arena *arena, const char *path, Bytes bytes) {
    fflush(stdout);
    int error = write_to(arena, path, bytes);
    if (!error) return STATUS_SUCCESS;
    return usage_error("cannot write %s: %s", strcmp(path, "-") == 0 ? "the standard output" : path, strerror(error));
}

Status output_make_folder(Arena *arena, const char *path) {
    for (const char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        const char *folder = arena_text(arena, path, end - path);
        if (mkdir(folder, 0777) != 0 && errno != EEXIST)
            return usage_error("cannot make the folder %s: %s", folder, strerror(errno));
    }
    return STATUS_SUCCESS;
}
