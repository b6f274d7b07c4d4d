// Makes LLVM's PTX pleasant to read.
#pragma once
#include "codegen/emitter.h"

// Drops its clutter, and puts a comment above each kernel of `entries`, which stand in `ptx` in their order.
Bytes ptx_annotate(Arena *arena, const char *ptx, const EntryCode *entries, int entry_count);
