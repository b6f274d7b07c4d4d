// NumPy's .npy files: a header, and then the elements.
#include "formats/binary/npy_header.h"
#include "formats/format.h"

enum { PIECE = 4096 }; // elements

static bool npy_read_header(const Input *input, Packing *packing, Failure *failure) {
    return npy_header_read(input->file, packing, failure) && packing_check(packing, input->size, failure);
}

static bool npy_read(const Input *input, Array *array, Failure *failure) {
    Packing packing;
    return npy_read_header(input, &packing, failure) &&
           packing_read(input->file, &packing, input->wanted.type, array, failure);
}

// NumPy has no `bf16`.
static Packing npy_write_header(FILE *file, const Array *array) {
    Packing packing = {*array};
    if (array->type == GPK_BF16) packing.array.type = GPK_F32;
    packing.offset = npy_header_write(file, packing.array.type, array->rank, array->shape);
    packing.element_size = gpk_type_size(packing.array.type);
    return packing;
}

static void write_widened(FILE *file, const uint16_t *elements, int64_t count) {
    uint32_t piece[PIECE];
    for (int64_t first = 0; first < count; first += PIECE) {
        int64_t length = count - first < PIECE ? count - first : PIECE;
        packing_widen(piece, elements + first, length);
        if (fwrite(piece, sizeof *piece, length, file) != (size_t)length) return;
    }
}

static bool npy_write(const Output *output, Failure *failure) {
    (void)failure;
    const Array *array = &output->results->array;
    npy_write_header(output->file, array);
    if (array->type == GPK_BF16)
        write_widened(output->file, array->elements, array_count(array));
    else if (array_count(array) > 0)
        fwrite(array->elements, gpk_type_size(array->type), array_count(array), output->file);
    return true;
}

const Format npy_format = {".npy", npy_read, npy_write, .read_header = npy_read_header,
                           .write_header = npy_write_header};
