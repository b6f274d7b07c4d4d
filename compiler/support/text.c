#include "support/text.h"

#include <stdio.h>
#include <string.h>

Text text_start(Arena *arena) { return (Text){arena, arena_allocate(arena, 64), 0, 64}; }

void text_append(Text *text, const char *format, ...) {
    for (;;) {
        va_list arguments;
        va_start(arguments, format);
        size_t added = (size_t)vsnprintf(text->data + text->length, text->capacity - text->length, format, arguments);
        va_end(arguments);
        if (added < text->capacity - text->length) {
            text->length += added;
            return;
        }
        text->capacity = 2 * (text->length + added + 1);
        text->data = memcpy(arena_allocate(text->arena, text->capacity), text->data, text->length);
    }
}

const char *text_listed(Arena *arena, const char *list, const char *item) {
    return *list ? arena_format(arena, "%s, %s", list, item) : item;
}

int text_width(const char *text, int length) {
    int width = 0;
    for (int at = 0; at < length; at++) width += (text[at] & 0xc0) != 0x80;
    return width;
}

// How many bytes the character at `text` has, or 0 if it may not be printed.
static int printable_length(const unsigned char *text) {
    if (text[0] == 0xc2 && text[1] < 0xa0) return 0;
    int length = text[0] >= 0xf5 ? 0 : text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : text[0] >= 0xc2 ? 2 : 0;
    for (int i = 1; i < length; i++)
        if ((text[i] & 0xc0) != 0x80) return 0;
    return length ? length : text[0] == '\t' || text[0] == '\n' || (text[0] >= ' ' && text[0] < 0x7f);
}

char *text_printable(Arena *arena, const char *text, int length) {
    char *copy = arena_text(arena, text, (size_t)length);
    for (int at = 0; at < length;) {
        int bytes = printable_length((unsigned char *)copy + at);
        if (bytes == 0) copy[at++] = '?';
        at += bytes;
    }
    return copy;
}
