// For test programs: stop, naming the line, unless something holds.
#pragma once
#include "gpk.h"
#include <err.h>
#include <string.h>

#define EXPECT(condition) ((condition) ? (void)0 : errx(1, "%s:%d: expected %s", __FILE__, __LINE__, #condition))

#define MUST(call) must(call, __FILE__, __LINE__)
static inline void must(gpk_error *error, const char *file, int line) {
    if (error) errx(1, "%s:%d: %s", file, line, gpk_error_message(error));
}

static inline void expect_error(gpk_error *error, gpk_status status, const char *words) {
    if (gpk_error_status(error) != status || !strstr(gpk_error_message(error), words))
        errx(1, "expected \"%s\", but got \"%s\"", words, gpk_error_message(error));
    gpk_error_free(error);
}
