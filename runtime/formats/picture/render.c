#include "formats/picture/render.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

bool render_check(const Array *array, Failure *failure) {
    gpk_type type = array->type;
    if (array->rank != 2 && array->rank != 3)
        return failure_set(failure, "a picture is [h, w] or [h, w, channels], but the result has rank %d", array->rank);
    return array->rank == 2 || type == GPK_U8 || type == GPK_U16 || type_is_float(type) ||
           failure_set(failure, "the channels of a picture are u8, u16, or floats from 0 to 1, not %s",
                       gpk_type_name(type));
}

// NaN is 0, and `bool` runs from 0 to 1 as floats do.
static void render_channels(const Array *array, Array *levels) {
    int64_t count = array_count(array);
    if (array->type == levels->type) {
        memcpy(levels->elements, array->elements, count * gpk_type_size(array->type));
        return;
    }
    uint8_t *level = levels->elements;
    for (int64_t i = 0; i < count; i++) {
        double value = (double)array_number(array, i);
        level[i] = value >= 1 ? UINT8_MAX : value > 0 ? (uint8_t)lrint(value * UINT8_MAX) : 0;
    }
}

// Infinities get the colours of the two ends, and NaN a grey that the map does not have.
static void render_mapped(const Array *array, Array *levels) {
    Colour map[COLOUR_MAP_SIZE], *pixels = levels->elements;
    colour_map_fill(map);
    Range range = array_range(array, (Range){INFINITY, -INFINITY});
    Number scale = range.highest > range.lowest ? (COLOUR_MAP_SIZE - 1) / (range.highest - range.lowest) : 0;
    for (int64_t i = 0, count = array_count(array); i < count; i++) {
        Number value = array_number(array, i);
        if (isnan(value))
            pixels[i] = (Colour){128, 128, 128};
        else if (isinf(value))
            pixels[i] = map[value > 0 ? COLOUR_MAP_SIZE - 1 : 0];
        else
            pixels[i] = map[lrint((double)((value - range.lowest) * scale))];
    }
}

bool render(const Array *array, Array *levels, Failure *failure) {
    bool is_mapped = array->rank == 2 && array->type != GPK_U8 && array->type != GPK_BOOL;
    int64_t height = array->shape[0], width = array->shape[1];
    int64_t channels = is_mapped ? 3 : array->rank == 2 ? 1 : array->shape[2];
    *levels = (Array){array->type == GPK_U16 && !is_mapped ? GPK_U16 : GPK_U8, 3, {height, width, channels}};
    if (height == 0 || width == 0)
        return failure_set(failure, "the result has %" PRId64 " x %" PRId64 " pixels, and a picture needs one at least",
                           width, height);
    if (channels < 1 || channels > 4)
        return failure_set(failure, "a picture has 1 to 4 channels, but the result's last axis has %" PRId64, channels);
    if (!array_allocate(levels, failure)) return false;
    (is_mapped ? render_mapped : render_channels)(array, levels);
    return true;
}

static unsigned byte_at(const Array *levels, int64_t position) {
    return levels->type == GPK_U8 ? ((const uint8_t *)levels->elements)[position]
                                  : ((const uint16_t *)levels->elements)[position] >> 8;
}

Colour render_colour_at(const Array *levels, int64_t position) {
    int64_t channels = levels->shape[2], first = position * channels, step = channels >= 3;
    unsigned alpha = channels % 2 == 0 ? byte_at(levels, first + channels - 1) : UINT8_MAX;
    return (Colour){byte_at(levels, first) * alpha / UINT8_MAX, byte_at(levels, first + step) * alpha / UINT8_MAX,
                    byte_at(levels, first + 2 * step) * alpha / UINT8_MAX};
}
