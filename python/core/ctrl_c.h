// Python's handler for SIGINT only leaves a note for the interpreter, which is not running during a call. So for the
// length of a call on the main thread, another stands in front of it and interrupts the device.
#pragma once
#include "core.h"

bool ctrl_c_start(void);

// Neither needs the GIL. If the first gives true, the second must follow.
bool ctrl_c_watch(gpk_device *device);
void ctrl_c_unwatch(void);
