// Places, sizes and messages in the user's terms, for `--explain`. Each phrase is one line of printable text.
#pragma once
#include "ir/ir.h"

typedef struct {
    Arena *arena;
    const Source *home; // the file that needs no naming
} Phraser;

// Text of the user's own.
const char *phrase_text(const Phraser *phraser, const char *text);
// A check's message, with `_` for each value.
const char *phrase_message(const Phraser *phraser, const char *message);

// "3:17", or "other.gpk:3:17".
const char *phrase_place(const Phraser *phraser, const Position *position);
// "of `sum` at 3:17" within a call of a function of the library, and else "at 3:17".
const char *phrase_origin(const Phraser *phraser, const Position *position);
// "lines 2-4, 7": the user's lines that `op` holds code of.
const char *phrase_lines(const Phraser *phraser, const Op *op);

// "n - 1", from names and constants; NULL if that takes more than a few.
const char *phrase_size(const Phraser *phraser, const Value *size);
// "[m, n - 1, _]f32".
const char *phrase_type(const Phraser *phraser, Scalar scalar, Values sizes);
