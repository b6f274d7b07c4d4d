// TENSOR_OPS, for the back ends that have them.
#pragma once
#include "codegen/emitter.h"

// For KernelBackend's `tensor`.
void tensor_emit_ptx(Emitter *e, const Op *op);

// LLVM declares the oldest version of PTX that knows the target, and `map_fence` needs a later one. Only code that has
// the instruction should need a later driver.
const char *tensor_raise_version(Arena *arena, const char *ptx);

// The op's operands, with a pointer and its offset as one address.
Registers tensor_operands(Emitter *e, const Op *op);
