// An entry that is ready to be called, with its arguments on the device: what `run`, `bench` and `profile` share.
#pragma once
#include "runner/options.h"

typedef struct {
    gpk_device *device;
    gpk_module *module;
    const gpk_entry *entry;
    gpk_function *function;
    gpk_array **arguments;
    gpk_array **results; // of the latest call
} Job;

// Prepares the job that a command line asks for, hands it to `use`, and frees it.
Status job_with(const Options *options, Status (*use)(Job *job, const Options *options));
Status job_call(Job *job, const gpk_call_options *options);

// For a call whose `print` statements go to standard error.
gpk_call_options printing_call_options(void);
