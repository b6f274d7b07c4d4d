#include "split/invocation.h"
#include "core/profile.h"
#include "split/transfer.h"
#include <stdlib.h>

static Pool *pool_of(const Invocation *invocation) {
    gpk_device *device = invocation->lane->device;
    return &device->pool;
}

static void invocation_note(Invocation *invocation, gpk_error *error) {
    invocation->error = error_first(invocation->error, error);
}

Invocation invocation_open(Run *run, Lane *lane, int entry) {
    Invocation invocation = {run, lane};
    const Entry *part = module_entry(run->entry->module, entry);
    invocation.error = error_first(team_check_interruption(run->team), lane_function(lane, part, &invocation.function));
    invocation.arguments = calloc(part->public.parameter_count + part->public.result_count + 1, sizeof(gpk_array *));
    if (invocation.arguments)
        invocation.results = invocation.arguments + part->public.parameter_count;
    else
        invocation_note(&invocation, error_no_host_memory());
    Pool *pool = pool_of(&invocation);
    invocation.idle_level = pool->peak_bytes = pool->busy_bytes;
    pool->wanted_bytes = 0;
    return invocation;
}

static void free_arguments(Invocation *invocation) {
    while (invocation->argument_count > 0) gpk_array_free(invocation->arguments[--invocation->argument_count]);
}

// The lane is left with no work, so that another may free the residents that it read.
gpk_error *invocation_close(Invocation *invocation, Lack *lack) {
    Lane *lane = invocation->lane;
    const Pool *pool = pool_of(invocation);
    if (pool->peak_bytes > invocation->idle_level || lane->member->residents)
        invocation_note(invocation, gpk_device_synchronize(lane->device));
    free_arguments(invocation);
    for (int i = 0; invocation->function && invocation->results && i < invocation->function->entry->public.result_count;
         i++)
        gpk_array_free(invocation->results[i]);
    free(invocation->arguments);
    if (pool->peak_bytes - invocation->idle_level > lane->peak_bytes)
        lane->peak_bytes = pool->peak_bytes - invocation->idle_level;
    if (lack && pool->wanted_bytes > 0 && gpk_error_status(invocation->error) == GPK_ERROR_MEMORY)
        *lack =
            (Lack){lane->member, bytes_sum(pool->wanted_bytes - invocation->idle_level, lane->member->resident_bytes)};
    return invocation->error;
}

// ---- Arguments ----

static void add(Invocation *invocation, gpk_array *array) {
    if (array) invocation->arguments[invocation->argument_count++] = array;
}

void invocation_add_index(Invocation *invocation, int64_t index) {
    gpk_array *array = NULL;
    if (!invocation->error)
        invocation->error = gpk_array_create(invocation->lane->device, GPK_I64, 0, NULL, &index, &array);
    add(invocation, array);
}

void invocation_add_window(Invocation *invocation, const Window *window) {
    gpk_array *array = NULL;
    if (!invocation->error) invocation->error = transfer_in(invocation->lane, window, &array);
    add(invocation, array);
}

void invocation_add_store(Invocation *invocation, Store *store) {
    gpk_array *array = NULL;
    if (!invocation->error) invocation->error = transfer_in_whole(invocation->lane, store, &array);
    add(invocation, array);
}

void invocation_add_cells(Invocation *invocation, Cells cells) {
    for (int i = 0; i < cells.count; i++) invocation_add_store(invocation, invocation->run->cells[cells.items[i].cell]);
}

// ---- The call and its results ----

static void add_profile(Run *run, gpk_profile *profile) {
    if (!profile) return;
    pthread_mutex_lock(&run->profile_lock);
    profile_add(run->profile, profile);
    pthread_mutex_unlock(&run->profile_lock);
    gpk_profile_free(profile);
}

void invocation_call(Invocation *invocation, void (*print)(void *context, const char *text), void *context) {
    if (invocation->error) return;
    Member *member = invocation->lane->member;
    gpk_function *function = invocation->function;
    gpk_profile *profile = NULL;
    gpk_call_options options = {sizeof options, print, context, .profile = invocation->run->profile ? &profile : NULL};
    bool takes_turns = !function->device->kind->is_gpu && function->program.code->kernel_count > 0;
    if (takes_turns) pthread_mutex_lock(&member->computing);
    invocation->error = gpk_call(function, invocation->arguments, invocation->argument_count, invocation->results,
                                 function->entry->public.result_count, &options);
    if (takes_turns) pthread_mutex_unlock(&member->computing);
    add_profile(invocation->run, profile);
    free_arguments(invocation);
}

void invocation_fetch(Invocation *invocation, int result, int cell, Store **store) {
    if (invocation->error) return;
    Run *run = invocation->run;
    const gpk_array *array = invocation->results[result];
    invocation->error = cell == NO_CELL ? store_create(&run->allowance, array->type, array->rank, array->shape, store)
                                        : run_create_store(run, cell, array->type, array->rank, array->shape, store);
    if (!invocation->error) invocation->error = transfer_out_whole(invocation->lane, array, *store);
}

gpk_error *invocation_reach(Run *run, Lane *lane, const StepDescriptor *step, int64_t first, int64_t count,
                            Window *windows) {
    if (step->window_count == 0) return NULL;
    Invocation reach = invocation_open(run, lane, step->reach);
    if (step->kind == STEP_PASS) {
        invocation_add_index(&reach, first);
        invocation_add_index(&reach, count);
    }
    invocation_add_cells(&reach, step->reach_inputs);
    invocation_call(&reach, NULL, NULL);
    gpk_array *const *bounds = reach.results;
    for (int i = 0; i < step->window_count && !reach.error; i++, bounds += 2) {
        const WindowDescriptor *window = &step->windows[i];
        windows[i] = (Window){run->cells[window->cell], window->axis, (int64_t)bounds[0]->scalar,
                              (int64_t)bounds[1]->scalar, window->wraps};
        if (windows[i].length < 0) reach.error = run_fault(run, "has a window of negative length");
    }
    return invocation_close(&reach, NULL);
}
