#include "runner/commands/commands.h"
#include "runner/job.h"
#include "runner/progress.h"
#include "runner/results.h"

static Status run(Job *job, const Options *options) {
    gpk_call_options call = printing_call_options();
    progress_begin("running", job->entry->name);
    TRY(job_call(job, &call));
    TRY(report_error(gpk_device_synchronize(job->device)));
    progress_end();
    return results_deliver(job->entry, job->results, options->outputs, &job->conventions);
}

Status command_run(const Options *options) { return job_with(options, run); }
