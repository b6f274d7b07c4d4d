// Which arrays live in registers, and which loops are written out so that they can.
//
// An array of up to SMALL_ARRAY scalars always does. A larger one, such as an 8 x 8 matrix, does in a thread that works
// on it step by step: the steps cannot be shared out, and each would otherwise go through memory.
#pragma once
#include "analysis/integers.h"

typedef struct {
    int scalars; // of an array
    int code;    // of one op, once it is written out
} Allowance;

// What holds anywhere, and what holds inside `op`, which is an outermost parallel op.
Allowance allowance_usual(void);
Allowance allowance_within(Arena *arena, Integers *integers, const Op *op);

// The size of one turn of a loop or parallel op, with the constant loops in it written out.
int64_t allowance_turn_size(Allowance allowance, const Op *op);

// Whether `op` holds a parallel op that may have more elements than an array in registers.
bool allowance_is_exceeded(Allowance allowance, Integers *integers, const Op *op);
