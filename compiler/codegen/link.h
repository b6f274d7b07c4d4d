// Runs the linker.
#pragma once
#include "core/descriptor.h"
#include "support/arena.h"

// Makes a shared object without undefined symbols. Returns false after saying why not on `stderr`.
bool link_shared_object(Arena *arena, const Bytes *objects, int object_count, Bytes *linked);
