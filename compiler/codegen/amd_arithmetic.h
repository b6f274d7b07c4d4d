// The arithmetic for which AMD's GPUs have instructions of their own.
#pragma once
#include "codegen/emitter.h"

// For KernelBackend's `scalar` and `tensor`.
LLVMValueRef amd_scalar(Emitter *e, const Op *op);
void amd_tensor(Emitter *e, const Op *op);
