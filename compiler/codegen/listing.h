// Makes the assembly that LLVM writes for a GPU pleasant to read.
#pragma once
#include "codegen/emitter.h"

// Drops its clutter, and puts a comment above each kernel of `entries`, which stand in `assembly` in their order. A
// kernel's first line is `opening` and its name.
Bytes listing_annotate(Arena *arena, const char *assembly, const char *opening, const EntryCode *entries,
                       int entry_count);
