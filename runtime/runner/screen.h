// An animation on standard output: each frame is drawn over the last, which stays when it ends.
#pragma once
#include "formats/array.h"
#include "runner/interrupt.h"

// The first is the caller's to set, and the rest start as zeros.
typedef struct {
    int frames_per_second;
    int lines;  // of the frame that is showing
    double due; // the time for the next
    Cleanup cleanup;
} Screen;

// Takes what `render` gives. On a terminal, this waits until the frame is due.
void screen_show(Screen *screen, const Array *levels);
void screen_close(Screen *screen);
