// Rows whose phases pass arrays to each other, such as the passes of a Fourier transform or the steps of a small
// simulation. A team takes each row through all of them, and the arrays stay in shared memory.
//
// The arrays share *slots*, each of which has room for the longest. An array takes a slot that no live one holds.
#pragma once
#include "analysis/nest.h"
#include "schedule/host/host.h"

enum { BANKS = 32 }; // one element is left out after so many, which spreads a matrix's column over the banks

typedef struct {
    Scalar scalar;
    const Value *holder; // while planning
} Slot;

typedef struct {
    const Op *map;
    LIST(Slot) slots;
    SPARSE(int) slot_of; // by the id of an array: one more than its slot, or 0 if it has none
    Ops maps;            // the phases that are `map`s, at any depth
    Values arrays;       // that have slots
    Ops reductions;      // whose lengths the host knows
    int totals;          // scalars that all reductions give
    int fewest_lanes;    // of a team
} Stages;

// Whether the body of `map` can run so.
bool stages_plan(const Function *function, Integers *integers, const Uses *uses, const Op *map, Stages *stages);

// Whether a team makes all of a phase at once, so that it can finish reading before it writes.
bool stages_take_one_turn(const Stages *stages, const Op *phase);

// The most elements of an array for which the slots of one row fit in a block's shared memory.
int stages_longest_allowed(const Stages *stages, const Target *target);

typedef struct {
    Value *longest;   // array or phase
    Value *narrowest; // `map`
} Extents;

// `r` has the images of the sizes. Extents too large for shared memory are cut short, so that they cannot overflow.
Extents stages_extents(const Stages *stages, Rewriter *r);

bool schedule_stages(Host *host, const Op *map);
