#include "support/source.h"

#include "support/text.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FILE_LIMIT = 16 << 20 };
enum { EXCERPT_REACH = 100 }; // bytes of a long line shown on each side of the caret

Source *source_create(Arena *arena, const char *path, const char *text, int length, bool is_library) {
    Source *source = ARENA_NEW(arena, Source);
    *source = (Source){path, text, length, is_library};
    LIST_PUSH(arena, source->line_starts, strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    for (int at = 0; at < length; at++)
        if (text[at] == '\n') LIST_PUSH(arena, source->line_starts, at + 1);
    return source;
}

Source *source_read(Arena *arena, const char *path, const char **fault) {
    FILE *file = fopen(path, "rb");
    char *buffer = file ? malloc(FILE_LIMIT + 1) : NULL;
    size_t length = buffer ? fread(buffer, 1, FILE_LIMIT + 1, file) : 0;
    *fault = !buffer || ferror(file) ? strerror(errno) : NULL;
    if (length > FILE_LIMIT) *fault = "a source file may have at most 16 MiB";
    Source *source = *fault ? NULL : source_create(arena, path, arena_text(arena, buffer, length), (int)length, false);
    free(buffer);
    if (file) fclose(file);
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

Span span_line_start(Span span) { return (Span){span.source, line_start(span)}; }

static bool starts_character(char byte) { return (byte & 0xc0) != 0x80; }

int span_column(Span span) {
    return 1 + text_width(span.source->text + line_start(span), span.offset - line_start(span));
}

int span_width(Span span) { return text_width(span_text(span), span.length); }

char *span_excerpt(Arena *arena, Span span) {
    const char *text = span.source->text;
    int start = line_start(span), end = span.offset + (int)strcspn(text + span.offset, "\r\n");
    if (start > span.offset) start = span.offset;
    while (start < span.offset && (span.offset - start > EXCERPT_REACH || !starts_character(text[start]))) start++;
    while (end > span.offset && (end - span.offset > EXCERPT_REACH || !starts_character(text[end]))) end--;

    char *indent = arena_allocate(arena, (size_t)(span.offset - start) + 1), *next = indent;
    for (int at = start; at < span.offset; at++)
        if (starts_character(text[at])) *next++ = text[at] == '\t' ? '\t' : ' ';
    int width = text_width(text + span.offset, span.length < end - span.offset ? span.length : end - span.offset);
    char *tail = arena_allocate(arena, (size_t)width + 1);
    if (width) memset(tail, '~', (size_t)width - 1);
    return arena_format(arena, "%s\n%s^%s\n", text_printable(arena, text + start, end - start), indent, tail);
}

const Position *position_for_user(const Position *position) {
    while (position->span.source->is_library && position->call) position = position->call;
    return position;
}
