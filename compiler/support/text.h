// A string that grows in an arena.
#pragma once
#include "support/arena.h"

typedef struct {
    Arena *arena;
    char *data; // always ends with a NUL
    size_t length, capacity;
} Text;

Text text_start(Arena *arena);
void text_append(Text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

// A copy with `?` for each byte that is not UTF-8 or could steer a terminal. Tabs and line feeds stay.
char *text_printable(Arena *arena, const char *text, int length);
// How many characters the bytes hold.
int text_width(const char *text, int length);

// `list` with one more item after a comma. The empty list is "".
const char *text_listed(Arena *arena, const char *list, const char *item);
