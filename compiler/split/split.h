// Splitting an entry along one size, so that it can run in pieces: through too little memory, on several devices or on
// several machines. core/plan.h says what comes of it, and course.h how it is found.
#pragma once
#include "core/plan.h"
#include "ir/ir.h"

typedef struct {
    Function *function; // in fused IR
    LIST(Type) parameters;
} Part;

typedef LIST(Part) Parts;

// `function` is in fused IR, and its arguments fill `slots` slots. Its parts join `parts`, whose first one is the
// module's entry number `first_part`.
PlanDescriptor split_entry(const Function *function, int slots, Parts *parts, int first_part);

// For `--explain`: the size and the passes, or the line that prevents them.
void split_explain(FILE *stream, const Function *function);
