// What the runtime does for a running host program: the HostTable of abi.h.
#pragma once
#include "core/function.h"

struct Call {
    gpk_function *function;
    gpk_device *device;
    gpk_call_options options;
    gpk_profile *profile; // if the caller wants one
    gpk_error *error;     // the first
    bool has_succeeded;   // by the host program's own account
    // Since the last wait, a kernel was launched that can fail, or that prints.
    bool may_have_failed, may_have_printed;
};

extern const HostTable host_table;

// Prints what kernels have logged and gives their failure, if any. It waits only for kernels that might have either,
// but leaves no work held back.
gpk_error *host_table_settle(Call *call);
