// The integer analysis: what is known of integer values, as polynomials, ranges and facts. It proves checks away,
// simplifies indices and gives strides.
//
// A 64-bit value is a polynomial modulo 2^64, which is always true. Its unknowns are the ids of the values that are
// not sums or products of others. An order between values is used only where their polynomials are also shown to stay
// within their types, so that nothing can have wrapped.
//
// Everything is computed on demand, so the function may still be under construction.
#pragma once
#include "ir/builder.h"
#include "support/polynomial.h"

typedef struct Integers Integers;

Integers *integers_create(const Function *function);

typedef struct {
    Wide low, high; // both included
} Range;

Range range_of_type(Scalar scalar);
bool range_holds(Range outer, Range inner);
Range range_union(Range x, Range y); // the least that holds both

// Where a question is asked. The facts there are the bounds of the indices around it, the conditions of the branches
// that lead to it, and the checks before it.
typedef struct {
    const Region *region;
    int before;              // the id of the first op whose check does not count
    int skip_from, skip_end; // regions at these depths give no facts, for code that is about to leave them
} Point;

static inline Point point_at_cursor(const Builder *b) { return (Point){b->region, b->function->id_count}; }
static inline Point point_before(const Op *op) { return (Point){op->parent, op->id}; }

Polynomial integers_polynomial(Integers *integers, const Value *value);
Value *integers_unknown(const Integers *integers, int unknown);

// Whether two values of one type are the same polynomial.
bool integers_same(Integers *integers, const Value *x, const Value *y);
bool integers_same_all(Integers *integers, Values x, Values y);

// The row-major offset of `indices`. Where they came from splitting an offset with `/` and `%`, it is that again.
Polynomial integers_offset(Integers *integers, Values shape, Values indices);

// Builds an i64 from a polynomial of the builder's own function, older unknowns first so that they leave loops.
Value *integers_build(Integers *integers, Builder *b, Polynomial polynomial);

Range integers_range(Integers *integers, const Value *value, Point point);

// Whether `x + gap <= y` is certain, without wrapping; whether a `bool` is certain to equal `truth`.
bool integers_prove_order(Integers *integers, const Value *x, int gap, const Value *y, Point point);
bool integers_prove(Integers *integers, const Value *condition, bool truth, Point point);
// Whether `0 <= index < size` is certain.
bool integers_prove_within(Integers *integers, const Value *index, const Value *size, Point point);
