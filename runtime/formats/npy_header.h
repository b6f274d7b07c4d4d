// The start of a .npy file: a signature, a version, a length, and a Python dictionary that describes the array.
#pragma once
#include "formats/array.h"
#include <stdio.h>

typedef struct {
    Array layout;        // the file's type and shape, without elements
    bool is_long_double; // then `layout.type` means nothing
    size_t element_size;
    bool is_big_endian;
    bool is_column_major;
} NpyHeader;

// Takes versions 1 to 3, and leaves the stream at the first element.
bool npy_header_read(FILE *file, NpyHeader *header, Failure *failure);
// For little-endian, row-major elements of a type that NumPy has.
void npy_header_write(FILE *file, gpk_type type, int rank, const int64_t *shape);
