#include "formats/binary/packing.h"
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "headers and elements are taken as little-endian");

enum {
    PIECE = 4096,        // elements
    MOST_COLUMNS = 4096, // of a column-major file that is read in pieces
};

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

// `element` is the file's, and `to` stands for the one of `array` at that position.
static bool convert_element(const Packing *packing, void *element, const Array *array, int64_t position, void *to,
                            Failure *failure) {
    if (packing->is_big_endian) reverse_bytes(element, packing->element_size);
    Number number;
    if (packing->is_long_double)
        memcpy(&number, element, sizeof number);
    else
        number = number_load(packing->array.type, element);
    return array_convert(array, position, number, packing->is_long_double ? GPK_I64 : packing->array.type, to, failure);
}

// Whether the file holds elements of that type just as an Array does, but perhaps in another order.
static bool is_packed_as(const Packing *packing, gpk_type type) {
    return !packing->is_long_double && packing->array.type == type && !packing->is_big_endian;
}

// A file's `true` may be any byte but 0, and gpk's is 1, so booleans are always converted.
static bool needs_no_change(const Packing *packing, gpk_type type) {
    return is_packed_as(packing, type) && !packing->is_column_major && type != GPK_BOOL;
}

// The file's elements in `piece` go to every `stride`-th place of the stretch.
static bool convert_piece(const Packing *packing, void *piece, Stretch to, int64_t stride, Failure *failure) {
    // From NumPy's usual float to a GPU's is common enough for a loop of its own.
    if (is_packed_as(packing, GPK_F64) && to.type == GPK_F32) {
        for (int64_t i = 0; i < to.count; i++) ((float *)to.elements)[i * stride] = (float)((const double *)piece)[i];
        return true;
    }
    Array array = packing->array;
    array.type = to.type;
    size_t size = gpk_type_size(to.type);
    for (int64_t i = 0; i < to.count; i++)
        if (!convert_element(packing, (char *)piece + i * packing->element_size, &array, to.first + i * stride,
                             (char *)to.elements + i * stride * size, failure))
            return false;
    return true;
}

// ---- All elements, from a stream ----

// How many neighbours in the file have positions at equal distances, and that distance.
static int64_t run_length(const Packing *packing) {
    return packing->is_column_major && packing->array.rank > 0 ? packing->array.shape[0] : array_count(&packing->array);
}

static int64_t run_stride(const Packing *packing) {
    return run_length(packing) > 0 ? array_count(&packing->array) / run_length(packing) : 1;
}

static int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }

bool packing_read(FILE *file, const Packing *packing, gpk_type type, Array *array, Failure *failure) {
    *array = packing->array;
    array->type = type;
    if (!array_allocate(array, failure)) return false;
    int64_t count = array_count(array);
    if (needs_no_change(packing, type)) return read_elements(file, packing, array->elements, count, failure);

    double piece[PIECE * sizeof(Number) / sizeof(double)];
    int64_t run = run_length(packing), stride = run_stride(packing);
    for (int64_t nth = 0, length; nth < count; nth += length) {
        int64_t position = position_of(packing, nth);
        length = least(run - nth % run, PIECE);
        if (!read_elements(file, packing, piece, length, failure)) return false;
        if (!convert_piece(packing, piece, (Stretch){type, position, length, array_element(array, position)}, stride,
                           failure))
            return false;
    }
    return true;
}

// ---- Some elements, anywhere in a file ----

bool packing_reads_in_pieces(const Packing *packing) { return run_stride(packing) <= MOST_COLUMNS; }

// The inverse of position_of.
static int64_t place_in_file(const Packing *packing, int64_t position) {
    if (!packing->is_column_major) return position;
    int64_t nth = 0;
    for (int axis = packing->array.rank - 1; axis >= 0; axis--) {
        int64_t size = packing->array.shape[axis];
        nth = nth * size + position % size;
        position /= size;
    }
    return nth;
}

static bool read_run(int file, const Packing *packing, int64_t position, int64_t count, void *to, Failure *failure) {
    int64_t size = (int64_t)packing->element_size, offset = packing->offset + place_in_file(packing, position) * size;
    for (int64_t done = 0, moved; done < count * size; done += moved)
        if ((moved = pread(file, (char *)to + done, count * size - done, offset + done)) <= 0)
            return moved < 0 ? failure_set(failure, "%m") : failure_set(failure, "it ends before its last element");
    return true;
}

bool packing_read_at(int file, const Packing *packing, Stretch stretch, Failure *failure) {
    if (needs_no_change(packing, stretch.type))
        return read_run(file, packing, stretch.first, stretch.count, stretch.elements, failure);
    double piece[PIECE * sizeof(Number) / sizeof(double)] = {0};
    int64_t stride = run_stride(packing);
    for (int64_t column = 0; column < least(stride, stretch.count); column++)
        for (int64_t at = column; at < stretch.count; at += PIECE * stride) {
            Stretch to = {stretch.type, stretch.first + at, least(1 + (stretch.count - at - 1) / stride, PIECE),
                          (char *)stretch.elements + at * gpk_type_size(stretch.type)};
            if (!read_run(file, packing, to.first, to.count, piece, failure) ||
                !convert_piece(packing, piece, to, stride, failure))
                return false;
        }
    return true;
}

static bool write_run(int file, const Packing *packing, int64_t position, int64_t count, const void *from) {
    int64_t size = (int64_t)packing->element_size, offset = packing->offset + position * size;
    for (int64_t done = 0, moved; done < count * size; done += moved)
        if ((moved = pwrite(file, (const char *)from + done, count * size - done, offset + done)) < 0) return false;
    return true;
}

bool packing_write_at(int file, const Packing *packing, Stretch stretch) {
    if (packing->array.type == stretch.type)
        return write_run(file, packing, stretch.first, stretch.count, stretch.elements);
    uint32_t piece[PIECE];
    for (int64_t at = 0; at < stretch.count; at += PIECE) {
        int64_t length = least(stretch.count - at, PIECE);
        packing_widen(piece, (const uint16_t *)stretch.elements + at, length);
        if (!write_run(file, packing, stretch.first + at, length, piece)) return false;
    }
    return true;
}

void packing_widen(uint32_t *to, const uint16_t *from, int64_t count) {
    for (int64_t i = 0; i < count; i++) to[i] = (uint32_t)from[i] << 16;
}
