// An array in host memory: what a format reads and writes.
#pragma once
#include "formats/failure.h"
#include "formats/number.h"

// Dense and row-major. A scalar has rank 0.
typedef struct {
    gpk_type type;
    int rank;
    int64_t shape[GPK_MAX_RANK];
    void *elements; // from malloc
} Array;

// The product of the sizes, or -1 where the bytes of so many elements could not be counted in 63 bits.
int64_t array_count(const Array *array);
// Makes room for the elements that the type and shape call for.
bool array_allocate(Array *array, Failure *failure);
void *array_element(const Array *array, int64_t position);
Number array_number(const Array *array, int64_t position);
// Stores a file's number, or says that the array's type cannot hold it. The message spells it as a value of the
// type `origin` if it is one.
bool array_store(Array *array, int64_t position, Number number, gpk_type origin, Failure *failure);
// Likewise, but `element` stands in for the one at that position.
bool array_convert(const Array *array, int64_t position, Number number, gpk_type origin, void *element,
                   Failure *failure);
void array_free(Array *array);

typedef struct {
    Number lowest, highest;
} Range;

// Widens a range to take in the array's finite values.
Range array_range(const Array *array, Range range);

// The indices of the element at a row-major position, as " at [1, 2]". Empty for a scalar.
typedef struct {
    char text[GPK_MAX_RANK * 24];
} Place;
Place array_place(const Array *array, int64_t position);
