#include "support/source.h"

#include <string.h>

enum { EXCERPT_REACH = 100 }; // bytes of a long line shown on each side of the caret

Source *source_create(Arena *arena, const char *path, const char *text, int length, bool is_library) {
    Source *source = ARENA_NEW(arena, Source);
    *source = (Source){path, text, length, is_library};
    LIST_PUSH(arena, source->line_starts, strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    for (int at = 0; at < length; at++)
        if (text[at] == '\n') LIST_PUSH(arena, source->line_starts, at + 1);
    return source;
}

int span_line(Span span) {
    int low = 1, high = span.source->line_starts.count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (span.source->line_starts.items[middle] <= span.offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int line_start(Span span) { return span.source->line_starts.items[span_line(span) - 1]; }

static bool starts_character(char byte) { return (byte & 0xc0) != 0x80; }

int span_column(Span span) {
    int column = 1;
    for (int at = line_start(span); at < span.offset; at++) column += starts_character(span.source->text[at]);
    return column;
}

// How many bytes the character at `text` has, or 0 if it is not UTF-8 or could steer a terminal.
static int printable_length(const unsigned char *text) {
    int length = text[0] >= 0xf5 ? 0 : text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : text[0] >= 0xc2 ? 2 : 0;
    for (int i = 1; i < length; i++)
        if (starts_character((char)text[i])) return 0;
    return length ? length : text[0] == '\t' || (text[0] >= ' ' && text[0] < 0x7f);
}

static char *printable(Arena *arena, const char *text, int length) {
    char *copy = arena_text(arena, text, (size_t)length);
    for (int at = 0; at < length;) {
        int bytes = printable_length((unsigned char *)copy + at);
        if (bytes == 0) copy[at++] = '?';
        at += bytes;
    }
    return copy;
}

char *span_excerpt(Arena *arena, Span span) {
    const char *text = span.source->text;
    int start = line_start(span), end = span.offset + (int)strcspn(text + span.offset, "\r\n");
    if (start > span.offset) start = span.offset;
    while (start < span.offset && (span.offset - start > EXCERPT_REACH || !starts_character(text[start]))) start++;
    while (end > span.offset && (end - span.offset > EXCERPT_REACH || !starts_character(text[end]))) end--;

    char *indent = arena_allocate(arena, (size_t)(span.offset - start) + 1), *next = indent;
    for (int at = start; at < span.offset; at++)
        if (starts_character(text[at])) *next++ = text[at] == '\t' ? '\t' : ' ';
    return arena_format(arena, "%s\n%s^\n", printable(arena, text + start, end - start), indent);
}

const Position *position_for_user(const Position *position) {
    while (position->span.source->is_library && position->call) position = position->call;
    return position;
}
