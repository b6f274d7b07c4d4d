#include "arrays.h"
#include <math.h>
#include <string.h>

char *literal_of(const Array *array) {
    return gpk_format_literal(array->type, array->rank, array->shape, array->elements, false);
}

bool arrays_agree(const Array *first, const Array *second) {
    if (first->rank != second->rank || memcmp(first->shape, second->shape, first->rank * sizeof *first->shape) != 0)
        return false;
    for (int64_t i = 0, count = array_count(first); i < count; i++) {
        Number x = array_number(first, i), y = array_number(second, i);
        if (isnan(x) ? !isnan(y) : x != y || !signbit(x) != !signbit(y)) return false;
    }
    return true;
}

// Closes the file.
static bool read_file(const Format *format, Request request, FILE *file, Array *array) {
    Failure failure = {0};
    fseek(file, 0, SEEK_END);
    Input input = {file, ftell(file), request.part, "x", {request.type, request.rank}};
    input.conventions = &(Conventions){request.decimal_mark};
    bool ok = fseek(file, 0, SEEK_SET) == 0 && format->read(&input, array, &failure);
    require(ok || *failure.message, "a refusal has a message");
    require(!failure.out_of_memory, "a small file takes little memory");
    fclose(file);
    return ok;
}

void fuzz_format(const Format *format, Request request, const uint8_t *data, size_t size) {
    if (size == 0) return; // which no format is handed
    Array array = {0}, again = {0};
    if (read_file(format, request, file_holding(data, size), &array) && array_count(&array) > 0) {
        Output output = {file_holding("", 0), &(Result){NULL, array}, 1, "", &(Conventions){0}};
        require(format->write(&output, &(Failure){0}), "what was read can be written");
        require(read_file(format, (Request){array.type, array.rank}, output.file, &again), "what was written is read");
        require(arrays_agree(&array, &again), "an array comes back the same");
    }
    array_free(&array);
    array_free(&again);
}
