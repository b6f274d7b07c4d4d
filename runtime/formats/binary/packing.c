#include "formats/binary/packing.h"
#include <inttypes.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "headers and elements are taken as little-endian");

enum { PIECE = 4096 }; // elements

bool packing_check(const Packing *packing, int64_t size, Failure *failure) {
    int64_t count = array_count(&packing->array);
    if (count < 0) return failure_set(failure, "its header claims more elements than any file could hold");
    int64_t needed = count * (int64_t)packing->element_size, present = size - packing->offset;
    if (present == needed) return true;
    if (present > needed)
        return failure_set(failure, "it goes on after its array; save each array in a file of its own");
    return failure_set(failure, "it is cut short: its shape needs %" PRId64 " bytes of elements, and it has %" PRId64,
                       needed, present);
}

static bool read_elements(FILE *file, const Packing *packing, void *elements, int64_t count, Failure *failure) {
    if (fread(elements, packing->element_size, count, file) == (size_t)count) return true;
    return ferror(file) ? failure_set(failure, "%m") : failure_set(failure, "it ends before its last element");
}

static void reverse_bytes(uint8_t *bytes, size_t size) {
    for (size_t low = 0, high = size - 1; low < high; low++, high--) {
        uint8_t byte = bytes[low];
        bytes[low] = bytes[high];
        bytes[high] = byte;
    }
}

// Where the file's nth element belongs in a row-major array.
static int64_t position_of(const Packing *packing, int64_t nth) {
    if (!packing->is_column_major) return nth;
    int64_t position = 0;
    for (int axis = 0; axis < packing->array.rank; axis++) {
        int64_t size = packing->array.shape[axis];
        position = position * size + nth % size;
        nth /= size;
    }
    return position;
}

static bool convert_element(const Packing *packing, void *element, int64_t nth, Array *array, Failure *failure) {
    if (packing->is_big_endian) reverse_bytes(element, packing->element_size);
    Number number;
    if (packing->is_long_double)
        memcpy(&number, element, sizeof number);
    else
        number = number_load(packing->array.type, element);
    gpk_type origin = packing->is_long_double ? GPK_I64 : packing->array.type;
    return array_store(array, position_of(packing, nth), number, origin, failure);
}

// Whether the file holds elements of that type just as an Array does.
static bool is_packed_as(const Packing *packing, gpk_type type) {
    return !packing->is_long_double && packing->array.type == type && !packing->is_big_endian &&
           !packing->is_column_major;
}

static bool convert_piece(const Packing *packing, void *piece, int64_t first, int64_t length, Array *array,
                          Failure *failure) {
    // From NumPy's usual float to a GPU's is common enough for a loop of its own.
    if (is_packed_as(packing, GPK_F64) && array->type == GPK_F32) {
        float *elements = array_element(array, first);
        for (int64_t i = 0; i < length; i++) elements[i] = (float)((const double *)piece)[i];
        return true;
    }
    for (int64_t i = 0; i < length; i++)
        if (!convert_element(packing, (char *)piece + i * packing->element_size, first + i, array, failure))
            return false;
    return true;
}

bool packing_read(FILE *file, const Packing *packing, gpk_type type, Array *array, Failure *failure) {
    *array = packing->array;
    array->type = type;
    if (!array_allocate(array, failure)) return false;
    int64_t count = array_count(array);
    // A file's `true` may be any byte but 0, and gpk's is 1, so booleans are always converted.
    if (is_packed_as(packing, type) && type != GPK_BOOL)
        return read_elements(file, packing, array->elements, count, failure);

    double piece[PIECE * sizeof(Number) / sizeof(double)];
    for (int64_t first = 0; first < count; first += PIECE) {
        int64_t length = count - first < PIECE ? count - first : PIECE;
        if (!read_elements(file, packing, piece, length, failure)) return false;
        if (!convert_piece(packing, piece, first, length, array, failure)) return false;
    }
    return true;
}
