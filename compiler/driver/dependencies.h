// The files that a program was made from, for the runner's cache and for build systems.
#pragma once
#include "check/check.h"

// For each source that was read or looked for: 16 hex digits of the XXH3 hash of its bytes, or 16 `-` if it is not
// there; its path; and a NUL.
void dependencies_print(FILE *stream, const Program *program);
// The sources that were read, as what `target` depends on in a makefile.
void dependencies_print_rule(FILE *stream, const char *target, const Program *program);
