// Rough measures of code: how large it is, and how much it does.
#pragma once
#include "ir/ir.h"

// An array of at most this many scalars, all sizes being constant, lives in registers.
enum { SMALL_ARRAY = 32 };

// The product of `sizes` if all are constants and it is at most `limit`; else -1.
int64_t sizes_constant_product(Values sizes, int64_t limit);
static inline bool sizes_are_small(Values sizes) { return sizes_constant_product(sizes, SMALL_ARRAY) > 0; }

// About how many instructions the op alone takes, without its regions; with all that it holds.
int op_weight(const Op *op);
int op_size(const Op *op);
int region_size(const Region *region);

// Whether the region holds an op that gives an array.
bool region_makes_arrays(const Region *region);

// Whether the array is a `pack` of scalars, or of such packs.
bool array_is_made_of_scalars(const Value *array);

// Whether `value` is computed from `source`, through operands and the insides of ops.
bool value_depends_on(Arena *arena, const Value *value, const Value *source);
