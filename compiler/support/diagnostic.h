// The two ways in which a compilation fails: a mistake of the user's, and a bug of the compiler's.
#pragma once
#include "support/source.h"
#include <stdio.h>

typedef struct {
    Arena *arena;
    FILE *stream;
    int error_count;
} Diagnostics;

// Writes `FILE:LINE:COL: error: message`, and then the context of the position.
void diagnostic_error(Diagnostics *diagnostics, const Position *position, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void diagnostic_verror(Diagnostics *diagnostics, const Position *position, const char *format, va_list arguments)
    __attribute__((format(printf, 3, 0)));

// An error after which nothing can go on, since the program is past a limit of the passes. Exits with the status 1.
_Noreturn void diagnostic_fatal(const Position *position, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// Adds to the last error.
void diagnostic_remark(Diagnostics *diagnostics, Remark remark);

// Whether so many errors are enough for one run. If so, it says that it stops.
enum { DIAGNOSTIC_ERROR_LIMIT = 25 };
bool diagnostic_stop_after(Diagnostics *diagnostics, int errors);

// What follows the first line of an error: the user's source line with a caret, a note for each call around it, and the
// position's remarks.
char *diagnostic_context(Arena *arena, const Position *position);

// Aborts. `position` may be NULL.
_Noreturn void compiler_bug(const Position *position, const char *format, ...) __attribute__((format(printf, 2, 3)));
