// The part of the kit that tiled schedules share. They take a nest apart, and compute each piece of it where the
// tile needs it: an operand on its way into shared memory, the rest of the element between registers.
#pragma once
#include "analysis/contraction.h"
#include "schedule/schedules.h"

// Some values of a nest, and the ops that compute them from its indices and from `given`.
typedef struct {
    Values outputs, given;
    Ops ops;
} Slice;

Slice slice_of(Kernel *k, const Op *root, Values outputs, Values given);
// With the indices bound as they are now.
Values slice_run(Kernel *k, const Slice *slice, Values given);
// Runs just the ops that lie outside `region`, so that a loop which runs the slice finds them done.
void slice_run_outside(Kernel *k, const Slice *slice, const Region *region);
int slice_weight(const Slice *slice);

// Makes the sizes, the neutral element and what the operator uses available. The batch's indices must be bound.
void prepare_reduce(Kernel *k, const Op *map, const Op *reduce);

// For indices of the array program, taken together in row-major order.
Values sizes_of_indices(Kernel *k, Values indices);
Value *host_count_of_indices(Host *host, Values indices);
void bind_position(Kernel *k, Values indices, Value *position);

// `count` neighbours from each shared array, from an aligned `offset`, in as few accesses as can be.
Values *load_neighbours(Kernel *k, Values arrays, Value *offset, int count);

// Where the items of `map` go, at the indices that are bound.
Place *aim_point(Kernel *k, const Op *map, const Place *results);
// Runs the body of `map` around its reduction, which came to `total`, at the indices that are bound then. It writes
// the items if `is_inside` holds or is NULL.
void finish_point(Kernel *k, const Op *map, const Op *reduce, Values total, const Place *items, Value *is_inside);

// The 32-bit registers that hold these.
int words_of(Values values);

// contract.c and pairs.c. The first of each pair says whether the nest is light enough for the schedule.
bool contraction_fits(const Target *target, const Contraction *contraction);
bool schedule_contraction(Host *host, const Op *map);
bool pairs_fit(const Pairs *pairs);
bool schedule_pairs(Host *host, const Op *map);
// How many elements of the `map` a block takes.
int pairs_tile(const Pairs *pairs);
