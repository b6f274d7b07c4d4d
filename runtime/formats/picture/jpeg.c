// JPEG, through libjpeg-turbo. Like libpng, it reports an error by a longjmp.
#include "formats/picture/levels.h"
#include <jerror.h>
#include <jpeglib.h>
#include <setjmp.h>
#include <string.h>

typedef struct {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    jmp_buf escape;
    Failure *failure;
    Array levels;
    int orientation;
} Decoder;

static void give_up(j_common_ptr jpeg) {
    Decoder *decoder = jpeg->client_data;
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    if (jpeg->err->msg_code == JWRN_JPEG_EOF)
        failure_set(decoder->failure, "it is cut short");
    else
        failure_set(decoder->failure, "%s", message);
    decoder->failure->out_of_memory = jpeg->err->msg_code == JERR_OUT_OF_MEMORY;
    longjmp(decoder->escape, 1);
}

// After most warnings the library would make up the pixels that it lacks. These few are habits of cameras.
static void judge_message(j_common_ptr jpeg, int level) {
    int code = jpeg->err->msg_code;
    if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR && code != JWRN_NOT_SEQUENTIAL)
        give_up(jpeg);
}

static int orientation_of(const struct jpeg_decompress_struct *jpeg) {
    static const char label[] = "Exif\0";
    for (jpeg_saved_marker_ptr marker = jpeg->marker_list; marker; marker = marker->next)
        if (marker->data_length > sizeof label && memcmp(marker->data, label, sizeof label) == 0)
            return exif_orientation(marker->data + sizeof label, marker->data_length - sizeof label);
    return 1;
}

// A picture for print has four inks, which Adobe's convention stores as how much light each lets through.
static void inks_to_colours(Array *levels) {
    uint8_t *bytes = levels->elements;
    for (int64_t pixel = 0; pixel < levels->shape[0] * levels->shape[1]; pixel++)
        for (int channel = 0, black = bytes[4 * pixel + 3]; channel < 3; channel++)
            bytes[3 * pixel + channel] = (bytes[4 * pixel + channel] * black + 127) / 255;
    levels->shape[2] = 3;
}

static bool decode(Decoder *decoder, const Input *input) {
    struct jpeg_decompress_struct *jpeg = &decoder->jpeg;
    Array *levels = &decoder->levels;
    jpeg_create_decompress(jpeg);
    jpeg_stdio_src(jpeg, input->file);
    jpeg_save_markers(jpeg, JPEG_APP0 + 1, UINT16_MAX);
    jpeg_read_header(jpeg, TRUE);
    decoder->orientation = orientation_of(jpeg);

    jpeg_calc_output_dimensions(jpeg);
    *levels = (Array){GPK_U8, 3, {jpeg->output_height, jpeg->output_width, jpeg->output_components}};
    if (levels->shape[2] > 4) return failure_set(decoder->failure, "it has %d channels", jpeg->output_components);
    // Each block of 8 by 8 pixels takes a bit at least.
    bool is_possible = levels->shape[0] * levels->shape[1] / 64 / 8 <= input->size;
    if (!levels_allocate(levels, is_possible, input, decoder->failure)) return false;

    jpeg_start_decompress(jpeg);
    while (jpeg->output_scanline < jpeg->output_height) {
        JSAMPROW row = array_element(levels, jpeg->output_scanline * levels->shape[1] * levels->shape[2]);
        jpeg_read_scanlines(jpeg, &row, 1);
    }
    jpeg_finish_decompress(jpeg);
    if (jpeg->out_color_space == JCS_CMYK) inks_to_colours(levels);
    return true;
}

static bool try_decode(Decoder *decoder, const Input *input) {
    if (setjmp(decoder->escape) != 0) return false;
    return decode(decoder, input);
}

static bool read_jpeg(const Input *input, Array *array, Failure *failure) {
    Decoder decoder = {.jpeg.client_data = &decoder, .failure = failure};
    decoder.jpeg.err = jpeg_std_error(&decoder.errors);
    decoder.errors.error_exit = give_up;
    decoder.errors.emit_message = judge_message;
    bool ok =
        try_decode(&decoder, input) && levels_convert(&decoder.levels, decoder.orientation, input, array, failure);
    jpeg_destroy_decompress(&decoder.jpeg);
    array_free(&decoder.levels);
    return ok;
}

const Format jpg_format = {".jpg", read_jpeg}, jpeg_format = {".jpeg", read_jpeg};
