// What the checker knows of a program, in the forms that the runtime and the runner read.
#pragma once
#include "check/check.h"
#include "core/descriptor.h"
#include "split/split.h"

EntryDescriptor describe_entry(Arena *arena, const Entry *entry);
EntryDescriptor describe_part(Arena *arena, const Part *part);
// How many slots its arguments fill.
int describe_slots(const Entry *entry);

// For each source that was read or looked for: 16 hex digits of the XXH3 hash of its bytes, or 16 `-` if it is not
// there; its path; and a NUL.
void describe_dependencies(FILE *stream, const Program *program);
// The sources that were read, as what `target` depends on in a makefile.
void describe_as_rule(FILE *stream, const char *target, const Program *program);
