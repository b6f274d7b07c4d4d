// One call of a team, from its arguments to its results. The files of this folder, from the top down:
//
//     call.c        runs the entry whole if it can, or else by its plan     ranks.c      what ranks send each other
//     steps.c       the plan's interpreter                                  residents.c  what stays on a device
//     pass.c        chooses the size of a pass's pieces                     transfer.c   to a device and back
//     round.c       hands the pieces to lanes                               team.c       devices and their memory
//     joins.c       makes one value of their results                        window.c     some rows of a store
//     invocation.c  one call on one lane                                    store.c      arrays on no device
#pragma once
#include "split/team.h"

typedef struct {
    gpk_team *team;
    const Entry *entry;
    const PlanDescriptor *plan;
    gpk_call_options options;
    gpk_store *const *results;
    Allowance allowance;
    Store **cells;
    gpk_profile *profile; // of all parts, if one is asked for
    pthread_mutex_t profile_lock;
    // Lines so far, and the most there have been. Work that starts again with less memory goes back in the first.
    uint64_t lines, heard_lines;
} Run;

// What a device would have needed, when it ran out of memory. All zeros for any other outcome.
typedef struct {
    const Member *member;
    uint64_t bytes;
} Lack;

// A `print` of gpk_call_options, whose context is the run. It is for the caller's thread.
void run_print(void *run, const char *text);
// For a plan that does what no compiler would make it do.
gpk_error *run_fault(const Run *run, const char *what);
// Adds to an error how much memory was lacking, if any, and why. `obstacle` may be NULL.
gpk_error *run_explain_lack(const Run *run, gpk_error *error, Lack lack, const char *obstacle);

// Takes over the reference, which may be NULL.
void run_set_cell(Run *run, int cell, Store *store);
// Whether the cell is one result of the entry, and nothing else reads it.
bool run_only_delivers(const Run *run, int cell);
// A store for a cell's next value. Where possible it is the caller's result itself, which saves a copy.
gpk_error *run_create_store(Run *run, int cell, gpk_type type, int rank, const int64_t *shape, Store **store);
// Counts what the members have held since they last shared out their memory.
void run_note_peak(Run *run);
