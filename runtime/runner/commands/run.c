#include "runner/cluster.h"
#include "runner/commands/commands.h"
#include "runner/progress.h"
#include "runner/team_job.h"

static Status run(TeamJob *job, const Options *options) {
    (void)options;
    progress_begin("running", job->entry->name);
    TRY(team_job_call(job, NULL));
    progress_end();
    return cluster_is_first() ? results_deliver(&job->delivery, &job->conventions) : STATUS_SUCCESS;
}

Status command_run(const Options *options) { return team_job_with(options, run); }
