// The short cut for most cells of a table: plain decimals such as `-12` and `1.5e-3`.
#pragma once
#include "formats/number.h"
#include "formats/table/rows.h"

// Stores what `cell_parse` and `number_store` would, many times faster. False says only that it takes those two to
// tell. While `mark` is 0, no fraction is taken.
bool decimal_store(gpk_type type, Cell cell, char mark, void *element);
