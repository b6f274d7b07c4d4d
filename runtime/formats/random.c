#include "formats/random.h"
#include "formats/number.h"
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Number low, high;
} Interval;

// ---- The request ----

static bool read_shape(const char *text, const char *end, Array *array, Failure *failure) {
    while (text < end) {
        if (array->rank == GPK_MAX_RANK) return failure_set(failure, "the shape has more than %d axes", GPK_MAX_RANK);
        text += array->rank > 0 && *text == 'x';
        if (!isdigit((unsigned char)*text))
            return failure_set(failure, "expected whole sizes with `x` between, as in random:1024x768");
        char *after;
        errno = 0;
        array->shape[array->rank++] = strtoll(text, &after, 10);
        if (errno) return failure_set(failure, "a size is too large");
        text = after;
    }
    return true;
}

static Number rounded_to(gpk_type type, Number number) {
    char element[sizeof(double)];
    number_store(type, number, element);
    return number_load(type, element);
}

static bool read_end(char *text, gpk_type type, Number *end, Failure *failure) {
    Parsed parsed = number_parse(text, end);
    if (parsed == PARSED_NOTHING) return failure_set(failure, "the range's end `%s` is not a number", text);
    if (type_is_float(type)) {
        *end = rounded_to(type, *end);
        if (isfinite(*end)) return true;
    } else if (parsed == PARSED_EXACTLY && *end == floorl(*end)) {
        if (*end >= type_lowest(type) && *end <= type_highest(type) + 1) return true;
    }
    return failure_set(failure, "the range's end %s does not fit %s", text, gpk_type_name(type));
}

static bool read_range(const char *text, gpk_type type, Interval *range, Failure *failure) {
    char low[256];
    char *dots = snprintf(low, sizeof low, "%s", text) < (int)sizeof low ? strstr(low, "..") : NULL;
    if (!dots) return failure_set(failure, "expected a range after the shape, as in random:100:-1..1");
    *dots = '\0';
    if (!read_end(low, type, &range->low, failure) || !read_end(dots + 2, type, &range->high, failure)) return false;
    return range->low < range->high || failure_set(failure, "the range %s has no %s values", text, gpk_type_name(type));
}

// ---- The values ----

// SplitMix64, by Steele, Lea and Flood.
static uint64_t next_bits(uint64_t *state) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

// Returns what the element then holds. Benchmarks ask for gigabytes of the wide types, so those avoid a Number.
static double store_rounded(gpk_type type, double value, void *element) {
    if (type == GPK_F32) return *(float *)element = (float)value;
    if (type == GPK_F64) return *(double *)element = value;
    number_store(type, value, element);
    return (double)number_load(type, element);
}

static void fill_floats(Array *array, const Interval *range, uint64_t state) {
    double low = (double)range->low, high = (double)range->high;
    size_t size = gpk_type_size(array->type);
    char *element = array->elements, *end = array_element(array, array_count(array));
    while (element < end) {
        double fraction = (double)(int64_t)(next_bits(&state) >> 11) * 0x1p-53;
        double value = store_rounded(array->type, (1 - fraction) * low + fraction * high, element);
        if (value >= low && value < high) element += size; // else it was rounded out of the range, and is drawn again
    }
}

static void fill_integers(Array *array, const Interval *range, uint64_t state) {
    unsigned __int128 span = (unsigned __int128)(range->high - range->low);
    uint64_t low = (uint64_t)(__int128)range->low;
    size_t size = gpk_type_size(array->type);
    for (char *element = array->elements, *end = array_element(array, array_count(array)); element < end;
         element += size) {
        uint64_t value = low + (uint64_t)(next_bits(&state) * span >> 64);
        memcpy(element, &value, size); // its low bytes
    }
}

bool random_read(const char *request, gpk_type type, uint64_t seed, int stream, Array *array, Failure *failure) {
    *array = (Array){.type = type};
    const char *colon = strchrnul(request, ':');
    Interval range = type_is_float(type) ? (Interval){0, 1} : (Interval){type_lowest(type), type_highest(type) + 1};
    if (!read_shape(request, colon, array, failure)) return false;
    if (*colon && !read_range(colon + 1, type, &range, failure)) return false;
    if (!array_allocate(array, failure)) return false;

    // Mixing after each part puts the streams of nearby seeds and positions far apart in the generator's one cycle.
    uint64_t state = next_bits(&seed) + (uint64_t)stream;
    (type_is_float(type) ? fill_floats : fill_integers)(array, &range, next_bits(&state));
    return true;
}
