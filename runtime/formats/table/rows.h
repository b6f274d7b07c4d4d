// The rows of a table's text, one at a time, as cells. libcsv deals with quotes, and this with lines and blanks.
#pragma once
#include "formats/buffer.h"
#include <csv.h>
#include <stdint.h>

// Any other separator is the character itself.
enum {
    SEPARATOR_BLANKS = ' ', // any run of spaces and tabs
    SEPARATOR_GAPS = 2,     // a run of two or more, so that a cell may hold several words
    SEPARATOR_NONE = 1,     // each line is one cell, whatever quotes it has
};

// Where a row starts.
typedef struct {
    const char *text;
    int64_t line;
} Position;

// Without quotes and surrounding spaces. A NUL follows it.
typedef struct {
    const char *text;
    size_t length;
} Cell;

// Where a cell lies in its row's text.
typedef struct {
    size_t start, length;
} Span;

// The first three are the caller's to set, and the rest start as zeros.
typedef struct {
    const char *end;
    Failure *failure;
    char separator; // changes take effect at `rows_seek`

    Position start; // of the current row
    int count;      // of its cells
    bool is_comment;
    bool has_failed;

    Position next;
    const char *newline; // the first at or after `next`, or `end`; out of date if it lies before
    struct csv_parser parser;
    bool is_complete, has_content;
    Buffer text, spans, squeezed;
} Rows;

void rows_seek(Rows *rows, Position position);
// Moves to the next row that is not empty. A line that starts with `#` is a row too, without that mark. Returns false
// at the end, and after a failure.
bool rows_next(Rows *rows);
// The same, without the comments.
bool rows_next_data(Rows *rows);
void rows_free(Rows *rows);

// An empty one past the last.
static inline Cell rows_cell(const Rows *rows, int column) {
    if (column >= rows->count) return (Cell){"", 0};
    Span span = ((const Span *)rows->spans.bytes)[column];
    return (Cell){rows->text.bytes + span.start, span.length};
}

// The current row's count of cells, without the empty ones at its end.
int rows_width(const Rows *rows);
