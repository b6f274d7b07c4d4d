// An animation that loops for ever, written a frame at a time through giflib.
#pragma once
#include "formats/array.h"
#include <stdio.h>

// The first two are the caller's to set, and the rest start as zeros.
typedef struct {
    FILE *file;
    int frames_per_second;
    int64_t frame_count;
    struct GifFileType *encoder;
} Gif;

// Takes what `render` gives. All frames have the size of the first.
bool gif_add_frame(Gif *gif, const Array *levels, Failure *failure);
// Ends the file and frees the encoder, after a failure too. The caller finds errors of the stream with ferror.
void gif_close(Gif *gif);
