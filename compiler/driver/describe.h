// What the checker knows of a program, in the forms that the runtime and the runner read.
#pragma once
#include "check/check.h"
#include "core/descriptor.h"
#include "split/split.h"

EntryDescriptor describe_entry(Arena *arena, const Entry *entry);
EntryDescriptor describe_part(Arena *arena, const Part *part);
// How many slots its arguments fill.
int describe_slots(const Entry *entry);
