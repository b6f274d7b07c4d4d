#include "formats/picture/gif.h"
#include "formats/picture/render.h"
#include <gif_lib.h>
#include <inttypes.h>
#include <string.h>

enum { MOST_COLOURS = 256 };

// ---- Grey frames share the file's palette, in which a level is its own index. Any other frame has its own. ----

typedef struct {
    GifColorType colours[MOST_COLOURS];
    int count; // 0 for a grey frame
    GifPixelType *pixels;
} Indexed;

// The colour map fits in a palette as it is. Returns false if the frame has too many colours.
static bool index_exactly(const Array *levels, Indexed *indexed) {
    enum { SLOT_BITS = 10, SLOTS = 1 << SLOT_BITS };
    uint32_t keys[SLOTS] = {0};
    GifPixelType indices[SLOTS];
    for (int64_t i = 0; i < levels->shape[0] * levels->shape[1]; i++) {
        Colour colour = render_colour_at(levels, i);
        uint32_t key = 1 << 24 | colour.red << 16 | colour.green << 8 | colour.blue;
        uint32_t slot = key * UINT32_C(0x9e3779b1) >> (32 - SLOT_BITS);
        while (keys[slot] && keys[slot] != key) slot = (slot + 1) % SLOTS;
        if (!keys[slot]) {
            if (indexed->count == MOST_COLOURS) return false;
            keys[slot] = key;
            indices[slot] = indexed->count;
            indexed->colours[indexed->count++] = (GifColorType){colour.red, colour.green, colour.blue};
        }
        indexed->pixels[i] = indices[slot];
    }
    return true;
}

static bool index_roughly(const Array *levels, Indexed *indexed, Failure *failure) {
    int64_t count = levels->shape[0] * levels->shape[1];
    Array planes = {GPK_U8, 2, {3, count}};
    if (!array_allocate(&planes, failure)) return false;
    GifByteType *red = planes.elements, *green = red + count, *blue = green + count;
    for (int64_t i = 0; i < count; i++) {
        Colour colour = render_colour_at(levels, i);
        red[i] = colour.red, green[i] = colour.green, blue[i] = colour.blue;
    }
    indexed->count = MOST_COLOURS;
    bool ok = GifQuantizeBuffer(levels->shape[1], levels->shape[0], &indexed->count, red, green, blue, indexed->pixels,
                                indexed->colours) == GIF_OK;
    array_free(&planes);
    return ok || failure_out_of_memory(failure, count);
}

// ---- Encoding ----

static int write_bytes(GifFileType *encoder, const GifByteType *bytes, int count) {
    return (int)fwrite(bytes, 1, count, encoder->UserData);
}

static bool refuse(const Gif *gif, Failure *failure) {
    return failure_set(failure, "%s", GifErrorString(gif->encoder->Error));
}

static bool start(Gif *gif, int64_t height, int64_t width, Failure *failure) {
    static const char application[] = "NETSCAPE2.0", loop_for_ever[] = {1, 0, 0};
    if (height > UINT16_MAX || width > UINT16_MAX || height * width > INT32_MAX)
        return failure_set(failure, "a frame of %" PRId64 " x %" PRId64 " pixels is too large for a GIF", width,
                           height);
    GifFileType *encoder = gif->encoder = EGifOpen(gif->file, write_bytes, NULL);
    if (!encoder) return failure_out_of_memory(failure, sizeof *encoder);
    GifColorType greys[MOST_COLOURS];
    for (int level = 0; level < MOST_COLOURS; level++) greys[level] = (GifColorType){level, level, level};
    ColorMapObject palette = {.ColorCount = MOST_COLOURS, .BitsPerPixel = 8, .Colors = greys};
    EGifSetGifVersion(encoder, true);
    return (EGifPutScreenDesc(encoder, (int)width, (int)height, 8, 0, &palette) &&
            EGifPutExtensionLeader(encoder, APPLICATION_EXT_FUNC_CODE) &&
            EGifPutExtensionBlock(encoder, sizeof application - 1, application) &&
            EGifPutExtensionBlock(encoder, sizeof loop_for_ever, loop_for_ever) && EGifPutExtensionTrailer(encoder)) ||
           refuse(gif, failure);
}

// A GIF counts in hundredths of a second. Each frame ends at the nearest one, so that no error builds up.
static int hundredths_until(const Gif *gif, int64_t frame) {
    return (int)((frame * 100 + gif->frames_per_second / 2) / gif->frames_per_second);
}

static bool put_frame(Gif *gif, Indexed *indexed, Failure *failure) {
    GifFileType *encoder = gif->encoder;
    GraphicsControlBlock control = {.DisposalMode = DISPOSE_DO_NOT, .TransparentColor = NO_TRANSPARENT_COLOR};
    control.DelayTime = hundredths_until(gif, gif->frame_count + 1) - hundredths_until(gif, gif->frame_count);
    GifByteType extension[4];
    int bits = GifBitSize(indexed->count), length = (int)EGifGCBToExtension(&control, extension);
    ColorMapObject palette = {.ColorCount = 1 << bits, .BitsPerPixel = bits, .Colors = indexed->colours};
    gif->frame_count++;
    return (EGifPutExtension(encoder, GRAPHICS_EXT_FUNC_CODE, length, extension) &&
            EGifPutImageDesc(encoder, 0, 0, encoder->SWidth, encoder->SHeight, false,
                             indexed->count ? &palette : NULL) &&
            EGifPutLine(encoder, indexed->pixels, encoder->SWidth * encoder->SHeight)) ||
           refuse(gif, failure);
}

bool gif_add_frame(Gif *gif, const Array *levels, Failure *failure) {
    int64_t height = levels->shape[0], width = levels->shape[1];
    if (!gif->encoder && !start(gif, height, width, failure)) return false;
    if (height != gif->encoder->SHeight || width != gif->encoder->SWidth)
        return failure_set(failure, "frame %" PRId64 " has %" PRId64 " x %" PRId64 " pixels, but the first had %d x %d",
                           gif->frame_count + 1, width, height, gif->encoder->SWidth, gif->encoder->SHeight);
    Array pixels = {GPK_U8, 2, {height, width}};
    if (!array_allocate(&pixels, failure)) return false;
    Indexed indexed = {.pixels = pixels.elements};
    bool is_grey = levels->type == GPK_U8 && levels->shape[2] == 1;
    if (is_grey) memcpy(pixels.elements, levels->elements, height * width); // giflib wants to write to them
    bool ok = (is_grey || index_exactly(levels, &indexed) || index_roughly(levels, &indexed, failure)) &&
              put_frame(gif, &indexed, failure);
    array_free(&pixels);
    return ok;
}

void gif_close(Gif *gif) {
    if (gif->encoder) EGifCloseFile(gif->encoder, NULL);
    gif->encoder = NULL;
}
