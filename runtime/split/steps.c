#include "split/steps.h"
#include "split/invocation.h"
#include "split/joins.h"
#include "split/pass.h"
#include "split/ranks.h"
#include "split/residents.h"
#include <stdlib.h>

// ---- Steps that run whole, on the first device of rank 0 ----

typedef struct {
    Run *run;
    const StepDescriptor *step;
    Window *windows;
    Store **outputs;
} Whole;

// The other lanes keep their shares, and with those their buffers, unless memory is tight.
static gpk_error *try_whole(const Whole *whole, bool is_tight, Lack *lack) {
    Run *run = whole->run;
    const StepDescriptor *step = whole->step;
    Member *member = run->team->members;
    TRY(residents_settle(member, run, step, NULL, is_tight, lack));
    TRY(member_share(member, is_tight ? 1 : member->lane_count));
    Invocation call = invocation_open(run, member->lanes, step->part);
    invocation_add_cells(&call, step->inputs);
    for (int i = 0; i < step->window_count; i++) invocation_add_window(&call, &whole->windows[i]);
    invocation_call(&call, run_print, run);
    for (int i = 0; i < step->output_count; i++) invocation_fetch(&call, i, step->outputs[i].cell, &whole->outputs[i]);
    gpk_error *error = invocation_close(&call, lack);
    run_note_peak(run);
    return error;
}

static gpk_error *compute_whole(const Whole *whole, Caution *caution) {
    for (uint64_t lines = whole->run->lines;; whole->run->lines = lines) {
        Lack lack = {0};
        gpk_error *error = try_whole(whole, caution->is_tight, &lack);
        if (!lack.member || caution->is_tight) return run_explain_lack(whole->run, error, lack, whole->step->obstacle);
        gpk_error_free(error);
        caution->is_tight = true;
    }
}

// One rank computes for all, so that they take the same branches even where their devices round differently.
static gpk_error *share_whole(const Whole *whole, Caution *caution) {
    Run *run = whole->run;
    const StepDescriptor *step = whole->step;
    TRY(invocation_reach(run, run->team->members->lanes, step, 0, 0, whole->windows));
    TRY(ranks_fetch_cells(run, step->inputs, 1));
    for (int i = 0; i < step->window_count; i++) TRY(ranks_fetch(run, &whole->windows[i], 1, 0));
    if (run->team->ranks.rank == 0) TRY(compute_whole(whole, caution));
    for (int i = 0; i < step->output_count; i++) {
        int cell = step->outputs[i].cell;
        if (!run_only_delivers(run, cell)) TRY(ranks_broadcast_store(run, 0, &whole->outputs[i]));
        run_set_cell(run, cell, store_retain(whole->outputs[i]));
    }
    return NULL;
}

static gpk_error *run_whole(Run *run, const StepDescriptor *step, Caution *caution) {
    Whole whole = {run, step, calloc(step->window_count + 1, sizeof(Window)), outputs_new(step)};
    gpk_error *error = whole.windows && whole.outputs ? share_whole(&whole, caution) : error_no_host_memory();
    outputs_free(step, whole.outputs);
    free(whole.windows);
    return error;
}

// ---- Any step ----

static gpk_error *move(Run *run, const StepDescriptor *step) {
    Store **moved = outputs_new(step);
    if (!moved) return error_no_host_memory();
    for (int i = 0; i < step->output_count; i++) moved[i] = store_retain(run->cells[step->inputs.items[i].cell]);
    for (int i = 0; i < step->output_count; i++) run_set_cell(run, step->outputs[i].cell, moved[i]);
    free(moved);
    return NULL;
}

static bool are_set(const Run *run, Cells cells) {
    for (int i = 0; i < cells.count; i++)
        if (!run->cells[cells.items[i].cell]) return false;
    return true;
}

static bool is_ready(const Run *run, const StepDescriptor *step) {
    for (int i = 0; i < step->window_count; i++)
        if (!run->cells[step->windows[i].cell]) return false;
    for (int i = 0; step->kind == STEP_PASS && i < step->output_count; i++)
        if (step->outputs[i].join == JOIN_CARRY && !run->cells[step->outputs[i].cell]) return false;
    return are_set(run, step->inputs) && are_set(run, step->reach_inputs) && are_set(run, step->combine_inputs) &&
           (step->kind != STEP_PASS || run->cells[step->size]);
}

static bool jumps(const Run *run, const StepDescriptor *step) {
    if (step->kind != STEP_JUMP) return false;
    return step->inputs.count == 0 || (run->cells[step->inputs.items[0].cell]->scalar != 0) == step->on;
}

static gpk_error *perform(Run *run, const StepDescriptor *step, Caution *caution) {
    TRY(team_check_interruption(run->team));
    if (!is_ready(run, step)) return run_fault(run, "reads a cell that is not set");
    switch ((StepKind)step->kind) {
    case STEP_WHOLE: return run_whole(run, step, caution);
    case STEP_PASS: return pass_run(run, step, caution);
    case STEP_MOVE: return move(run, step);
    case STEP_JUMP: break;
    }
    return NULL;
}

static gpk_error *interpret(Run *run, Caution *cautions) {
    for (int next = 0; next < run->plan->step_count;) {
        const StepDescriptor *step = &run->plan->steps[next];
        TRY(perform(run, step, &cautions[next]));
        if (jumps(run, step)) {
            next = step->target;
            continue;
        }
        for (int i = 0; i < step->expired.count; i++) run_set_cell(run, step->expired.items[i].cell, NULL);
        next++;
    }
    return NULL;
}

static gpk_error *deliver(Run *run, Store *from, gpk_store *result) {
    if (run->team->ranks.rank > 0) return from ? ranks_gather(run, from, NULL) : NULL;
    if (!from) return run_fault(run, "does not set a result");
    if (from->result == result) return ranks_gather(run, from, from);
    Store *to;
    TRY(store_of_result(result, from->type, from->rank, from->shape, &to));
    gpk_error *error = ranks_gather(run, from, to);
    store_release(to);
    return error;
}

gpk_error *steps_run(Run *run) {
    Caution *cautions = calloc(run->plan->step_count + 1, sizeof *cautions);
    gpk_error *error = cautions ? interpret(run, cautions) : error_no_host_memory();
    free(cautions);
    for (int i = 0; i < run->plan->results.count && !error; i++)
        error = deliver(run, run->cells[run->plan->results.items[i].cell], run->results[i]);
    return error;
}
