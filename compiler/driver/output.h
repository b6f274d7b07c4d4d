// Writes gpkc's results.
#pragma once
#include "core/descriptor.h"
#include "driver/options.h"

// A file appears whole or not at all. What cannot be replaced, such as a device, a pipe or the standard output (`-`),
// is written to as it is.
Status output_write(Arena *arena, const char *path, Bytes bytes);

// Makes the folders above it too. It may exist already.
Status output_make_folder(Arena *arena, const char *path);

// Whether writing to `output` would destroy the file `input`.
bool output_replaces(const char *output, const char *input);
