// IR as text. It is refused, or prints as text that is read again.
#include "ir/ir.h"
#include "support.h"
#include <stdlib.h>

static Function *read_text(Arena *arena, const void *text, size_t size) {
    return function_read(arena, source_create(arena, "x.ir", arena_text(arena, text, size), (int)size, false));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena *arena = arena_create();
    const Function *function = read_text(arena, data, size);
    if (function) {
        char *text;
        FILE *stream = open_memstream(&text, &size);
        function_print(stream, function);
        fclose(stream);
        require(read_text(arena, text, size), "what was printed is read");
        free(text);
    }
    arena_destroy(arena);
    return 0;
}
