// Floats as the shortest text that reads back to them, whatever the locale.
#pragma once
#include "gpk.h"
#include <stdio.h>

// As in "0.1", "100.0", "1e+20", "-inf" and "nan". `element` need not be aligned.
void float_write(FILE *out, gpk_type type, const void *element);
