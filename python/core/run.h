// The middle of a call, for which the GIL is given up.
#pragma once
#include "unlocked.h"
#include "view.h"

typedef struct {
    View view; // prepared for the device
    bool is_given;
} Argument;

// Runs a function on a device that was taken. `arrays` has room for the arguments, and then gets the results.
bool run_function(Unlocked *unlocked, Device *device, gpk_function *function, const gpk_entry *entry,
                  const Argument *arguments, gpk_array **arrays);
