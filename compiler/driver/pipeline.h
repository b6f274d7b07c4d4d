// The passes in order, and the one place that runs them. Each result is verified.
#pragma once
#include "passes/context.h"
#include "schedule/target.h"

typedef struct {
    PassOptions options;
    const char *print_after; // the name of a pass, or "all"; prints to `stderr`
    bool time_passes;        // likewise
} Pipeline;

bool pipeline_has_pass(const char *name);
// The names, for a message.
const char *pipeline_pass_names(Arena *arena);

// From the checker's IR to fused IR, which serves every target.
Function *pipeline_optimize(const Pipeline *pipeline, Function *function);
// From fused IR to a host program with its kernels, without array or math ops.
Function *pipeline_schedule(const Pipeline *pipeline, const Target *target, Function *function);
// The same for a part of a plan, as splitting leaves it.
Function *pipeline_schedule_part(const Pipeline *pipeline, const Target *target, Function *function);
// One pass alone, for tests.
Function *pipeline_run_pass(const Pipeline *pipeline, const char *name, const Target *target, Function *function);
