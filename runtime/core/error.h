// Making errors. These never return NULL: if memory runs out, the error says that instead.
#pragma once
#include "gpk.h"

// A bare sentence.
gpk_error *error_new(gpk_status status, const char *format, ...) __attribute__((format(printf, 2, 3), returns_nonnull));
// A message that begins with its position in the source, as "FILE:LINE:COLUMN: error: ".
gpk_error *error_with_position(gpk_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3), returns_nonnull));
gpk_error *error_no_host_memory(void) __attribute__((returns_nonnull));

// Of two errors, either of which may be NULL, keeps the earlier.
gpk_error *error_first(gpk_error *earlier, gpk_error *later);

// Passes an error on to the caller.
#define TRY(expression)                                                                                                \
    do {                                                                                                               \
        gpk_error *tried = (expression);                                                                               \
        if (tried) return tried;                                                                                       \
    } while (0)
