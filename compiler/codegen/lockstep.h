// Runs the threads of a block as the lanes of a vector, as a GPU does in hardware.
//
// A value that varies freely is an LLVM vector. Any other is a scalar, its value in the first lane, and the ops on it
// are emitted as in any kernel. Where lanes part ways, all go both ways, under a mask of those that should. Code that
// no lane should reach is skipped, so a scalar access or check is never made in vain.
#pragma once
#include "analysis/divergence.h"
#include "codegen/emitter.h"

struct Lockstep {
    int lanes;
    Divergence *divergence; // by id
    LLVMValueRef mask;      // NULL while all lanes run
    LLVMValueRef picked;    // while a failure is reported: the lane whose values `register_of` gives
    bool is_indirect;       // its lanes load at indices that they have loaded
    bool has_streamed;      // past the caches
};

// ---- lockstep.c ----

// Before the body of a kernel with several threads.
void lockstep_start(Emitter *e, const Region *body);
// Emits `op` if lanes differ in it; else gives false.
bool lockstep_emit(Emitter *e, const Op *op);

// The register `held` of `value` in the form that the op at hand takes.
LLVMValueRef lockstep_adapt(const Emitter *e, const Value *value, LLVMValueRef held);
// The registers of `sources`, the last of which become the results of `op`, and so are vectors where those are.
Registers lockstep_pass_on(Emitter *e, Values sources, const Op *op);

// Any value, as a vector.
LLVMValueRef vector_of(Emitter *e, const Value *value);
LLVMValueRef vector_splat(const Emitter *e, LLVMValueRef scalar);
// The running lanes in which `condition` holds, or all of them if that is NULL.
LLVMValueRef running_lanes(Emitter *e, LLVMValueRef condition);
// A bit for each lane.
LLVMValueRef lanes_as_bits(Emitter *e, LLVMValueRef lanes);

// ---- vector.c: ops that move values between lanes and memory, or among lanes ----

void emit_vector_load(Emitter *e, const Op *op); // or `lookup`
void emit_vector_store(Emitter *e, const Op *op);
void emit_vector_shuffle(Emitter *e, const Op *op);
void emit_compress(Emitter *e, const Op *op);
