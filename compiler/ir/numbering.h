// Value numbering, for the builder: finds an op in scope that computes what a new one would.
#pragma once
#include "ir/ir.h"

typedef struct Numbering Numbering;

Numbering *numbering_create(Arena *arena);

// An op that can stand for `op` at the end of `region`, or NULL. Regions are compared by their structure.
Op *numbering_find(Numbering *numbering, const Op *op, const Region *region);
void numbering_add(Numbering *numbering, Op *op);
// Forgets what is inside an op that has ended, so that the table grows with what is in scope and not with the program.
void numbering_leave(Numbering *numbering, const Op *op);
