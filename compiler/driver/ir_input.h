// A file of IR as text, in the place of a checked program.
#pragma once
#include "check/check.h"

// Gives a program of one entry. Its parameters are those that its `argument` ops read, and a slot that none of them
// reads counts as a size of the array after it. Without `needs_signature`, the entry has no parameters or results.
Program ir_input_read(Arena *arena, const char *path, bool needs_signature);
