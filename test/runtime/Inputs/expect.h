// For test programs: stop, naming the line, unless something holds.
#pragma once
#include "gpk.h"
#include <err.h>

#define EXPECT(condition) ((condition) ? (void)0 : errx(1, "%s:%d: expected %s", __FILE__, __LINE__, #condition))

#define MUST(call) must(call, __FILE__, __LINE__)
static inline void must(gpk_error *error, const char *file, int line) {
    if (error) errx(1, "%s:%d: %s", file, line, gpk_error_message(error));
}
