// Source texts, and places in them.
#pragma once
#include "support/arena.h"
#include <stdbool.h>

typedef struct {
    const char *path; // as messages show it
    const char *text; // ends with a NUL that `length` does not count
    int length;
    bool is_library; // part of the standard library, so errors in it are placed at the user's call
    LIST(int) line_starts;
} Source;

// A run of bytes in a source.
typedef struct {
    const Source *source;
    int offset, length;
} Span;

// A line that follows an error: a `note:` on its cause, or a `help:` on its cure.
typedef struct {
    Span span; // has no source if it speaks of no place
    const char *text;
    bool is_help;
} Remark;

// A span together with the calls that led to it. Functions are inlined, so this is all that remains of them.
typedef struct Position {
    Span span;
    const struct Position *call; // the call of the function that `span` lies in, or NULL in an entry
    const char *function;        // the name of that function
    LIST(Remark) remarks;        // for an error here, whether it is found now or when the program runs
} Position;

// Keeps `text` without copying it.
Source *source_create(Arena *arena, const char *path, const char *text, int length, bool is_library);
// NULL if the file cannot be read or is too large, and then `*fault` says why.
Source *source_read(Arena *arena, const char *path, const char **fault);

static inline const char *span_text(Span span) { return span.source->text + span.offset; }
int span_width(Span span); // in characters

// Both count from 1; a column counts characters, not bytes.
int span_line(Span span);
int span_column(Span span);
Span span_line_start(Span span);

// The first line of `span`, and a line with `^~~` under it, each ending with a line break.
char *span_excerpt(Arena *arena, Span span);

// The innermost place in the chain that the user wrote, or the outermost if there is none.
const Position *position_for_user(const Position *position);
