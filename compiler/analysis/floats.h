// What can be told of a float's size from the ops that compute it.
#pragma once
#include "ir/ir.h"

// Whether an f32 is certain to be NaN or at least the smallest normal number, as squares plus a constant are.
bool float_is_never_small(const Value *value);
