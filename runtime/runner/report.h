// Messages and exit statuses. A function of the runner that returns a Status other than success has said why.
#pragma once
#include "gpk.h"
#include <jansson.h>
#include <stdio.h>

typedef enum {
    STATUS_SUCCESS = 0,
    STATUS_PROGRAM = 1, // an error of the program, at compile time or run time, or a lack of memory
    STATUS_USAGE = 2,   // a wrong command line, or an unusable input, output or device
} Status;

// Returns at once from a function that has nothing to free.
#define TRY(call)                                                                                                      \
    do {                                                                                                               \
        Status tried = (call);                                                                                         \
        if (tried != STATUS_SUCCESS) return tried;                                                                     \
    } while (0)

// Writes "gpk: error: …" to standard error, and returns `status`.
Status report(Status status, const char *format, ...) __attribute__((format(printf, 2, 3)));
// Writes "gpk: warning: SUBJECT: …" for each of a list of texts, which ends with an empty one.
void report_warnings(const char *subject, const char *warnings);
// Writes and frees what a function of libgpk returned. NULL is success.
Status report_error(gpk_error *error);

// For a callback of libgpk to return, on any thread. Control characters are written as escapes.
gpk_error *error_format(gpk_status status, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Zeroed room for a little bookkeeping, without which the process ends. Arrays get their memory elsewhere.
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
char *text_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

// Writes control characters as escapes, so that a name or a title stays on its line and cannot drive a terminal.
void print_escaped(FILE *stream, const char *text);
// Writes a document to standard output, and frees it. NULL is jansson's way of running out of memory.
Status print_json(json_t *document);
