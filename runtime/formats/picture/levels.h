// From a decoded picture to the array that a parameter asks for: what PNG and JPEG share.
//
// *Levels* are an array `[h, w, c]` of `u8` or `u16`. Its channels are grey, grey and alpha, RGB, or RGB and alpha.
#pragma once
#include "formats/format.h"

// Makes room for levels of the type and shape that a header claims, unless they are past the limit, or
// `is_possible` says that the file is too small to hold them.
bool levels_allocate(Array *levels, bool is_possible, const Input *input, Failure *failure);

// How an EXIF block says that its picture is to be turned, from 1 (not at all) to 8. It starts with the TIFF header.
int exif_orientation(const void *exif, size_t size);

// Turns the picture upright, and gives it the channels and the type that are wanted.
bool levels_convert(const Array *levels, int orientation, const Input *input, Array *array, Failure *failure);
