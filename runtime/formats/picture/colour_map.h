// Colours for numbers: from dark violet through blue and green to yellow. The lightness that an eye sees rises evenly,
// so the map invents no edges, and still reads in grey or with colour blindness.
#pragma once
#include <stdint.h>

enum { COLOUR_MAP_SIZE = 256 };

typedef struct {
    uint8_t red, green, blue;
} Colour;

void colour_map_fill(Colour map[COLOUR_MAP_SIZE]);
