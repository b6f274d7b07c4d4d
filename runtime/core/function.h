// An entry that is loaded on a device, with all that its calls reuse.
#pragma once
#include "core/array.h"
#include "core/holdings.h"
#include "core/module.h"
#include "core/reports.h"

struct gpk_function {
    gpk_device *device;
    const Entry *entry;
    HostEntry *run;
    CodeRange code; // of the whole host program
    Program program;
    Reports reports;
    Holdings holdings;    // empty between calls
    gpk_array **defaults; // for each parameter, made when first needed
    Slot *argument_slots, *result_slots;
    gpk_function *next_kept; // in the device's list
};

// For when generated code breaks the contract of abi.h, which is a bug in the compiler.
gpk_error *function_fault(const gpk_function *function, const char *what);
