// Finds the reuse in a `reduce` under a `map`: which parts of its element do not vary along which indices. That, and
// not any name or spelling, is what makes a nest a product, a distance table, a convolution or an all-pairs sum.
#pragma once
#include "analysis/nest.h"

// `map batch, rows, columns { reduce k { mixed(left(batch, rows, k), right(batch, columns, k)) } }`, with the axes of
// the `map` in any order. The columns may instead belong to a second `reduce` between the two, as in an `argmin` over
// distances. Nothing in it checks, prints or makes an array in memory.
typedef struct {
    const Op *map, *across, *reduce; // `across` is that second reduce, or NULL
    Values batch, rows, columns;     // indices, each in the order of their op; the last of the `map` is no row
    Values left, right;              // the operands: the last values of the element that lack columns, or rows
    Ops mixed;                       // the ops of the element that need both, in order
} Contraction;

bool contraction_study(const Function *function, const Op *map, Contraction *contraction);

// `map batch, i { reduce k { mixed(i, sources(batch, k), windows(batch, i + direction * k)) } }`
typedef struct {
    const Op *map, *reduce;
    Values sources, windows;
    int direction; // 1 or -1
    Ops mixed;
} Pairs;

bool pairs_study(const Function *function, Integers *integers, const Op *map, Pairs *pairs);

// The size that an index runs to.
static inline Value *index_size(const Value *index) { return op_operand(index->region->owner, index->place); }

// The ops inside `root` that `values` are computed from, in order. It stops at `given`, and at indices.
Ops ops_needed_for(const Function *function, const Op *root, Values values, Values given);
