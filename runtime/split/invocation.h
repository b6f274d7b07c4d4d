// One call on one lane, of an entry or a part: open it, add the arguments in order, call, take the results, and close.
// After a failure the other functions do nothing, and closing gives the error.
#pragma once
#include "split/run.h"

typedef struct {
    Run *run;
    Lane *lane;
    gpk_function *function;
    gpk_array **arguments, **results;
    int argument_count;
    uint64_t idle_level; // what the lane's pool had in use before
    gpk_error *error;
} Invocation;

// `entry` is its number in the module.
Invocation invocation_open(Run *run, Lane *lane, int entry);
// `lack` may be NULL.
gpk_error *invocation_close(Invocation *invocation, Lack *lack);

void invocation_add_index(Invocation *invocation, int64_t index);
void invocation_add_window(Invocation *invocation, const Window *window);
// All of a store, which costs nothing if it is resident.
void invocation_add_store(Invocation *invocation, Store *store);
void invocation_add_cells(Invocation *invocation, Cells cells);

// Frees the arguments afterwards. `print` may be NULL.
void invocation_call(Invocation *invocation, void (*print)(void *context, const char *text), void *context);

// Copies a result to a new store: one for a cell, as run_create_store makes them, or with NO_CELL a plain one.
enum { NO_CELL = -1 };
void invocation_fetch(Invocation *invocation, int result, int cell, Store **store);

// The windows of a step, for the piece of `count` rows from `first` if it is a pass.
gpk_error *invocation_reach(Run *run, Lane *lane, const StepDescriptor *step, int64_t first, int64_t count,
                            Window *windows);
