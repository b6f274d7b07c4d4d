// The linker's input and output are files in memory, so there is nothing to clean up, however the compiler ends.
#include "codegen/link.h"

#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static bool failure(const char *what, int error) {
    fprintf(stderr, "gpkc: error: cannot %s: %s\n", what, strerror(error));
    return false;
}

static bool create_file(Bytes contents, int *file) {
    *file = memfd_create("gpkc", 0);
    if (*file < 0 || write(*file, contents.data, contents.size) != (ssize_t)contents.size)
        return failure("make a file for the linker", errno);
    return true;
}

static bool read_file(Arena *arena, int file, Bytes *contents) {
    off_t size = lseek(file, 0, SEEK_END);
    void *data = arena_allocate(arena, size < 0 ? 0 : size);
    if (size < 0 || pread(file, data, size, 0) != size) return failure("read the linker's output", errno);
    *contents = (Bytes){data, size};
    return true;
}

static bool run_linker(Arena *arena, const int *inputs, int input_count, int output) {
    static char *const fixed[] = {GPK_LINKER, "-shared", "-z", "defs", "--threads=1", "--strip-debug", "-o", "-"};
    char **words = ARENA_ARRAY(arena, char *, COUNT_OF(fixed) + input_count + 1);
    memcpy(words, fixed, sizeof fixed);
    for (int i = 0; i < input_count; i++)
        words[COUNT_OF(fixed) + i] = arena_format(arena, "/proc/self/fd/%d", inputs[i]);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    pid_t linker;
    int error = posix_spawn(&linker, GPK_LINKER, &actions, NULL, words, environ), status;
    posix_spawn_file_actions_destroy(&actions);
    if (error) return failure("run the linker " GPK_LINKER, error);
    if (waitpid(linker, &status, 0) < 0) return failure("wait for the linker", errno);
    if (status != 0) fputs("gpkc: error: the linker " GPK_LINKER " failed\n", stderr);
    return status == 0;
}

bool link_shared_object(Arena *arena, const Bytes *objects, int object_count, Bytes *linked) {
    int *files = ARENA_ARRAY(arena, int, object_count + 1), opened = 0;
    bool succeeded = true;
    for (; succeeded && opened <= object_count; opened++)
        succeeded = create_file(opened < object_count ? objects[opened] : (Bytes){""}, &files[opened]);
    succeeded = succeeded && run_linker(arena, files, object_count, files[object_count]) &&
                read_file(arena, files[object_count], linked);
    for (int i = 0; i < opened; i++)
        if (files[i] >= 0) close(files[i]);
    return succeeded;
}
