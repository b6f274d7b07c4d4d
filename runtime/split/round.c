#include "split/round.h"
#include "core/threads.h"
#include "split/invocation.h"
#include "split/transfer.h"
#include <stdlib.h>

enum { MOST_AHEAD = 256 }; // pieces that may wait for a slower one before them

typedef struct {
    Piece piece;
    bool is_done;
    uint64_t bytes; // of its outputs
    gpk_error *error;
    Lack lack;
} Errand;

typedef struct {
    Joins *joins;
    Progress *progress;
    int64_t first;
    gpk_error *error;

    pthread_mutex_t lock; // of all that follows
    pthread_cond_t changed;
    int64_t taken, added, wanted; // pieces; the last falls when one fails
    uint64_t waiting_bytes;
    Store **carries; // by output
    int64_t carried; // the piece that they are for
    Errand errands[MOST_AHEAD];
} Round;

// ---- One piece ----

static bool has_carries(const StepDescriptor *step) {
    for (int i = 0; i < step->output_count; i++)
        if (step->outputs[i].join == JOIN_CARRY) return true;
    return false;
}

// By now the piece's windows are on the device, so only the computing waits for the piece before.
static void take_carries(Round *round, int64_t number, Invocation *call) {
    const StepDescriptor *step = round->joins->step;
    if (call->error || !has_carries(step)) return;
    pthread_mutex_lock(&round->lock);
    while (round->carried < number && number < round->wanted) pthread_cond_wait(&round->changed, &round->lock);
    if (round->carried < number) call->error = error_new(GPK_ERROR_INTERRUPTED, "an earlier piece failed");
    pthread_mutex_unlock(&round->lock);
    for (int i = 0; i < step->output_count && !call->error; i++)
        if (step->outputs[i].join == JOIN_CARRY) invocation_add_store(call, round->carries[i]);
}

static void give_carries(Round *round, Piece *piece, Invocation *call) {
    const StepDescriptor *step = round->joins->step;
    for (int i = 0; i < step->output_count; i++)
        if (step->outputs[i].join == JOIN_CARRY) invocation_fetch(call, i, NO_CELL, &piece->outputs[i]);
    if (call->error || !has_carries(step)) return;
    pthread_mutex_lock(&round->lock);
    for (int i = 0; i < step->output_count; i++) store_replace(&round->carries[i], store_retain(piece->outputs[i]));
    round->carried++;
    pthread_cond_broadcast(&round->changed);
    pthread_mutex_unlock(&round->lock);
}

static void give_outputs(Joins *joins, Piece *piece, Invocation *call) {
    for (int i = 0; i < joins->step->output_count && !call->error; i++) {
        Join join = joins->step->outputs[i].join;
        Window place;
        if (join == JOIN_COMBINE || join == JOIN_VARYING) invocation_fetch(call, i, NO_CELL, &piece->outputs[i]);
        if (join != JOIN_ROWS) continue;
        call->error = joins_place(joins, i, piece, call->results[i], &place);
        if (!call->error) call->error = transfer_out(call->lane, call->results[i], &place);
    }
}

static gpk_error *compute(Round *round, Lane *lane, int64_t number, Errand *errand, Window *windows) {
    const StepDescriptor *step = round->joins->step;
    Piece *piece = &errand->piece;
    TRY(invocation_reach(round->joins->run, lane, step, piece->first, piece->count, windows));
    Invocation call = invocation_open(round->joins->run, lane, step->part);
    invocation_add_index(&call, piece->first);
    invocation_add_index(&call, piece->count);
    invocation_add_cells(&call, step->inputs);
    for (int i = 0; i < step->window_count; i++) invocation_add_window(&call, &windows[i]);
    take_carries(round, number, &call);
    invocation_call(&call, transcript_add, &piece->transcript);
    give_carries(round, piece, &call);
    give_outputs(round->joins, piece, &call);
    return invocation_close(&call, &errand->lack);
}

static Errand run_errand(Round *round, Lane *lane, int64_t number) {
    const StepDescriptor *step = round->joins->step;
    int64_t rows = round->progress->piece_rows, first = round->first + number * rows,
            left = round->progress->end - first;
    Errand errand = {{first, left < rows ? left : rows, outputs_new(step)}, .is_done = true};
    Window *windows = calloc(step->window_count + 1, sizeof *windows);
    errand.error =
        windows && errand.piece.outputs ? compute(round, lane, number, &errand, windows) : error_no_host_memory();
    free(windows);
    errand.bytes = errand.piece.transcript.size;
    for (int i = 0; errand.piece.outputs && i < step->output_count; i++)
        if (errand.piece.outputs[i]) errand.bytes += store_bytes(errand.piece.outputs[i]);
    return errand;
}

static void errand_free(const Round *round, Errand *errand) {
    outputs_free(round->joins->step, errand->piece.outputs);
    free(errand->piece.transcript.text);
    gpk_error_free(errand->error);
    *errand = (Errand){0};
}

// A piece that lacked memory runs again, and prints then.
static gpk_error *add_errand(Round *round, Errand *errand) {
    Progress *progress = round->progress;
    const Run *run = round->joins->run;
    gpk_error *error = errand->error;
    errand->error = NULL;
    progress->lack = errand->lack;
    if (error)
        return errand->lack.member ? error : error_first(error, joins_print(round->joins, &errand->piece.transcript));
    error = joins_add(round->joins, &errand->piece, &progress->lack);
    progress->lacks_to_join = progress->lack.member;
    if (error) return error;
    progress->next += errand->piece.count;
    if (run->profile) run->profile->pieces++;
    if (run->options.progress)
        run->options.progress(run->options.print_context, progress->next - progress->first,
                              progress->end - progress->first);
    return NULL;
}

// ---- The lanes. These two are entered and left with the lock. ----

static bool try_to_add(Round *round) {
    Errand *slot = &round->errands[round->added % MOST_AHEAD], errand = *slot;
    if (!errand.is_done) return false;
    *slot = (Errand){0};
    uint64_t bytes = errand.bytes;
    pthread_mutex_unlock(&round->lock);
    round->error = add_errand(round, &errand);
    errand_free(round, &errand);
    pthread_mutex_lock(&round->lock);
    round->waiting_bytes -= bytes;
    round->added++;
    if (round->error) round->wanted = 0;
    return true;
}

static bool try_to_take(Round *round, Lane *lane) {
    bool has_room =
        round->taken - round->added < MOST_AHEAD && round->waiting_bytes <= round->joins->run->allowance.most_bytes / 2;
    if (round->taken >= round->wanted || !has_room) return false;
    int64_t number = round->taken++;
    pthread_mutex_unlock(&round->lock);
    Errand errand = run_errand(round, lane, number);
    pthread_mutex_lock(&round->lock);
    round->errands[number % MOST_AHEAD] = errand;
    round->waiting_bytes += errand.bytes;
    if (errand.error && number < round->wanted) round->wanted = number + 1;
    return true;
}

static void work(void *context, int number) {
    Round *round = context;
    Lane *lane = team_working_lane(round->joins->run->team, number);
    pthread_mutex_lock(&round->lock);
    while ((number == 0 ? round->added : round->taken) < round->wanted) {
        if ((number == 0 && try_to_add(round)) || try_to_take(round, lane))
            pthread_cond_broadcast(&round->changed);
        else
            pthread_cond_wait(&round->changed, &round->lock);
    }
    pthread_mutex_unlock(&round->lock);
}

gpk_error *round_run(Joins *joins, Progress *progress) {
    int64_t left = progress->end - progress->next, count = left > 0 ? 1 + (left - 1) / progress->piece_rows : 1;
    Round round = {joins,
                   progress,
                   progress->next,
                   NULL,
                   PTHREAD_MUTEX_INITIALIZER,
                   PTHREAD_COND_INITIALIZER,
                   .wanted = count,
                   .carries = outputs_new(joins->step)};
    if (!round.carries) return error_no_host_memory();
    for (int i = 0; i < joins->step->output_count; i++)
        if (joins->step->outputs[i].join == JOIN_CARRY) round.carries[i] = store_retain(joins->joined[i]);
    int lanes = team_working_lane_count(joins->run->team);
    threads_run_together(count < lanes ? (int)count : lanes, work, &round);
    for (int64_t number = round.added; number < round.taken; number++)
        errand_free(&round, &round.errands[number % MOST_AHEAD]);
    outputs_free(joins->step, round.carries);
    return round.error;
}
