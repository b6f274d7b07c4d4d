// A program, through the checker and the formatter. It is refused with a message or gives sound IR, and its standard
// layout is a fixed point.
#include "check/check.h"
#include "support.h"
#include "tools/format/format.h"
#include <string.h>

static void check(Arena *arena, const char *path) {
    Diagnostics diagnostics = {arena, stderr};
    Program program = checker_check_file(checker_create(arena, &diagnostics, (CheckOptions){.with_tests = true}), path);
    require((program.status == CHECK_PASSED) == (diagnostics.error_count == 0), "a refusal, and only that, has errors");
}

// Returns whether the syntax is right.
static bool format(Arena *arena, const char *path) {
    Diagnostics diagnostics = {arena, stderr};
    const char *fault;
    const Source *source = source_read(arena, path, &fault);
    const Source *once = source ? format_source(arena, &diagnostics, source) : NULL;
    if (!once) return false;
    const Source *twice = format_source(arena, &diagnostics, once);
    require(twice && strcmp(once->text, twice->text) == 0, "formatting again changes nothing");
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena *arena = arena_create();
    FILE *file = file_holding(data, size);
    const char *path = arena_format(arena, "/proc/self/fd/%d", fileno(file));
    if (format(arena, path)) check(arena, path); // which is slow to start
    fclose(file);
    arena_destroy(arena);
    return 0;
}
