// Python's handler for SIGINT only leaves a note for the interpreter, which is not running during a call. So for the
// length of a call on the main thread, another stands in front of it and interrupts the call.
#pragma once
#include "core.h"

typedef struct {
    void (*stop)(void *target); // from a signal handler
    void *target;
} Stopper;

bool ctrl_c_start(void);

// Neither needs the GIL. If the first gives true, the second must follow.
bool ctrl_c_watch(const Stopper *stopper);
void ctrl_c_unwatch(void);
