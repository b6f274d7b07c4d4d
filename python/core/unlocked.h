// Work of libgpk for which the GIL is given up. Ctrl-C stops it, and its prints go to sys.stderr.
#pragma once
#include "ctrl_c.h"

// It starts as zeros, and serves all attempts at one call, so that none repeats what another has printed.
typedef struct {
    Stopper stopper;
    PyThreadState *thread;
    uint64_t lines, written_lines;
    bool has_raised; // while printing
    gpk_status status;
} Unlocked;

// `work` passes the options on to a call.
bool unlocked_run(Unlocked *unlocked, Stopper stopper,
                  gpk_error *(*work)(void *context, const gpk_call_options *options), void *context);
