// Where each value of a finished function is used.
#pragma once
#include "ir/ir.h"

// An operand of `op`, or where that is NULL a yield of `region`. Sizes in types are not counted.
typedef struct {
    const Op *op;
    const Region *region; // in which the use stands
    int place;
} Use;

typedef LIST(Use) UseList;

typedef struct {
    UseList *by_id; // each in program order
    int *order;     // by an op's id: its number in program order, in which an op comes before those inside it
} Uses;

Uses uses_find(const Function *function);

static inline UseList uses_of(const Uses *uses, const Value *value) { return uses->by_id[value->id]; }

// The op of `region` that is or holds the use; NULL for a yield of `region` itself. `region` must enclose the use.
const Op *use_within(Use use, const Region *region);

// Whether its own region yields the results of `op`, and nothing else uses them.
bool op_is_only_yielded(const Uses *uses, const Op *op);

// Whether the use may overwrite the array in place, or hands it to a loop or out of a branch, where that may happen.
bool use_consumes(Use use);
// Whether it is the destination of an `update` or `scatter`.
bool use_overwrites(Use use);
// Whether it is that, or hands the array to a loop or out of a branch that holds such an op.
bool use_may_overwrite(Use use);

// Whether nothing can use the value after or beside this use, not even the same use in another turn of a loop.
bool use_is_last(const Uses *uses, const Value *value, Use use);
