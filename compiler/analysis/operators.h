// What can be told of the operator of a `reduce`, `scan` or `scatter` from its region.
#pragma once
#include "ir/ir.h"

// Whether swapping the operands gives the same ops. An operator that commutes for deeper reasons is taken not to.
bool operator_commutes(const Function *function, const Region *combine);

// The op that gives one scalar of the result, if it takes just that scalar of both operands; else NULL.
const Op *operator_simple_part(const Region *combine, int part);
