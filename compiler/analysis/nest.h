// The nest analysis: how the reads of a parallel op move through memory as its indices advance. Schedules choose by
// this alone, never by how the program was spelled.
#pragma once
#include "analysis/integers.h"

typedef enum {
    STRIDE_NONE,       // the read does not move
    STRIDE_CONTIGUOUS, // one element forward or back
    STRIDE_FAR,        // by a row or more
    STRIDE_UNKNOWN,    // by data, or by anything but a polynomial
} Stride;

typedef LIST(const Op *) Ops;

// The `index` ops in `op`, at any depth, that read an array from outside it.
Ops nest_reads(Arena *arena, const Op *op);

// How `read` moves when `index`, a parameter of a region around it, grows by 1.
Stride nest_stride(Integers *integers, Arena *arena, const Op *read, const Value *index);

// Whether `read` takes the elements of its array in the row-major order of the space of `op`, from a start that is a
// multiple of `multiple`; or takes one field of short rows in that order. It needs no index but the position then.
bool nest_is_linear(Integers *integers, Arena *arena, const Op *read, const Op *op, int multiple);

// Whether `read` takes exactly the first elements of its array, in that order.
bool nest_is_identity(Integers *integers, const Op *read, const Op *op);

// Whether the read's place comes from other data.
bool nest_is_gather(Integers *integers, Arena *arena, const Op *read, const Op *op);

// Whether the read's place is the same for all indices of `op`.
bool nest_is_invariant(Integers *integers, Arena *arena, const Op *read, const Op *op);
