#include "formats/picture/gif.h"
#include "formats/picture/palette.h"
#include <gif_lib.h>
#include <inttypes.h>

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
    EGifSetGifVersion(encoder, true);
    return (EGifPutScreenDesc(encoder, (int)width, (int)height, 8, 0, NULL) &&
            EGifPutExtensionLeader(encoder, APPLICATION_EXT_FUNC_CODE) &&
            EGifPutExtensionBlock(encoder, sizeof application - 1, application) &&
            EGifPutExtensionBlock(encoder, sizeof loop_for_ever, loop_for_ever) && EGifPutExtensionTrailer(encoder)) ||
           refuse(gif, failure);
}

// A GIF counts in hundredths of a second. Each frame ends at the nearest one, so that no error builds up.
static int hundredths_until(const Gif *gif, int64_t frame) {
    return (int)((frame * 100 + gif->frames_per_second / 2) / gif->frames_per_second);
}

// Each frame has a palette of its own.
static bool put_frame(Gif *gif, const Palette *palette, GifPixelType *indices, Failure *failure) {
    GifFileType *encoder = gif->encoder;
    GraphicsControlBlock control = {.DisposalMode = DISPOSE_DO_NOT, .TransparentColor = NO_TRANSPARENT_COLOR};
    control.DelayTime = hundredths_until(gif, gif->frame_count + 1) - hundredths_until(gif, gif->frame_count);
    GifByteType extension[4];
    int bits = GifBitSize(palette->count), length = (int)EGifGCBToExtension(&control, extension);
    GifColorType colours[PALETTE_SIZE] = {0};
    for (int i = 0; i < palette->count; i++)
        colours[i] = (GifColorType){palette->colours[i].red, palette->colours[i].green, palette->colours[i].blue};
    ColorMapObject map = {.ColorCount = 1 << bits, .BitsPerPixel = bits, .Colors = colours};
    gif->frame_count++;
    return (EGifPutExtension(encoder, GRAPHICS_EXT_FUNC_CODE, length, extension) &&
            EGifPutImageDesc(encoder, 0, 0, encoder->SWidth, encoder->SHeight, false, &map) &&
            EGifPutLine(encoder, indices, encoder->SWidth * encoder->SHeight)) ||
           refuse(gif, failure);
}

bool gif_add_frame(Gif *gif, const Array *levels, Failure *failure) {
    int64_t height = levels->shape[0], width = levels->shape[1];
    if (!gif->encoder && !start(gif, height, width, failure)) return false;
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a failure is always false
    if (height != gif->encoder->SHeight || width != gif->encoder->SWidth)
        return failure_set(failure, "frame %" PRId64 " has %" PRId64 " x %" PRId64 " pixels, but the first had %d x %d",
                           gif->frame_count + 1, width, height, gif->encoder->SWidth, gif->encoder->SHeight);
    Array indices = {GPK_U8, 2, {height, width}};
    Palette palette;
    bool ok = array_allocate(&indices, failure) && palette_choose(levels, &palette, indices.elements, failure) &&
              put_frame(gif, &palette, indices.elements, failure);
    array_free(&indices);
    return ok;
}

void gif_close(Gif *gif) {
    if (gif->encoder) EGifCloseFile(gif->encoder, NULL);
    gif->encoder = NULL;
}
