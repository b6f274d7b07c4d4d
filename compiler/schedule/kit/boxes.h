// Assignments that write each cell of a box once: an `update`, or the `scatter` of a slice. Each can be a `map`
// instead.
#pragma once
#include "analysis/integers.h"
#include "ir/rewrite.h"

// Where an assignment writes along one axis: at `start`, plus one of its own indices or none.
typedef struct {
    Polynomial start;
    const Value *index;
} Interval;

// Whether the op is one. `box` gets an interval for each axis.
bool box_find(Integers *integers, Arena *arena, const Op *op, Interval *box);

// Gives the image of what an `update` stores, for the cell at these indices.
typedef Value *BoxValue(Rewriter *r, const Value *value, Values cell);
// A `map` over the whole array, which keeps what lies outside the box.
Values box_as_map(Rewriter *r, const Integers *integers, const Op *op, const Interval *box, BoxValue *value_at);
