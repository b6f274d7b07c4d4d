// An entry that is called once, with its arguments wherever they are. It may run in pieces, on several devices or
// ranks.
#pragma once
#include "runner/arguments.h"
#include "runner/compiler.h"
#include "runner/results.h"

typedef struct {
    gpk_team *team;
    char *targets;
    Request request;
    gpk_module *module, *planned; // the second is compiled if the first has no plans and needs them
    const gpk_entry *entry;
    Arguments arguments;
    Conventions conventions;
    Delivery delivery;
    Status compiling; // of `planned`
} TeamJob;

// Prepares the job that a command line asks for, hands it to `use`, and frees it.
Status team_job_with(const Options *options, Status (*use)(TeamJob *job, const Options *options));
// `profile` may be NULL. The results go to the delivery of the first rank.
Status team_job_call(TeamJob *job, gpk_profile **profile);
// With commas between, from malloc.
char *team_job_devices(const TeamJob *job);
