// An entry that is ready to be called again and again, with its arguments on one device.
#pragma once
#include "formats/format.h"
#include "runner/options.h"

typedef struct {
    gpk_device *device;
    gpk_module *module;
    const gpk_entry *entry;
    gpk_function *function;
    gpk_array **arguments;
    gpk_array **results; // of the latest call
    Conventions conventions;
} Job;

// Prepares the job that a command line asks for, hands it to `use`, and frees it.
Status job_with(const Options *options, Status (*use)(Job *job, const Options *options));

// The same in steps, for a command that chooses its own entry. The job starts as zeros, and is freed in any case.
Status job_open(Job *job, const Options *options);
Status job_load(Job *job, const gpk_entry *entry, const Options *options);
void job_free(Job *job);

Status job_call(Job *job, const gpk_call_options *options);

// These two say why they fail, the second with NULL.
Status job_open_device(const Options *options, gpk_device **device);
const gpk_entry *job_choose_entry(const gpk_module *module, const Options *options);
// For a call whose `print` statements go to standard error.
gpk_call_options printing_call_options(void);
