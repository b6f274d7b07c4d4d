// How the values of a kernel differ among the threads of a block. Where those are the lanes of a vector, this says what
// can stay in scalar registers, which branches need masks, and which accesses are to neighbours.
#pragma once
#include "ir/ir.h"

// Unless a value varies freely, each lane has `step` more than the one before, modulo 2^64. Only an i64 has a step.
typedef struct {
    bool varies;
    int64_t step;
} Divergence;

static inline bool divergence_is_none(Divergence divergence) { return !divergence.varies && divergence.step == 0; }

// Fills `by_id`, which starts zeroed, for the values inside `body`.
void divergence_trace(const Region *body, Divergence *by_id);

// Whether some lanes may take the other branch of an `if`, or leave a loop before others.
bool divergence_parts_lanes(const Divergence *by_id, const Op *op);
