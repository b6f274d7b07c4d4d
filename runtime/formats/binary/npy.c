// NumPy's .npy files: a header, and then the elements.
#include "formats/binary/npy_header.h"
#include "formats/format.h"

enum { PIECE = 4096 }; // elements

static bool npy_read(const Input *input, Array *array, Failure *failure) {
    Packing packing;
    return npy_header_read(input->file, &packing, failure) && packing_check(&packing, input->size, failure) &&
           packing_read(input->file, &packing, input->wanted.type, array, failure);
}

// NumPy has no `bf16`, which is the upper half of an `f32`.
static void write_widened(FILE *file, const uint16_t *elements, size_t count) {
    uint32_t piece[PIECE];
    for (size_t first = 0; first < count; first += PIECE) {
        size_t length = count - first < PIECE ? count - first : PIECE;
        for (size_t i = 0; i < length; i++) piece[i] = (uint32_t)elements[first + i] << 16;
        if (fwrite(piece, sizeof *piece, length, file) != length) return;
    }
}

static bool npy_write(const Output *output, Failure *failure) {
    (void)failure;
    const Array *array = &output->results->array;
    npy_header_write(output->file, array->type == GPK_BF16 ? GPK_F32 : array->type, array->rank, array->shape);
    if (array->type == GPK_BF16)
        write_widened(output->file, array->elements, array_count(array));
    else
        fwrite(array->elements, gpk_type_size(array->type), array_count(array), output->file);
    return true;
}

const Format npy_format = {".npy", npy_read, npy_write};
