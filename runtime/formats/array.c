#include "formats/array.h"
#include <float.h>
#include <inttypes.h>
#include <math.h>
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
    return array->elements || failure_out_of_memory(failure, bytes);
}

void *array_element(const Array *array, int64_t position) {
    return (char *)array->elements + (size_t)position * gpk_type_size(array->type);
}

Number array_number(const Array *array, int64_t position) {
    return number_load(array->type, array_element(array, position));
}

bool array_store(Array *array, int64_t position, Number number, gpk_type origin, Failure *failure) {
    return array_convert(array, position, number, origin, array_element(array, position), failure);
}

bool array_convert(const Array *array, int64_t position, Number number, gpk_type origin, void *element,
                   Failure *failure) {
    if (number_store(array->type, number, element)) return true;
    char original[sizeof(double)], digits[64];
    snprintf(digits, sizeof digits, "%.*Lg", LDBL_DECIMAL_DIG, number);
    bool is_held = number_store(origin, number, original) && number_load(origin, original) == number;
    char *shortest = is_held ? gpk_format_literal(origin, 0, NULL, original, false) : NULL;
    failure_set(failure, "the value %s%s cannot be held exactly by %s", shortest ? shortest : digits,
                array_place(array, position).text, gpk_type_name(array->type));
    free(shortest);
    return false;
}

void array_free(Array *array) {
    free(array->elements);
    array->elements = NULL;
}

Range array_range(const Array *array, Range range) {
    for (int64_t i = 0, count = array_count(array); i < count; i++) {
        Number value = array_number(array, i);
        if (value < range.lowest && isfinite(value)) range.lowest = value;
        if (value > range.highest && isfinite(value)) range.highest = value;
    }
    return range;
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
