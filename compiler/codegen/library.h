// A shared library that holds a module, with a typed C function for each of its entries.
#pragma once
#include "core/descriptor.h"
#include "schedule/target.h"
#include "support/arena.h"

typedef struct {
    const char *soname;
    const char *prefix; // of each function's name, before the entry's
    const ModuleDescriptor *module;
    Bytes file; // that module's
} LibraryJob;

// A function takes the device, each argument, a place for each result, and the options of the call. The library is for
// the processor that runs `target`'s host program. Returns false after saying on `stderr` why it could not be linked.
bool codegen_library(Arena *arena, const Target *target, const LibraryJob *job, Bytes *library);
