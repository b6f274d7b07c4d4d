// Runs the linker.
#pragma once
#include "core/descriptor.h"
#include "support/arena.h"

// Makes a shared object without undefined symbols. Returns false after saying why not on `stderr`.
bool link_shared_object(Arena *arena, const Bytes *objects, int object_count, Bytes *linked);
// The same with a name, for programs to link to. Some objects may be libraries, which it then looks for beside itself.
bool link_library(Arena *arena, const char *soname, const Bytes *objects, int object_count, Bytes *linked);
