// The linker's input and output are files in memory, so there is nothing to clean up, however the compiler ends.
#include "codegen/link.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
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

// A tree that carries LLVM has its linker too. Any other uses the one that the build found.
static const char *find_linker(Arena *arena) {
    char self[PATH_MAX];
    if (!realpath("/proc/self/exe", self)) return GPK_LINKER;
    const char *carried = arena_format(arena, "%s/../libexec/gpk/ld.lld", dirname(self));
    return access(carried, X_OK) == 0 ? carried : GPK_LINKER;
}

static char **linker_words(Arena *arena, const char *soname, const int *inputs, int input_count) {
    static const char *const fixed[] = {"-shared", "-z", "defs", "--threads=1", "--strip-debug", "-o", "-"};
    LIST(const char *) words = {0};
    LIST_PUSH(arena, words, find_linker(arena));
    for (int i = 0; i < COUNT_OF(fixed); i++) LIST_PUSH(arena, words, fixed[i]);
    if (soname) {
        LIST_PUSH(arena, words, arena_format(arena, "--soname=%s", soname));
        LIST_PUSH(arena, words, "--rpath=$ORIGIN");
    }
    for (int i = 0; i < input_count; i++) LIST_PUSH(arena, words, arena_format(arena, "/proc/self/fd/%d", inputs[i]));
    LIST_PUSH(arena, words, NULL);
    return (char **)words.items;
}

static bool run_linker(Arena *arena, char **words, int output) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    pid_t linker;
    int error = posix_spawn(&linker, words[0], &actions, NULL, words, environ), status;
    posix_spawn_file_actions_destroy(&actions);
    if (error) return failure(arena_format(arena, "run the linker %s", words[0]), error);
    if (waitpid(linker, &status, 0) < 0) return failure("wait for the linker", errno);
    if (status != 0) fprintf(stderr, "gpkc: error: the linker %s failed\n", words[0]);
    return status == 0;
}

bool link_library(Arena *arena, const char *soname, const Bytes *objects, int object_count, Bytes *linked) {
    int *files = ARENA_ARRAY(arena, int, object_count + 1), opened = 0;
    bool succeeded = true;
    for (; succeeded && opened <= object_count; opened++)
        succeeded = create_file(opened < object_count ? objects[opened] : (Bytes){""}, &files[opened]);
    succeeded = succeeded && run_linker(arena, linker_words(arena, soname, files, object_count), files[object_count]) &&
                read_file(arena, files[object_count], linked);
    for (int i = 0; i < opened; i++)
        if (files[i] >= 0) close(files[i]);
    return succeeded;
}

bool link_shared_object(Arena *arena, const Bytes *objects, int object_count, Bytes *linked) {
    return link_library(arena, NULL, objects, object_count, linked);
}
