// NumPy's .npy files. Elements are converted a piece at a time, so reading needs memory for the result alone.
#include "formats/format.h"
#include "formats/npy_header.h"
#include "formats/number.h"
#include <float.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "headers and elements are taken as little-endian");

enum { PIECE = 4096 }; // elements

// ---- Reading ----

static bool cut_short(FILE *file, Failure *failure) {
    return ferror(file) ? failure_set(failure, "%m") : failure_set(failure, "it ends before its last element");
}

// Comes before anything is allocated for a shape that the header may only claim.
static bool check_length(FILE *file, const NpyHeader *header, Failure *failure) {
    int64_t count = array_count(&header->layout);
    if (count < 0) return failure_set(failure, "its header claims more elements than any file could hold");
    struct stat status;
    if (fstat(fileno(file), &status) != 0 || !S_ISREG(status.st_mode)) return true;
    int64_t needed = count * (int64_t)header->element_size, present = status.st_size - ftello(file);
    if (present >= needed) return true;
    return failure_set(failure, "it is cut short: its shape needs %" PRId64 " bytes of elements, and it has %" PRId64,
                       needed, present);
}

static void reverse_bytes(uint8_t *bytes, size_t size) {
    for (size_t low = 0, high = size - 1; low < high; low++, high--) {
        uint8_t byte = bytes[low];
        bytes[low] = bytes[high];
        bytes[high] = byte;
    }
}

// Where the file's nth element belongs in a row-major array.
static int64_t position_of(const NpyHeader *header, int64_t nth) {
    if (!header->is_column_major) return nth;
    int64_t position = 0;
    for (int axis = 0; axis < header->layout.rank; axis++) {
        int64_t size = header->layout.shape[axis];
        position = position * size + nth % size;
        nth /= size;
    }
    return position;
}

static bool refuse_value(const NpyHeader *header, const void *element, Number number, const Array *array,
                         int64_t position, Failure *failure) {
    char digits[64];
    snprintf(digits, sizeof digits, "%.*Lg", LDBL_DECIMAL_DIG, number);
    char *shortest = header->is_long_double ? NULL : gpk_format_literal(header->layout.type, 0, NULL, element, false);
    failure_set(failure, "the value %s%s cannot be held exactly by %s", shortest ? shortest : digits,
                array_place(array, position).text, gpk_type_name(array->type));
    free(shortest);
    return false;
}

static bool convert_element(const NpyHeader *header, void *element, int64_t nth, Array *array, Failure *failure) {
    if (header->is_big_endian) reverse_bytes(element, header->element_size);
    Number number;
    if (header->is_long_double)
        memcpy(&number, element, sizeof number);
    else
        number = number_load(header->layout.type, element);
    int64_t position = position_of(header, nth);
    return number_store(array->type, number, array_element(array, position)) ||
           refuse_value(header, element, number, array, position, failure);
}

// Whether the file holds elements of that type just as an Array does.
static bool is_laid_out_as(const NpyHeader *header, gpk_type type) {
    return !header->is_long_double && header->layout.type == type && !header->is_big_endian && !header->is_column_major;
}

static bool convert_piece(const NpyHeader *header, void *piece, int64_t first, int64_t length, Array *array,
                          Failure *failure) {
    // From NumPy's usual float to a GPU's is common enough for a loop of its own.
    if (is_laid_out_as(header, GPK_F64) && array->type == GPK_F32) {
        float *elements = array_element(array, first);
        for (int64_t i = 0; i < length; i++) elements[i] = (float)((const double *)piece)[i];
        return true;
    }
    for (int64_t i = 0; i < length; i++)
        if (!convert_element(header, (char *)piece + i * header->element_size, first + i, array, failure)) return false;
    return true;
}

static bool read_converted(FILE *file, const NpyHeader *header, Array *array, Failure *failure) {
    double piece[PIECE * sizeof(Number) / sizeof(double)];
    for (int64_t first = 0, count = array_count(array); first < count; first += PIECE) {
        int64_t length = count - first < PIECE ? count - first : PIECE;
        if (fread(piece, header->element_size, length, file) != (size_t)length) return cut_short(file, failure);
        if (!convert_piece(header, piece, first, length, array, failure)) return false;
    }
    return true;
}

static bool read_unchanged(FILE *file, Array *array, Failure *failure) {
    size_t count = array_count(array);
    return fread(array->elements, gpk_type_size(array->type), count, file) == count || cut_short(file, failure);
}

static bool npy_read(FILE *file, const gpk_value_info *parameter, Array *array, Failure *failure) {
    NpyHeader header;
    if (!npy_header_read(file, &header, failure) || !check_length(file, &header, failure)) return false;
    *array = header.layout;
    array->type = parameter->type;
    if (!array_allocate(array, failure)) return false;
    // NumPy's `True` may be any byte but 0, and gpk's is 1, so booleans are always converted.
    bool ok = is_laid_out_as(&header, array->type) && array->type != GPK_BOOL
                  ? read_unchanged(file, array, failure)
                  : read_converted(file, &header, array, failure);
    if (!ok || getc(file) == EOF) return ok;
    return failure_set(failure, "it goes on after its array; save each array in a file of its own");
}

// ---- Writing ----

// NumPy has no `bf16`, which is the upper half of an `f32`.
static void write_widened(FILE *file, const uint16_t *elements, size_t count) {
    uint32_t piece[PIECE];
    for (size_t first = 0; first < count; first += PIECE) {
        size_t length = count - first < PIECE ? count - first : PIECE;
        for (size_t i = 0; i < length; i++) piece[i] = (uint32_t)elements[first + i] << 16;
        if (fwrite(piece, sizeof *piece, length, file) != length) return;
    }
}

static void npy_write(FILE *file, const Array *array) {
    npy_header_write(file, array->type == GPK_BF16 ? GPK_F32 : array->type, array->rank, array->shape);
    if (array->type == GPK_BF16)
        write_widened(file, array->elements, array_count(array));
    else
        fwrite(array->elements, gpk_type_size(array->type), array_count(array), file);
}

const Format npy_format = {".npy", npy_read, npy_write};
