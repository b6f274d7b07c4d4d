// One line that says what the runner is doing, once that has taken half a second. It appears only if standard error is
// a terminal, and leaves no trace.
#pragma once
#include <stdint.h>

// "running", "main". Ends the step before.
void progress_begin(const char *verb, const char *subject);
// For a step that knows how far it has come.
void progress_advance(int64_t done, int64_t total);
// Must come before any other output. Does nothing if no step has begun.
void progress_end(void);
// Writes a line to standard error in the middle of a step.
void progress_print(const char *line);
