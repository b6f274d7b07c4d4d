// Making one value of what the pieces of a pass give, as plan.h says. Pieces are added in their order, on the caller's
// thread, so the outcome does not depend on which lane ran which.
#pragma once
#include "split/run.h"

// The texts of `print`, each ended by a NUL.
typedef struct {
    char *text;
    size_t size, room;
    bool is_incomplete; // for lack of memory
} Transcript;

// A `print` of gpk_call_options.
void transcript_add(void *transcript, const char *text);

typedef struct {
    int64_t first, count;
    Store **outputs; // by the step's; NULL for JOIN_ROWS, which are written in place
    Transcript transcript;
} Piece;

enum { MOST_LEVELS = 64 };

typedef struct {
    Run *run;
    const StepDescriptor *step;
    int64_t size;   // of the pass, over all ranks
    Store **joined; // by output. A carry is the one after the pieces so far
    pthread_mutex_t creating;
    // Partial results are combined in pairs, so that rounding grows with the logarithm of the number of pieces. Level k
    // has the outputs of 2^k pieces, or is NULL. Higher levels came earlier.
    Store **levels[MOST_LEVELS];
    Transcript transcript; // of a rank that does not print
} Joins;

// The caller frees them, after a failure too. Opening waits for the carries of the rank before.
gpk_error *joins_open(Joins *joins, Run *run, const StepDescriptor *step, int64_t size);
void joins_free(Joins *joins);

// Where a piece's array for a JOIN_ROWS output belongs. This is for any thread.
gpk_error *joins_place(Joins *joins, int output, const Piece *piece, const gpk_array *array, Window *place);
// If the first lane lacks memory for this, nothing has changed.
gpk_error *joins_add(Joins *joins, const Piece *piece, Lack *lack);
// Passes on what a piece has printed.
gpk_error *joins_print(Joins *joins, const Transcript *transcript);
// Joins what the ranks have, and sets the cells of the outputs.
gpk_error *joins_finish(Joins *joins, Lack *lack);

// Room for a store for each output of a step, or NULL; and its end, which takes NULL.
Store **outputs_new(const StepDescriptor *step);
void outputs_free(const StepDescriptor *step, Store **outputs);
