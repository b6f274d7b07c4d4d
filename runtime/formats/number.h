// Conversions between text and the element types.
//
// Every conversion goes through a Number, which holds any value of any type exactly. A value is therefore rounded
// once, when it is stored: an `f64` on its way to `f16` never passes through `f32`.
#pragma once
#include "gpk.h"

typedef long double Number;

bool type_is_float(gpk_type type);
// The values of `bool` or an integer type run from `lowest` to `highest`, both included.
Number type_lowest(gpk_type type);
Number type_highest(gpk_type type);

// An element need not be aligned.
Number number_load(gpk_type type, const void *element);
// Floats round to nearest, ties to even. Returns false where `bool` or an integer type cannot hold the very value.
bool number_store(gpk_type type, Number number, void *element);
// The same, but faster, for `bool` or an integer type.
bool integer_store(gpk_type type, int64_t value, void *element);

typedef enum {
    PARSED_NOTHING,
    PARSED_EXACTLY,
    // The text lies between two Numbers. Storing the result in a float type still rounds as the text would.
    PARSED_ROUNDED,
} Parsed;

// Takes a sign and then `42`, `1_000`, `0xff`, `0b101`, `1.5e-3`, `inf` or `nan`. Removes the underscores of `text`.
Parsed number_parse(char *text, Number *number);
