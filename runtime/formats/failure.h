// Why a file could not be read or written, and what is doubtful about one that could. Formats say what is wrong, and
// the runner says with which argument or output.
#pragma once
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    bool out_of_memory; // rather than an unusable file
    char message[1024];
    char warnings[2048]; // each ends with a NUL, and an empty one ends the list
} Failure;

// These three return false, so that a reader can end with `return failure_set(…)`.
bool failure_set(Failure *failure, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool failure_append(Failure *failure, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool failure_out_of_memory(Failure *failure, size_t bytes);

void failure_warn(Failure *failure, const char *format, ...) __attribute__((format(printf, 2, 3)));
