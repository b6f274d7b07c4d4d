// A picture in a terminal with 24-bit colour. Each character is two pixels, one above the other, so they are square.
#pragma once
#include "formats/array.h"
#include <stdio.h>

// Takes what `render` gives, and shrinks it to fit so many columns and lines. Returns how many lines it wrote.
int terminal_draw(FILE *stream, const Array *levels, int columns, int lines);
