// Elements that lie side by side in a file. A header says how, and the elements are then read without it.
#pragma once
#include "formats/array.h"
#include <stdio.h>

typedef struct {
    Array array;         // the file's type and shape, without elements
    int64_t offset;      // of the first element
    bool is_long_double; // then `array.type` means nothing
    size_t element_size;
    bool is_big_endian;
    bool is_column_major;
} Packing;

// Whether a file of `size` bytes has just the elements that its header claims.
bool packing_check(const Packing *packing, int64_t size, Failure *failure);
// Reads all elements, from where the stream stands, into a new array of the given type. They are converted a piece at
// a time, so this needs memory for the result alone. The caller frees the array, after a failure too.
bool packing_read(FILE *file, const Packing *packing, gpk_type type, Array *array, Failure *failure);
