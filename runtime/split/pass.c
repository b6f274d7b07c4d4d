// Only its windows tell beforehand how much memory a piece needs. So those get half of a lane's share, and pieces are
// halved from where one does not fit. None of this depends on timing, so neither do the cuts nor the rounding.
#include "split/pass.h"
#include "split/invocation.h"
#include "split/ranks.h"
#include "split/residents.h"
#include "split/round.h"
#include <inttypes.h>
#include <stdlib.h>

enum {
    LEAST_SHARE_BYTES = 256 << 10, // with less, a lane would gain nothing from the others
    GPU_PIECE_BYTES = 64 << 20,    // enough to hide a piece's fixed costs
    HOST_PIECE_BYTES = 2 << 20,    // little enough to stay in the cache from reading to computing
    HALO_RATIO = 16,               // but a piece may be this much larger than one of a single row
    PIECES_EACH = 4,               // for each of several devices, so that they finish together
};

typedef struct {
    Run *run;
    const StepDescriptor *step;
    Caution *caution;
    int64_t size;
    Progress progress;
    Window *windows; // room for the step's, for each rank
} Pass;

static int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }

static gpk_error *reach(const Pass *pass, int64_t first, int64_t count, Window *windows) {
    return invocation_reach(pass->run, pass->run->team->members->lanes, pass->step, first, count, windows);
}

// ---- The size of a piece ----

// A row counts for at least a byte, so that pieces which read nothing stay small too.
static gpk_error *measure(const Pass *pass, int64_t rows, uint64_t *bytes) {
    TRY(reach(pass, pass->progress.next, rows, pass->windows));
    *bytes = 0;
    for (int i = 0; i < pass->step->window_count; i++) *bytes = bytes_sum(*bytes, window_bytes(&pass->windows[i]));
    if (*bytes < (uint64_t)rows) *bytes = rows;
    return NULL;
}

// For the windows of a piece, given those of one row.
static uint64_t budget(const gpk_team *team, uint64_t one_row) {
    uint64_t share = UINT64_MAX, enough = HOST_PIECE_BYTES;
    for (const Member *member = team->members; member < team->members + team->member_count; member++) {
        if (member_share_bytes(member) < share) share = member_share_bytes(member);
        if (gpk_device_describe(member->lanes->device)->is_gpu) enough = GPU_PIECE_BYTES;
    }
    if (one_row >= share / HALO_RATIO) return share / 2 + one_row / 4;
    enough += HALO_RATIO * one_row;
    return enough < share / 2 ? enough : share / 2;
}

// So that a piece of an array in memory starts where a device can use it as it lies.
static int64_t aligned(int64_t rows) { return rows < 8 * GPK_ALIGNMENT ? rows : rows - rows % GPK_ALIGNMENT; }

static gpk_error *choose_piece_rows(Pass *pass) {
    const gpk_team *team = pass->run->team;
    int64_t left = pass->progress.end - pass->progress.next, fits = 1;
    int64_t pieces = team->member_count * team->ranks.count > 1 ? PIECES_EACH * team->member_count : 1;
    int64_t most = least(1 + (left - 1) / pieces, pass->caution->most_rows ? pass->caution->most_rows : left);
    uint64_t bytes;
    TRY(measure(pass, 1, &bytes));
    uint64_t allowed = budget(team, bytes);
    for (int64_t high = most, rows = most; fits < high; rows = high - (high - fits) / 2) {
        TRY(measure(pass, rows, &bytes));
        if (bytes <= allowed)
            fits = rows;
        else
            high = rows - 1;
    }
    pass->progress.piece_rows = fits < most ? aligned(fits) : fits;
    return NULL;
}

// ---- Memory ----

static gpk_error *prepare_members(Pass *pass) {
    gpk_team *team = pass->run->team;
    Progress *progress = &pass->progress;
    TRY(reach(pass, progress->first, progress->end - progress->first, pass->windows));
    for (Member *member = team->members; member < team->members + team->member_count; member++) {
        TRY(residents_settle(member, pass->run, pass->step, pass->windows, pass->caution->is_tight, &progress->lack));
        int lanes = pass->caution->is_tight ? 1 : member->most_lanes;
        while (lanes > 1 && (member->cap - member->resident_bytes) / lanes < LEAST_SHARE_BYTES) lanes--;
        TRY(member_share(member, lanes));
    }
    return NULL;
}

// Whether there is a way left to use less.
static bool economize(Pass *pass) {
    int64_t rows = least(pass->progress.piece_rows, pass->progress.end - pass->progress.next);
    if (rows > 1 && !pass->progress.lacks_to_join) {
        pass->caution->most_rows = aligned(rows - rows / 2);
        return true;
    }
    if (pass->caution->is_tight) return false;
    *pass->caution = (Caution){.is_tight = true};
    return true;
}

static gpk_error *run_rows(Pass *pass, Joins *joins) {
    Progress *progress = &pass->progress;
    for (;;) {
        *progress = (Progress){progress->first, progress->end, progress->next};
        gpk_error *error = prepare_members(pass);
        if (!error) error = choose_piece_rows(pass);
        if (!error) error = round_run(joins, progress);
        run_note_peak(pass->run);
        if (!progress->lack.member || !economize(pass)) return error;
        gpk_error_free(error);
    }
}

// ---- The pass ----

static gpk_error *fetch_inputs(const Pass *pass) {
    Run *run = pass->run;
    int count = ranks_with_rows(run, pass->size), stride = pass->step->window_count;
    if (run->team->ranks.count == 1) return NULL;
    TRY(ranks_fetch_cells(run, pass->step->inputs, count));
    TRY(ranks_fetch_cells(run, pass->step->combine_inputs, count));
    for (int rank = 0; rank < count; rank++) {
        int64_t first = ranks_bound(run, pass->size, rank), end = ranks_bound(run, pass->size, rank + 1);
        TRY(reach(pass, first, end - first, &pass->windows[(ptrdiff_t)rank * stride]));
    }
    for (int i = 0; i < stride; i++) TRY(ranks_fetch(run, &pass->windows[i], count, stride));
    return NULL;
}

static gpk_error *run_and_join(Pass *pass) {
    Run *run = pass->run;
    TRY(fetch_inputs(pass));
    Joins joins;
    gpk_error *error = joins_open(&joins, run, pass->step, pass->size);
    if (!error && run->team->ranks.rank < ranks_with_rows(run, pass->size)) error = run_rows(pass, &joins);
    for (int i = 0; i < pass->step->window_count; i++) run->cells[pass->step->windows[i].cell]->passes++;
    if (!error && pass->step->combine) error = member_share(run->team->members, 1);
    if (!error) error = joins_finish(&joins, &pass->progress.lack);
    run_note_peak(run);
    joins_free(&joins);
    return run_explain_lack(run, error, pass->progress.lack, pass->step->obstacle);
}

gpk_error *pass_run(Run *run, const StepDescriptor *step, Caution *caution) {
    const gpk_ranks *ranks = &run->team->ranks;
    int64_t size = (int64_t)run->cells[step->size]->scalar;
    if (size > ABI_MAX_SIZE)
        return error_new(GPK_ERROR_MEMORY, "out of memory: an array is too large, at %" PRId64 " rows", size);
    if (size < 0) size = 0;
    int64_t first = ranks_bound(run, size, ranks->rank), end = ranks_bound(run, size, ranks->rank + 1);
    Pass pass = {run,
                 step,
                 caution,
                 size,
                 {first, end, first},
                 calloc((size_t)ranks->count * step->window_count + 1, sizeof(Window))};
    gpk_error *error = pass.windows ? run_and_join(&pass) : error_no_host_memory();
    free(pass.windows);
    if (run->profile) run->profile->passes++;
    return error;
}
