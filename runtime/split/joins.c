#include "split/joins.h"
#include "split/invocation.h"
#include "split/ranks.h"
#include <stdlib.h>
#include <string.h>

// Has `i` go through the step's outputs of one kind.
#define EACH_OUTPUT(i, joins, kind)                                                                                    \
    for (int i = 0; (i) < (joins)->step->output_count; (i)++)                                                          \
        if ((joins)->step->outputs[i].join == (kind))

Store **outputs_new(const StepDescriptor *step) { return calloc(step->output_count + 1, sizeof(Store *)); }

void outputs_free(const StepDescriptor *step, Store **outputs) {
    for (int i = 0; outputs && i < step->output_count; i++) store_release(outputs[i]);
    free(outputs);
}

static int own_rank(const Joins *joins) { return joins->run->team->ranks.rank; }
static int rank_count(const Joins *joins) { return joins->run->team->ranks.count; }
static int ranks_at_work(const Joins *joins) { return ranks_with_rows(joins->run, joins->size); }

gpk_error *joins_open(Joins *joins, Run *run, const StepDescriptor *step, int64_t size) {
    *joins = (Joins){run, step, size, outputs_new(step), PTHREAD_MUTEX_INITIALIZER};
    if (!joins->joined) return error_no_host_memory();
    int rank = own_rank(joins);
    EACH_OUTPUT (i, joins, JOIN_CARRY) {
        joins->joined[i] = store_retain(run->cells[step->outputs[i].cell]);
        if (rank > 0 && rank < ranks_at_work(joins)) TRY(ranks_receive_store(run, rank - 1, &joins->joined[i]));
    }
    return NULL;
}

void joins_free(Joins *joins) {
    outputs_free(joins->step, joins->joined);
    for (int level = 0; level < MOST_LEVELS; level++) outputs_free(joins->step, joins->levels[level]);
    free(joins->transcript.text);
}

// ---- Prints ----

void transcript_add(void *context, const char *text) {
    Transcript *transcript = context;
    size_t size = strlen(text) + 1;
    if (size > transcript->room - transcript->size) {
        char *longer = realloc(transcript->text, 2 * transcript->size + size);
        transcript->is_incomplete |= !longer;
        if (!longer) return;
        transcript->text = longer;
        transcript->room = 2 * transcript->size + size;
    }
    memcpy(transcript->text + transcript->size, text, size);
    transcript->size += size;
}

gpk_error *joins_print(Joins *joins, const Transcript *transcript) {
    for (size_t at = 0; at < transcript->size; at += strlen(transcript->text + at) + 1)
        if (own_rank(joins) == 0)
            run_print(joins->run, transcript->text + at);
        else
            transcript_add(&joins->transcript, transcript->text + at);
    return transcript->is_incomplete || joins->transcript.is_incomplete ? error_no_host_memory() : NULL;
}

static gpk_error *print_for_rank(Joins *joins, int rank) {
    Transcript theirs = {0};
    TRY(ranks_receive(joins->run, rank, &theirs.size, sizeof theirs.size));
    if (!(theirs.text = calloc(theirs.size + 1, 1))) return error_no_host_memory();
    gpk_error *error = ranks_receive(joins->run, rank, theirs.text, theirs.size);
    if (!error) error = joins_print(joins, &theirs);
    free(theirs.text);
    return error;
}

static gpk_error *finish_prints(Joins *joins) {
    const Transcript *own = &joins->transcript;
    for (int rank = 1; own_rank(joins) == 0 && rank < rank_count(joins); rank++) TRY(print_for_rank(joins, rank));
    if (own_rank(joins) == 0) return NULL;
    TRY(ranks_send(joins->run, 0, &own->size, sizeof own->size));
    return ranks_send(joins->run, 0, own->text, own->size);
}

// ---- Rows side by side ----

static gpk_error *create_joined(Joins *joins, int output, const int64_t *piece_shape, int64_t rows, Store **store) {
    const OutputDescriptor *place = &joins->step->outputs[output];
    const gpk_entry *part = &module_entry(joins->run->entry->module, joins->step->part)->public;
    const gpk_value_info *result = gpk_entry_result(part, output);
    int64_t shape[GPK_MAX_RANK];
    memcpy(shape, piece_shape, sizeof shape);
    shape[place->axis] = rows;
    return run_create_store(joins->run, place->cell, result->type, result->rank, shape, store);
}

static gpk_error *check_fit(const Joins *joins, const Window *place, const int64_t *shape) {
    int64_t expected[GPK_MAX_RANK];
    window_shape(place, expected);
    if (memcmp(shape, expected, place->store->rank * sizeof *shape) == 0) return NULL;
    return run_fault(joins->run, "has pieces that do not fit together");
}

gpk_error *joins_place(Joins *joins, int output, const Piece *piece, const gpk_array *array, Window *place) {
    Store **store = &joins->joined[output];
    pthread_mutex_lock(&joins->creating);
    gpk_error *error = *store ? NULL : create_joined(joins, output, array->shape, joins->size, store);
    *place = (Window){*store, joins->step->outputs[output].axis, piece->first, piece->count};
    pthread_mutex_unlock(&joins->creating);
    return error ? error : check_fit(joins, place, array->shape);
}

// Under several ranks, this is only the rank's own part.
static gpk_error *append(Joins *joins, int output, Store *more) {
    Store **store = &joins->joined[output];
    int64_t start = *store ? (*store)->shape[0] : 0, rows = more->shape[0];
    TRY(*store                   ? store_grow(*store, start + rows)
        : rank_count(joins) == 1 ? create_joined(joins, output, more->shape, rows, store)
                                 : store_create(&joins->run->allowance, more->type, more->rank, more->shape, store));
    Window place = {*store, 0, start, rows}, all = window_of_all(more);
    TRY(check_fit(joins, &place, more->shape));
    return window_copy(&place, &all);
}

// Rank 0 hears how many rows each rank has, and tells all of them.
static gpk_error *find_bounds(const Joins *joins, int64_t rows, int64_t *bounds) {
    if (own_rank(joins) > 0) TRY(ranks_send(joins->run, 0, &rows, sizeof rows));
    for (int rank = 0; own_rank(joins) == 0 && rank < rank_count(joins); rank++) {
        if (rank > 0) TRY(ranks_receive(joins->run, rank, &rows, sizeof rows));
        bounds[rank + 1] = bounds[rank] + rows;
    }
    return ranks_broadcast(joins->run, bounds, (rank_count(joins) + 1) * sizeof *bounds);
}

// Gives every rank a store of the whole shape, in which its own rows are set.
static gpk_error *widen(Joins *joins, int output, const int64_t *bounds) {
    Store *own = joins->joined[output], **whole = &joins->joined[output];
    int64_t shape[GPK_MAX_RANK] = {0};
    if (own) memcpy(shape, own->shape, sizeof shape);
    if (ranks_at_work(joins) < rank_count(joins)) TRY(ranks_broadcast(joins->run, shape, sizeof shape));
    if (own && joins->step->outputs[output].join == JOIN_ROWS) return NULL;
    gpk_error *error = create_joined(joins, output, shape, bounds[rank_count(joins)], whole);
    if (own && !error)
        error = window_copy(&(Window){*whole, 0, bounds[own_rank(joins)], own->shape[0]},
                            &(Window){own, .length = own->shape[0]});
    store_release(own);
    return error;
}

static gpk_error *spread(Joins *joins, int output) {
    const OutputDescriptor *place = &joins->step->outputs[output];
    const Store *own = joins->joined[output];
    int64_t *bounds = calloc(rank_count(joins) + 1, sizeof *bounds);
    if (!bounds) return error_no_host_memory();
    for (int rank = 0; rank <= rank_count(joins); rank++) bounds[rank] = ranks_bound(joins->run, joins->size, rank);
    gpk_error *error = place->join == JOIN_VARYING ? find_bounds(joins, own ? own->shape[0] : 0, bounds) : NULL;
    if (!error) error = widen(joins, output, bounds);
    if (error) {
        free(bounds);
        return error;
    }
    joins->joined[output]->bounds = bounds;
    joins->joined[output]->axis = place->axis;
    return NULL;
}

// ---- Partial results ----

// `right` gets the combined outputs.
static gpk_error *combine(Joins *joins, Store *const *left, Store **right, Lack *lack) {
    if (!joins->step->combine) return NULL;
    Invocation call = invocation_open(joins->run, joins->run->team->members->lanes, joins->step->combine);
    EACH_OUTPUT (i, joins, JOIN_COMBINE) invocation_add_store(&call, left[i]);
    EACH_OUTPUT (i, joins, JOIN_COMBINE) invocation_add_store(&call, right[i]);
    invocation_add_cells(&call, joins->step->combine_inputs);
    invocation_call(&call, run_print, joins->run);
    int result = 0;
    EACH_OUTPUT (i, joins, JOIN_COMBINE) {
        store_replace(&right[i], NULL);
        invocation_fetch(&call, result++, NO_CELL, &right[i]);
    }
    return invocation_close(&call, lack);
}

static gpk_error *add_partials(Joins *joins, const Piece *piece, Lack *lack) {
    Store **sum = outputs_new(joins->step);
    if (!sum) return error_no_host_memory();
    EACH_OUTPUT (i, joins, JOIN_COMBINE) sum[i] = store_retain(piece->outputs[i]);
    int level = 0;
    for (; joins->levels[level]; level++) {
        gpk_error *error = combine(joins, joins->levels[level], sum, lack);
        if (!error) continue;
        outputs_free(joins->step, sum);
        return error;
    }
    joins->levels[level] = sum;
    while (level-- > 0) {
        outputs_free(joins->step, joins->levels[level]);
        joins->levels[level] = NULL;
    }
    return NULL;
}

static gpk_error *combine_levels(Joins *joins, Lack *lack) {
    bool is_first = true;
    for (int level = 0; level < MOST_LEVELS; level++) {
        if (!joins->levels[level]) continue;
        if (!is_first) TRY(combine(joins, joins->levels[level], joins->joined, lack));
        EACH_OUTPUT (i, joins, JOIN_COMBINE)
            if (is_first) joins->joined[i] = store_retain(joins->levels[level][i]);
        is_first = false;
    }
    return NULL;
}

// Neighbours pair up, and then pairs do, until rank 0 has it all. `theirs` is room for what arrives.
static gpk_error *combine_ranks(Joins *joins, Store **theirs, Lack *lack) {
    int rank = own_rank(joins), count = ranks_at_work(joins);
    for (int distance = 1; rank < count && distance < count; distance *= 2) {
        if (rank & distance) {
            EACH_OUTPUT (i, joins, JOIN_COMBINE) TRY(ranks_send_store(joins->run, rank - distance, joins->joined[i]));
            break;
        }
        if (rank + distance >= count) continue;
        EACH_OUTPUT (i, joins, JOIN_COMBINE) TRY(ranks_receive_store(joins->run, rank + distance, &theirs[i]));
        TRY(combine(joins, joins->joined, theirs, lack));
        EACH_OUTPUT (i, joins, JOIN_COMBINE) store_replace(&joins->joined[i], store_retain(theirs[i]));
    }
    EACH_OUTPUT (i, joins, JOIN_COMBINE) TRY(ranks_broadcast_store(joins->run, 0, &joins->joined[i]));
    return NULL;
}

// ---- All kinds ----

gpk_error *joins_add(Joins *joins, const Piece *piece, Lack *lack) {
    TRY(add_partials(joins, piece, lack));
    EACH_OUTPUT (i, joins, JOIN_VARYING) TRY(append(joins, i, piece->outputs[i]));
    EACH_OUTPUT (i, joins, JOIN_CARRY) store_replace(&joins->joined[i], store_retain(piece->outputs[i]));
    return joins_print(joins, &piece->transcript);
}

static gpk_error *join_ranks(Joins *joins, Lack *lack) {
    int next = own_rank(joins) + 1, last = ranks_at_work(joins) - 1;
    EACH_OUTPUT (i, joins, JOIN_CARRY)
        if (next <= last) TRY(ranks_send_store(joins->run, next, joins->joined[i]));
    TRY(finish_prints(joins));
    EACH_OUTPUT (i, joins, JOIN_CARRY) TRY(ranks_broadcast_store(joins->run, last, &joins->joined[i]));
    EACH_OUTPUT (i, joins, JOIN_ROWS) TRY(spread(joins, i));
    EACH_OUTPUT (i, joins, JOIN_VARYING) TRY(spread(joins, i));
    Store **theirs = outputs_new(joins->step);
    gpk_error *error = theirs ? combine_ranks(joins, theirs, lack) : error_no_host_memory();
    outputs_free(joins->step, theirs);
    return error;
}

gpk_error *joins_finish(Joins *joins, Lack *lack) {
    TRY(combine_levels(joins, lack));
    if (rank_count(joins) > 1) TRY(join_ranks(joins, lack));
    for (int i = 0; i < joins->step->output_count; i++)
        run_set_cell(joins->run, joins->step->outputs[i].cell, store_retain(joins->joined[i]));
    return NULL;
}
