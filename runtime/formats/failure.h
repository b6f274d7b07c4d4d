// Why an input could not be read. Formats say what is wrong, and the runner says with which argument.
#pragma once
#include <stdbool.h>

typedef struct {
    bool out_of_memory; // rather than an unusable input
    char message[1024];
} Failure;

// Returns false, so that a reader can end with `return failure_set(…)`.
bool failure_set(Failure *failure, const char *format, ...) __attribute__((format(printf, 2, 3)));
