// Makes LLVM's PTX pleasant to read.
#pragma once
#include "codegen/emitter.h"

// Puts a comment above each kernel of `entries`, which stand in `ptx` in their order. The result is ASCII.
Bytes ptx_annotate(Arena *arena, const char *ptx, const EntryCode *entries, int entry_count);
