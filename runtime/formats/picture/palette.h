// Few colours that stand for all of a picture's.
#pragma once
#include "formats/array.h"
#include "formats/picture/colour_map.h"

enum { PALETTE_SIZE = 256 };

typedef struct {
    Colour colours[PALETTE_SIZE];
    int count;
} Palette;

// Takes what `render` gives, of fewer than 2^31 pixels, and sets an index for each. A picture with no more colours than
// a palette holds keeps them exactly.
bool palette_choose(const Array *levels, Palette *palette, uint8_t *indices, Failure *failure);
