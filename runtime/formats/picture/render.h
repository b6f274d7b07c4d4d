// From a result to the picture that shows it: what PNG, GIF and the terminal share.
//
//   [h, w] of `u8` or `bool`            grey
//   any other [h, w]                    through the colour map, from its lowest finite value to its highest
//   [h, w, c] of `u8`, `u16` or floats  its own channels, with floats from 0 to 1
#pragma once
#include "formats/array.h"
#include "formats/picture/colour_map.h"

// Looks only at the type and the rank.
bool render_check(const Array *array, Failure *failure);
// Gives levels, as levels.h describes them. The caller frees them, after a failure too.
bool render(const Array *array, Array *levels, Failure *failure);
// A pixel of levels, over black, by its row-major position.
Colour render_colour_at(const Array *levels, int64_t position);
