// What grows with one size of an entry: the integers that are computed from it, and the arrays that have such a size.
// Those arrays are the ones that must never be on a device as a whole.
#pragma once
#include "ir/ir.h"
#include "support/sparse.h"

// `slot` is that of the argument, or of the array's size. Values inside parallel ops are not looked at.
Marks growth_find(const Function *function, int slot);

bool value_grows(Marks growth, const Value *value);
int growing_axis(Marks growth, Values sizes); // the first, or -1

// Whether `op` is or holds a parallel op whose space grows.
bool work_grows(Marks growth, const Op *op);
