// A team of one device first tries the entry whole, which is fastest, and needs no plan.
#include "core/call.h"
#include "core/clock.h"
#include "core/profile.h"
#include "split/invocation.h"
#include "split/ranks.h"
#include "split/residents.h"
#include "split/steps.h"
#include "split/transfer.h"
#include <stdlib.h>

// ---- Arguments ----

// One for each parameter.
typedef struct {
    Store **items;
    int count;
} Arguments;

static gpk_error *take_argument(const gpk_entry *entry, int index, const gpk_store *argument, Store **store) {
    const gpk_value_info *parameter = gpk_entry_parameter(entry, index);
    if (!argument && !parameter->has_default) return call_lacks_argument(entry, parameter);
    if (!argument) return store_of_default(parameter, store);
    TRY(array_check_shape(argument->type, argument->rank, argument->shape));
    TRY(call_check_type(entry, parameter, argument->type, argument->rank));
    return store_of_argument(argument, store);
}

// The first cells, as plan.h has them.
static gpk_error *fill_cells(Run *run, Arguments arguments, int *count) {
    for (int i = 0; i < arguments.count; i++) {
        for (int axis = 0; axis < arguments.items[i]->rank; axis++) {
            Store *size;
            TRY(store_of_index(arguments.items[i]->shape[axis], &size));
            run_set_cell(run, (*count)++, size);
        }
        run_set_cell(run, (*count)++, store_retain(arguments.items[i]));
    }
    return NULL;
}

// ---- In one piece ----

static void deliver(Invocation *call, int result) {
    if (call->error) return;
    const gpk_array *array = call->results[result];
    Store *store;
    call->error = store_of_result(call->run->results[result], array->type, array->rank, array->shape, &store);
    if (!call->error) call->error = transfer_out_whole(call->lane, array, store);
    store_release(store);
}

static gpk_error *run_whole(Run *run, Arguments arguments, Lack *lack) {
    const gpk_entry *entry = &run->entry->public;
    Member *member = run->team->members;
    uint64_t bytes = 0;
    for (int i = 0; i < arguments.count; i++)
        if (arguments.items[i]->rank > 0) bytes = bytes_sum(bytes, store_bytes(arguments.items[i]));
    if (bytes > member->cap) {
        *lack = (Lack){member, bytes};
        return member_refuse(member, "the arguments");
    }
    Invocation call = invocation_open(run, member->lanes, run->entry->index);
    for (int i = 0; i < arguments.count; i++) invocation_add_store(&call, arguments.items[i]);
    invocation_call(&call, run_print, run);
    for (int i = 0; i < entry->result_count; i++) deliver(&call, i);
    return invocation_close(&call, lack);
}

// ---- In several ----

// A device that has no code for it is refused at once, and not only if it happens to get a piece.
static gpk_error *check_targets(const Run *run) {
    gpk_function *function;
    for (int i = 1; i < run->team->member_count; i++)
        TRY(lane_function(run->team->members[i].lanes, run->entry, &function));
    return NULL;
}

static gpk_error *run_plan(Run *run, Arguments arguments) {
    TRY(check_targets(run));
    run->plan = &module_descriptor(run->entry->module)->entries[run->entry->index].plan;
    if (!(run->cells = calloc(run->plan->cell_count + 1, sizeof(Store *)))) return error_no_host_memory();
    int count = 0;
    gpk_error *error = fill_cells(run, arguments, &count);
    if (!error) error = ranks_compare_arguments(run, count);
    if (!error) error = steps_run(run);
    for (int i = 0; i < run->team->member_count; i++) residents_clear(&run->team->members[i]);
    for (int i = 0; i < run->plan->cell_count; i++) store_release(run->cells[i]);
    free(run->cells);
    return error;
}

// ---- Choosing ----

static gpk_error *begin(Run *run, const gpk_entry *entry) {
    run->entry = (const Entry *)entry;
    run->lines = 0;
    TRY(team_begin(run->team, run->entry->module, &run->allowance));
    if (!run->options.profile) return NULL;
    gpk_profile_free(run->profile);
    run->profile = profile_new_total(run->entry->module, team_counts(run->team));
    return run->profile ? NULL : error_no_host_memory();
}

static bool has_same_types(const gpk_entry *a, const gpk_entry *b) {
    if (a->parameter_count != b->parameter_count || a->result_count != b->result_count) return false;
    const gpk_value_info *ours = ((const Entry *)a)->values, *theirs = ((const Entry *)b)->values;
    for (int i = 0; i < a->parameter_count + a->result_count; i++)
        if (ours[i].type != theirs[i].type || ours[i].rank != theirs[i].rank) return false;
    return true;
}

static gpk_error *begin_with_plan(Run *run, const gpk_entry *entry) {
    const gpk_entry *planned = entry;
    if (!entry->split_size && !entry->obstacle && run->options.find_plan)
        TRY(run->options.find_plan(run->options.print_context, &planned));
    if (planned && has_same_types(entry, planned)) return begin(run, planned);
    return error_new(GPK_ERROR_MODULE, "`%s` has changed since it was first compiled", entry->name);
}

// If the plan finds no room for an array off the device either, the first attempt tells which array that is.
static gpk_error *after_shortage(gpk_error *shortage, gpk_error *outcome) {
    if (gpk_error_status(outcome) == GPK_ERROR_MEMORY && !gpk_error_has_position(outcome) &&
        gpk_error_has_position(shortage))
        outcome = error_first(error_with_position(GPK_ERROR_MEMORY, "%s\nnote: in pieces too: %s",
                                                  gpk_error_message(shortage), gpk_error_message(outcome)),
                              outcome);
    gpk_error_free(shortage);
    return outcome;
}

static gpk_error *run_somehow(Run *run, const gpk_entry *entry, Arguments arguments) {
    const gpk_team *team = run->team;
    Lack lack = {0};
    if (team->member_count > 1 || team->ranks.count > 1) {
        TRY(begin_with_plan(run, entry));
        if (run->entry->public.split_size) return run_plan(run, arguments);
        gpk_error *error = team->ranks.rank == 0 ? run_whole(run, arguments, &lack) : NULL;
        return run_explain_lack(run, error, lack, run->entry->public.obstacle);
    }
    TRY(begin(run, entry));
    gpk_error *shortage = run_whole(run, arguments, &lack);
    if (!lack.member) return shortage;
    gpk_error *error = begin_with_plan(run, entry);
    if (!error && !run->entry->public.split_size)
        return run_explain_lack(run, shortage, lack, run->entry->public.obstacle);
    return after_shortage(shortage, error ? error : run_plan(run, arguments));
}

static gpk_error *perform(Run *run, const gpk_entry *entry, const gpk_store *const *arguments, int count) {
    Store **stores = calloc(entry->parameter_count + 1, sizeof *stores);
    if (!stores) return error_no_host_memory();
    gpk_error *error = NULL;
    for (int i = 0; i < entry->parameter_count && !error; i++)
        error = take_argument(entry, i, i < count ? arguments[i] : NULL, &stores[i]);
    if (!error) error = run_somehow(run, entry, (Arguments){stores, entry->parameter_count});
    for (int i = 0; i < entry->parameter_count; i++) store_release(stores[i]);
    free(stores);
    return error;
}

gpk_error *gpk_team_call(gpk_team *team, const gpk_entry *entry, const gpk_store *const *arguments, int argument_count,
                         gpk_store *const *results, int result_count, const gpk_call_options *options) {
    Run run = {team, .results = results, .profile_lock = PTHREAD_MUTEX_INITIALIZER};
    for (int i = 0; i < result_count; i++) results[i]->elements = NULL;
    if (!entry) return error_new(GPK_ERROR_ARGUMENT, "the module has no such entry");
    TRY(call_read_options(options, &run.options));
    TRY(call_check_counts(entry, argument_count, result_count));
    double start = 1e3 * clock_now();
    gpk_error *error = team_end(team, perform(&run, entry, arguments, argument_count));
    if (run.options.milliseconds) *run.options.milliseconds = 1e3 * clock_now() - start;
    if (run.options.profile) *run.options.profile = error ? NULL : run.profile;
    if (!error) return NULL;
    gpk_profile_free(run.profile);
    for (int i = 0; i < result_count; i++) {
        free(results[i]->elements);
        results[i]->elements = NULL;
    }
    return error;
}
