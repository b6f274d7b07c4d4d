// The threads that share out a job's pieces. The caller is one of them, and the others start with the first job that
// has work for them. A piece goes to whichever thread is free, so the caller never waits for one that is only waking.
#pragma once
#include "core/error.h"
#include <stdint.h>

typedef struct Crew Crew;

// Runs the pieces from `first` up to `end`. No two calls that overlap have the same `worker`, which is below both the
// size of the crew and the number of pieces.
typedef void Task(const void *context, int64_t first, int64_t end, int64_t worker);

// As many threads as GPK_THREADS says, or else as the processors that this process may use.
gpk_error *crew_create(Crew **crew);
void crew_destroy(Crew *crew);
int crew_size(const Crew *crew);

// Returns when all pieces are done. One job runs at a time.
void crew_run(Crew *crew, Task *task, const void *context, int64_t pieces);
// Sends a signal to every thread but the caller of `crew_run`. It is safe in a handler.
void crew_signal(const Crew *crew, int signal);
