// The C header of `--emit library`, which declares the functions of codegen/library.h.
#pragma once
#include "check/check.h"

// What comes before an entry's name in that of its function: "my_file_" for the library "my-file".
const char *header_prefix(Arena *arena, const char *library);
void header_print(FILE *stream, const char *prefix, const Entry *entries, int entry_count);
