// What a cell of a table says. `1.5` and `1,234.5` are numbers if the decimal mark is a point, and `1,5` and `1.234,5`
// if it is a comma. `15` is the same number with either, and `1,234` is not.
#pragma once
#include "formats/number.h"
#include "formats/table/rows.h"

typedef enum {
    CELL_TEXT,
    CELL_MISSING,  // empty, `NA` and the like
    CELL_PLAIN,    // a number with neither mark; also `nan`, `inf`, `true` and `false`
    CELL_POINT,    // a number only with a decimal point
    CELL_COMMA,    // only with a decimal comma
    CELL_DOUBTFUL, // one number with a point, and another with a comma
} CellKind;

CellKind cell_kind(Cell cell);
static inline bool kind_is_number(CellKind kind) { return kind >= CELL_PLAIN; }
bool row_has_number(const Rows *rows);

Parsed cell_parse(Cell cell, char mark, Number *number);
// In any letter case of ASCII. `words` ends with NULL.
bool cell_is_one_of(Cell cell, const char *const *words);

// For messages: at most the first 40 bytes, with `?` for a NUL.
typedef struct {
    char text[48];
} Excerpt;
Excerpt cell_excerpt(Cell cell);
