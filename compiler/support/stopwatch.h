// Times the compiler's stages for `--time-passes`.
#pragma once
#include <stdbool.h>

typedef struct {
    bool is_on;
    double last; // in milliseconds
} Stopwatch;

Stopwatch stopwatch_start(bool is_on);
// If it is on, writes the time since the last lap to `stderr`.
void stopwatch_lap(Stopwatch *stopwatch, const char *stage);
