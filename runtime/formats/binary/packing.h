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

// Some elements in memory, which have the row-major positions from `first` on.
typedef struct {
    gpk_type type;
    int64_t first, count;
    void *elements;
} Stretch;

// Whether reading a stretch costs about its own size. It does not if each of its elements lies somewhere else.
bool packing_reads_in_pieces(const Packing *packing);
// Threads may call these at once. The first converts as packing_read does, and the second leaves a cause in errno.
bool packing_read_at(int file, const Packing *packing, Stretch stretch, Failure *failure);
bool packing_write_at(int file, const Packing *packing, Stretch stretch);
// The one change that writing makes: a `bf16` is the upper half of an `f32`.
void packing_widen(uint32_t *to, const uint16_t *from, int64_t count);
