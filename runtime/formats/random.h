// Made-up data, for timing a program without a file: `random:SHAPE[:LO..HI]`.
#pragma once
#include "formats/array.h"

// `request` is what follows "random:". Values are uniform from LO up to but not including HI: by default [0, 1) for
// floats, and every value of any other type. They depend only on the request, the type, `seed` and `stream`.
// The caller frees the array, after a failure too.
bool random_read(const char *request, gpk_type type, uint64_t seed, int stream, Array *array, Failure *failure);
