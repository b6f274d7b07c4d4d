#include "runner/commands/commands.h"
#include "runner/job.h"
#include "runner/results.h"

static Status run(Job *job, const Options *options) {
    gpk_call_options call = printing_call_options();
    TRY(job_call(job, &call));
    TRY(report_error(gpk_device_synchronize(job->device)));
    return results_deliver(job->results, job->entry->result_count, options->outputs);
}

Status command_run(const Options *options) { return job_with(options, run); }
