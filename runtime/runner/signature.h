// An entry's declaration, as its module spells it.
#pragma once
#include "gpk.h"

// "saxpy(a: f32 = 1.0, x: [n]f32) -> [n]f32", from malloc.
char *signature_text(const gpk_entry *entry);

// The size that a parameter's type gives to an axis, where that is a number, an earlier integer parameter, or spelled
// as an axis of an earlier parameter is. Otherwise 0. `earlier` holds the arguments before `position`.
int64_t signature_size(const gpk_entry *entry, int position, int axis, const gpk_store *const *earlier);
