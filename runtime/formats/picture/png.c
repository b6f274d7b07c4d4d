// PNG, through libpng. It reports an error by a longjmp, so whatever must be freed belongs to the caller of the
// function that catches it.
#include "formats/input.h"
#include "formats/picture/levels.h"
#include "formats/picture/render.h"
#include <png.h>

static void give_up(png_structp png, const char *message) {
    failure_set(png_get_error_ptr(png), "%s", message);
    png_longjmp(png, 1);
}

// Warnings are about colour profiles and other chunks that change no level.
static void ignore_warning(png_structp png, const char *message) { (void)png, (void)message; }

static png_bytep row_of(const Array *levels, int64_t row) {
    return array_element(levels, row * levels->shape[1] * levels->shape[2]);
}

// ---- Reading ----

// Palettes become their colours, a transparent colour becomes alpha, and 1, 2 and 4 bits are stretched to 8.
static bool decode(png_structp png, png_infop info, const Input *input, Array *levels, Failure *failure) {
    png_init_io(png, input->file);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_read_info(png, info);
    int64_t height = png_get_image_height(png, info), width = png_get_image_width(png, info);
    bool is_possible = could_inflate((double)input->size, (double)height * (double)png_get_rowbytes(png, info));
    int kind = png_get_color_type(png, info);
    bool has_alpha = kind & PNG_COLOR_MASK_ALPHA || png_get_valid(png, info, PNG_INFO_tRNS);
    *levels = (Array){png_get_bit_depth(png, info) == 16 ? GPK_U16 : GPK_U8,
                      3,
                      {height, width, (kind & PNG_COLOR_MASK_COLOR ? 3 : 1) + has_alpha}};
    if (!levels_allocate(levels, is_possible, input, failure)) return false;

    png_set_expand(png);
    png_set_swap(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    if (png_get_channels(png, info) != levels->shape[2]) png_error(png, "its transparency does not fit its colours");
    for (int pass = 0; pass < passes; pass++)
        for (int64_t row = 0; row < height; row++) png_read_row(png, row_of(levels, row), NULL);
    png_read_end(png, info);
    return true;
}

static bool try_decode(png_structp png, png_infop info, const Input *input, Array *levels, Failure *failure) {
    if (setjmp(png_jmpbuf(png)) == 0) return decode(png, info, input, levels, failure);
    if (feof(input->file)) return failure_set(failure, "it is cut short");
    return failure_append(failure, "; it is damaged, or no PNG picture");
}

static int orientation_of(png_structp png, png_infop info) {
    png_uint_32 size;
    png_bytep exif;
    return png_get_eXIf_1(png, info, &size, &exif) ? exif_orientation(exif, size) : 1;
}

static bool read_png(const Input *input, Array *array, Failure *failure) {
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, failure, give_up, ignore_warning);
    png_infop info = png_create_info_struct(png);
    Array levels = {0};
    bool ok = (info ? try_decode(png, info, input, &levels, failure) : failure_out_of_memory(failure, BUFSIZ)) &&
              levels_convert(&levels, orientation_of(png, info), input, array, failure);
    png_destroy_read_struct(&png, &info, NULL);
    array_free(&levels);
    return ok;
}

// ---- Writing ----

static void encode(png_structp png, png_infop info, FILE *file, const Array *levels) {
    static const int kinds[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                PNG_COLOR_TYPE_RGBA};
    if (levels->shape[0] > PNG_UINT_31_MAX || levels->shape[1] > PNG_UINT_31_MAX)
        png_error(png, "a side of a PNG picture has fewer than 2^31 pixels");
    png_init_io(png, file);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_IHDR(png, info, levels->shape[1], levels->shape[0], levels->type == GPK_U16 ? 16 : 8,
                 kinds[levels->shape[2] - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    png_set_swap(png);
    for (int64_t row = 0; row < levels->shape[0]; row++) png_write_row(png, row_of(levels, row));
    png_write_end(png, info);
}

static bool try_encode(png_structp png, png_infop info, FILE *file, const Array *levels) {
    if (setjmp(png_jmpbuf(png)) != 0) return false;
    encode(png, info, file, levels);
    return true;
}

static bool write_png(const Output *output, Failure *failure) {
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, failure, give_up, ignore_warning);
    png_infop info = png_create_info_struct(png);
    Array levels = {0};
    bool ok = (info || failure_out_of_memory(failure, BUFSIZ)) && render(&output->results->array, &levels, failure) &&
              try_encode(png, info, output->file, &levels);
    png_destroy_write_struct(&png, &info);
    array_free(&levels);
    return ok;
}

static bool can_write_png(const Output *output, Failure *failure) {
    return render_check(&output->results->array, failure);
}

const Format png_format = {".png", read_png, write_png, can_write_png};
