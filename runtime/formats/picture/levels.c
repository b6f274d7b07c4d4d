#include "formats/picture/levels.h"
#include <inttypes.h>
#include <libexif/exif-data.h>
#include <string.h>

enum { MOST_PIXELS = 1 << 29 };

bool levels_allocate(Array *levels, bool is_possible, const Input *input, Failure *failure) {
    int64_t height = levels->shape[0], width = levels->shape[1];
    if (is_possible && height * width <= MOST_PIXELS) return array_allocate(levels, failure);
    failure_set(failure, "its header claims %" PRId64 " x %" PRId64 " pixels, ", width, height);
    if (is_possible) return failure_append(failure, "past the limit of %d", MOST_PIXELS);
    return failure_append(failure, "more than its %" PRId64 " bytes can hold", input->size);
}

int exif_orientation(const void *exif, size_t size) {
    unsigned char block[1 << 16] = "Exif\0"; // libexif expects the label that a JPEG gives it
    enum { LABEL = 6 };
    if (size > sizeof block - LABEL) size = sizeof block - LABEL;
    memcpy(block + LABEL, exif, size);
    ExifData *data = exif_data_new_from_data(block, LABEL + size);
    if (!data) return 1;
    ExifEntry *entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    bool is_short = entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= 2;
    int orientation = is_short ? exif_get_short(entry->data, exif_data_get_byte_order(data)) : 1;
    exif_data_unref(data);
    return orientation >= 1 && orientation <= 8 ? orientation : 1;
}

// ---- Turning ----

// The upright picture: its pixel [row, column] is the stored one at `origin + row * down + column * right`.
typedef struct {
    int64_t height, width;
    int64_t origin, down, right;
} View;

static View upright(const Array *levels, int orientation) {
    int64_t height = levels->shape[0], width = levels->shape[1];
    View view = {height, width, 0, width, 1};
    if (orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8) {
        view.origin += width - 1;
        view.right = -1;
    }
    if (orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7) {
        view.origin += (height - 1) * width;
        view.down = -width;
    }
    return orientation <= 4 ? view : (View){width, height, view.origin, view.right, view.down};
}

// ---- Channels ----

typedef struct {
    uint32_t red, green, blue, alpha;
} Pixel;

static uint32_t highest_level(const Array *levels) { return levels->type == GPK_U8 ? UINT8_MAX : UINT16_MAX; }

static uint32_t level_at(const Array *levels, int64_t position) {
    return levels->type == GPK_U8 ? ((const uint8_t *)levels->elements)[position]
                                  : ((const uint16_t *)levels->elements)[position];
}

static Pixel pixel_at(const Array *levels, int64_t position) {
    int64_t channels = levels->shape[2], first = position * channels, step = channels >= 3;
    return (Pixel){level_at(levels, first), level_at(levels, first + step), level_at(levels, first + 2 * step),
                   channels % 2 == 0 ? level_at(levels, first + channels - 1) : highest_level(levels)};
}

// The luma of ITU-R BT.601, which is what JPEG stores: 0.299, 0.587 and 0.114 in parts of 2^16.
static uint32_t grey_of(Pixel pixel) {
    return (19595 * pixel.red + 38470 * pixel.green + 7471 * pixel.blue + 32768) >> 16;
}

static uint32_t channel_of(Pixel pixel, int channel, int channels) {
    if (channels % 2 == 0 && channel == channels - 1) return pixel.alpha;
    if (channels < 3) return grey_of(pixel);
    return channel == 0 ? pixel.red : channel == 1 ? pixel.green : pixel.blue;
}

// The file's own, unless the parameter's type says how many.
static int channels_wanted(const Array *levels, const Array *wanted) {
    if (wanted->rank == 2) return 1;
    return (int)(wanted->shape[2] >= 1 && wanted->shape[2] <= 4 ? wanted->shape[2] : levels->shape[2]);
}

// ---- Elements ----

// What each level becomes in the wanted type, worked out when it is first met.
typedef struct {
    uint32_t highest;
    size_t element_size;
    bool is_known[UINT16_MAX + 1];
    uint64_t elements[UINT16_MAX + 1];
} Meanings;

// Floats run from 0 to 1, and so does `bool`, which takes black and white.
static bool store_level(Meanings *meanings, uint32_t level, Array *array, int64_t position, Failure *failure) {
    void *element = (char *)array->elements + position * meanings->element_size;
    if (meanings->is_known[level]) {
        memcpy(element, &meanings->elements[level], meanings->element_size);
        return true;
    }
    bool is_scaled = type_is_float(array->type) || (array->type == GPK_BOOL && level == meanings->highest);
    if (!array_store(array, position, is_scaled ? (Number)level / meanings->highest : level, GPK_U16, failure))
        return false;
    memcpy(&meanings->elements[level], element, meanings->element_size);
    meanings->is_known[level] = true;
    return true;
}

bool levels_convert(const Array *levels, int orientation, const Input *input, Array *array, Failure *failure) {
    const Array *wanted = &input->wanted;
    if (wanted->rank != 2 && wanted->rank != 3)
        return failure_set(failure, "a picture is [h, w] or [h, w, channels], but the parameter has rank %d",
                           wanted->rank);
    View view = upright(levels, orientation);
    int channels = channels_wanted(levels, wanted);
    *array = (Array){wanted->type, wanted->rank, {view.height, view.width, channels}};
    if (!array_allocate(array, failure)) return false;

    Meanings meanings = {highest_level(levels), gpk_type_size(array->type)};
    bool is_opaque = true;
    for (int64_t row = 0, position = 0; row < view.height; row++) {
        for (int64_t column = 0; column < view.width; column++) {
            Pixel pixel = pixel_at(levels, view.origin + row * view.down + column * view.right);
            is_opaque &= pixel.alpha == meanings.highest;
            for (int channel = 0; channel < channels; channel++)
                if (!store_level(&meanings, channel_of(pixel, channel, channels), array, position++, failure))
                    return false;
        }
    }
    if (!is_opaque && channels % 2 == 1)
        failure_warn(failure, "its transparency is dropped; a parameter [h, w, 4] would get it");
    return true;
}
