// Turns a site and its values into the text of a `print` or an error.
#pragma once
#include "core/function.h"

// The site's own error, with long arrays shortened.
gpk_error *message_failure(const gpk_function *function, uint64_t site, const Slot *values);
// Trades a bare error for the same one at a site.
gpk_error *message_place(const gpk_function *function, uint64_t site, gpk_error *error);
// Both pass their text to the caller's `print`.
gpk_error *message_print(const gpk_function *function, uint64_t site, const Slot *values,
                         const gpk_call_options *options);
gpk_error *message_print_log(const gpk_function *function, const Log *log, const gpk_call_options *options);
