// The start of a .npy file: a signature, a version, a length, and a Python dictionary that describes the array.
#pragma once
#include "formats/binary/packing.h"

// Takes versions 1 to 3, and leaves the stream at the first element.
bool npy_header_read(FILE *file, Packing *header, Failure *failure);
// For little-endian, row-major elements of a type that NumPy has. Gives its size, which is the same for any first size.
int npy_header_write(FILE *file, gpk_type type, int rank, const int64_t *shape);
