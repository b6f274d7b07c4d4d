// A step of the kind STEP_PASS: what stays on the devices for it, and how large its pieces are.
#pragma once
#include "split/run.h"

// What a step has learned from running out of memory, for the next turn of its loop. It starts as zeros.
typedef struct {
    int64_t most_rows; // of a piece, or 0
    bool is_tight;     // each device has one lane, and keeps only what it must
} Caution;

gpk_error *pass_run(Run *run, const StepDescriptor *step, Caution *caution);
