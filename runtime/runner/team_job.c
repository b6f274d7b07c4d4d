#include "runner/team_job.h"
#include "runner/cluster.h"
#include "runner/job.h"
#include "runner/program.h"
#include "runner/progress.h"
#include <stdlib.h>
#include <string.h>

// ---- Preparing ----

static void add_to_list(char **list, const char *word) {
    char *longer = text_format("%s%s%s", *list ? *list : "", *list ? "," : "", word);
    free(*list);
    *list = longer;
}

char *team_job_devices(const TeamJob *job) {
    char *names = NULL;
    for (int i = 0; gpk_team_device(job->team, i); i++) add_to_list(&names, gpk_team_device(job->team, i)->name);
    return names;
}

static char *targets_of(const gpk_team *team) {
    char *targets = NULL;
    for (int i = 0; gpk_team_device(team, i); i++) {
        const char *target = gpk_team_device(team, i)->target;
        int first = 0;
        while (strcmp(gpk_team_device(team, first)->target, target) != 0) first++;
        if (first == i) add_to_list(&targets, target);
    }
    return targets;
}

static bool shares_work(const TeamJob *job) { return cluster_ranks() || gpk_team_device(job->team, 1); }

static void warn_if_alone(const TeamJob *job) {
    const gpk_entry *entry = job->entry;
    if (!shares_work(job) || entry->split_size || !cluster_is_first()) return;
    char *warning = text_format("it runs on one device, since it %s%c",
                                entry->obstacle ? "cannot be split" : "was compiled with --no-split", '\0');
    report_warnings(entry->name, warning);
    free(warning);
    if (entry->obstacle) progress_print(entry->obstacle);
}

// The quick checks come first, so that a slip is reported before any large file is read.
static Status prepare(TeamJob *job, const Options *options) {
    TRY(report_error(gpk_team_open(options->device, options->memory_bytes, cluster_ranks(), &job->team)));
    job->targets = targets_of(job->team);
    job->request = (Request){options->operands.items[0], options->compiler, job->targets,
                             .plans = options->memory_bytes > 0 || shares_work(job)};
    TRY(program_load(&job->request, &job->module));
    if (!(job->entry = job_choose_entry(job->module, options))) return STATUS_USAGE;
    TRY(results_open(&job->delivery, job->entry, cluster_is_first() ? options->outputs : (Words){0}));
    job->conventions = (Conventions){options->decimal_mark, (int)options->sample_rate};
    TRY(arguments_open(&job->arguments, job->entry, options, &job->conventions));
    warn_if_alone(job);
    return results_check_formats(&job->delivery, &job->conventions);
}

Status team_job_with(const Options *options, Status (*use)(TeamJob *job, const Options *options)) {
    TeamJob job = {0};
    Status status = prepare(&job, options);
    if (status == STATUS_SUCCESS) status = use(&job, options);
    results_free(&job.delivery);
    arguments_free(&job.arguments);
    gpk_team_free(job.team);
    gpk_module_free(job.module);
    gpk_module_free(job.planned);
    free(job.targets);
    return status;
}

// ---- Calling ----

static void show_progress(void *context, int64_t done, int64_t total) {
    const TeamJob *job = context;
    progress_advance(done, total);
    if (cluster_has_failed()) gpk_team_interrupt(job->team);
}

static gpk_error *find_plan(void *context, const gpk_entry **entry) {
    TeamJob *job = context;
    if (program_is_module(job->request.path)) return NULL;
    job->request.plans = true;
    job->compiling = program_load(&job->request, &job->planned);
    if (job->compiling != STATUS_SUCCESS) return gpk_error_create(GPK_ERROR_MODULE, "it did not compile again");
    *entry = gpk_module_find_entry(job->planned, job->entry->name);
    return NULL;
}

Status team_job_call(TeamJob *job, gpk_profile **profile) {
    gpk_call_options call = printing_call_options();
    call.print_context = job;
    call.profile = profile;
    call.progress = show_progress;
    call.find_plan = find_plan;
    const gpk_entry *entry = job->entry;
    gpk_error *error = gpk_team_call(job->team, entry, job->arguments.stores, entry->parameter_count,
                                     job->delivery.stores, entry->result_count, &call);
    if (job->compiling == STATUS_SUCCESS) return cluster_agree(error);
    gpk_error_free(error);
    return job->compiling;
}
