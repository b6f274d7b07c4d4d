#include "support/stopwatch.h"

#include <stdio.h>
#include <time.h>

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

Stopwatch stopwatch_start(bool is_on) { return (Stopwatch){is_on, now()}; }

void stopwatch_lap(Stopwatch *stopwatch, const char *stage) {
    if (!stopwatch->is_on) return;
    fprintf(stderr, "%9.2f ms  %s\n", now() - stopwatch->last, stage);
    stopwatch->last = now();
}
