// `--explain`. It reads the finished host program, so it tells what really runs. What that program cannot show, which
// is why a buffer exists and what a choice by the sizes means, travels through the passes as the notes of values.
#pragma once
#include "passes/context.h"
#include "schedule/target.h"

// Notes on each array of a fused function why it is stored.
void explain_note_arrays(const Function *function, const PassOptions *options);

typedef struct {
    int depth;
    const char *text;
    const Op *op; // that it speaks of; NULL for the description of a schedule
} OutlineLine;
typedef LIST(OutlineLine) Outline;

// The account of a scheduled function.
Outline explain_outline(const Function *function, const Target *target);
// Writes it to `options->explanation`.
void explain_function(const Function *function, const PassOptions *options, const Target *target);
