// Code generation: from scheduled IR, through LLVM, to PTX, AMD's code objects and machine code for this host.
//
// One emitter serves the host program and the kernels of every target, so each op has its meaning in one place.
// emitter.h lists its parts, and backend.h what a target adds.
#pragma once
#include "core/descriptor.h"
#include "ir/ir.h"
#include "schedule/target.h"

typedef struct {
    Arena *arena; // holds whatever is returned
    const Target *target;
    LIST(const Function *) entries; // scheduled for the target
    bool time_stages;               // to `stderr`
} CodegenJob;

// The target's part of a module. Returns false after saying on `stderr` why the linker could not make it.
bool codegen_target(const CodegenJob *job, TargetDescriptor *descriptor);

// The kernels of all entries as one text, for a GPU. A blank line stands before each, and nowhere else.
const char *codegen_assembly(const CodegenJob *job);
// The same in the form that the GPU loads. Fails as `codegen_target` does.
bool codegen_device_code(const CodegenJob *job, Bytes *code);

// Two modules of optimised LLVM IR: the kernels, and then the host program.
void codegen_print_llvm(const CodegenJob *job, FILE *stream);
