#include "formats/array.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDEST_ELEMENT = 16 }; // a file's `long double`

int64_t array_count(const Array *array) {
    int64_t count = 1;
    bool too_many = false;
    for (int axis = 0; axis < array->rank; axis++) {
        if (array->shape[axis] == 0) return 0;
        too_many |= __builtin_mul_overflow(count, array->shape[axis], &count);
    }
    return too_many || count > INT64_MAX / WIDEST_ELEMENT ? -1 : count;
}

bool array_allocate(Array *array, Failure *failure) {
    int64_t count = array_count(array);
    if (count < 0) return failure_set(failure, "the shape has more elements than any memory could hold");
    size_t bytes = (size_t)count * gpk_type_size(array->type);
    array->elements = malloc(bytes ? bytes : 1);
    if (array->elements) return true;
    failure->out_of_memory = true;
    return failure_set(failure, "out of memory for %zu bytes", bytes);
}

void *array_element(const Array *array, int64_t position) {
    return (char *)array->elements + (size_t)position * gpk_type_size(array->type);
}

void array_free(Array *array) {
    free(array->elements);
    array->elements = NULL;
}

Place array_place(const Array *array, int64_t position) {
    int64_t indices[GPK_MAX_RANK] = {0};
    for (int axis = array->rank - 1; axis >= 0; axis--) {
        indices[axis] = position % array->shape[axis];
        position /= array->shape[axis];
    }
    Place place = {""};
    char *end = place.text;
    for (int axis = 0; axis < array->rank; axis++)
        end +=
            sprintf(end, "%s%" PRId64 "%s", axis ? ", " : " at [", indices[axis], axis == array->rank - 1 ? "]" : "");
    return place;
}
