// What the back ends for GPUs, real or simulated, have in common.
#pragma once
#include "codegen/emitter.h"

// The IR arrives inlined, unrolled and value-numbered, and the machine's own compiler optimises again, so a few passes
// do as well as O2 in a fraction of its time.
#define GPU_PASSES                                                                                                     \
    "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm),infer-alignment)"

enum { GLOBAL_SPACE = 1, SHARED_SPACE = 3 }; // LLVM's address spaces, on both makers' cards

// For KernelBackend's `shared`.
LLVMValueRef gpu_shared(Emitter *e, int bytes);

// That many `blocks`, but no more than shared memory has room for: saving registers for those would be in vain. The
// body must have been emitted.
int gpu_resident_blocks(const Emitter *e, int blocks);

// The lane, as an i32, whose word a shuffle gives to this one.
LLVMValueRef gpu_source_lane(Emitter *e, ShuffleKind kind, LLVMValueRef amount);
