// `raw:FILE`: elements and nothing else. The file's size and the parameter's type stand in for a header.
#include "formats/binary/packing.h"
#include "formats/format.h"
#include <inttypes.h>

static bool raw_packing(const Input *input, Packing *packing, Failure *failure) {
    gpk_type type = input->wanted.type;
    int64_t size = (int64_t)gpk_type_size(type);
    *packing = (Packing){.array = {type, 1, {input->size / size}}, .element_size = size};
    if (input->size % size == 0) return true;
    return failure_set(failure,
                       "its %" PRId64 " bytes are not a whole number of %s elements, which take %" PRId64 " each",
                       input->size, gpk_type_name(type), size);
}

static bool raw_read(const Input *input, Array *array, Failure *failure) {
    Packing packing;
    return raw_packing(input, &packing, failure) &&
           packing_read(input->file, &packing, input->wanted.type, array, failure);
}

static Packing raw_write_header(FILE *file, const Array *array) {
    (void)file;
    return (Packing){*array, .element_size = gpk_type_size(array->type)};
}

static bool raw_write(const Output *output, Failure *failure) {
    (void)failure;
    const Array *array = &output->results->array;
    if (array_count(array) > 0) fwrite(array->elements, gpk_type_size(array->type), array_count(array), output->file);
    return true;
}

const Format raw_format = {"raw:", raw_read, raw_write, .read_header = raw_packing, .write_header = raw_write_header};
