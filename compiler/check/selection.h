// What stands in the brackets of `a[…]`: indices, slices or an array of keys. Reading and assigning share it.
#pragma once
#include "check/datum.h"

// One axis. An index has no `step`.
typedef struct {
    Value *start, *step;
} Selector;

// It takes the first `axes` axes of an array away, and puts `kept` in their place.
typedef struct {
    int axes;
    Shape kept;
    Selector selectors[MAX_RANK];
    Value *keys, *limit; // for an array of keys, which are checked as they are used
    const Position *position;
} Selection;

// Evaluates and checks the indices of an AST_INDEX, for an array of the type of `array`.
const Selection *selection_evaluate(Checker *c, const AstExpression *node, Datum *array);

// From indices into the selected part, of which there are at least `kept.count`, to indices into the array.
Values selection_locate(Checker *c, const Selection *selection, Values indices);

Datum *selection_read(Checker *c, const Selection *selection, Datum *array);
