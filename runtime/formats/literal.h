// Values written out on the command line: `2.0`, `-3`, `true`, `nan`, `[[1, 2], [3, 4]]`, `[]`.
#pragma once
#include "formats/array.h"

// Whether text is meant as a literal, well-formed or not, and so names no option and no file.
bool literal_is_meant(const char *text);
// The rank is that of the brackets, so `[]` has rank 1. The caller frees the array, after a failure too.
bool literal_read(const char *text, gpk_type type, Array *array, Failure *failure);
