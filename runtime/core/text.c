#include "core/text.h"
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static ssize_t append(void *context, const char *bytes, size_t count) {
    Text *text = context;
    if (count > text->room - text->size) {
        char *larger = realloc(text->data, 2 * text->size + count);
        if (!larger) return 0;
        text->data = larger;
        text->room = 2 * text->size + count;
    }
    memcpy(text->data + text->size, bytes, count);
    text->size += count;
    return (ssize_t)count;
}

FILE *text_open(Text *text) {
    *text = (Text){fopencookie(text, "w", (cookie_io_functions_t){.write = append})};
    return text->stream;
}

char *text_close(Text *text) {
    fputc('\0', text->stream);
    bool is_whole = !ferror(text->stream);
    if (fclose(text->stream) == 0 && is_whole) return text->data;
    free(text->data);
    return NULL;
}
