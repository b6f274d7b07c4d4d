// What a call checks of its caller, on one device or on a team.
#pragma once
#include "core/error.h"

// `options` starts zeroed, and `from` may be NULL.
gpk_error *call_read_options(const gpk_call_options *from, gpk_call_options *options);
gpk_error *call_check_counts(const gpk_entry *entry, int argument_count, int result_count);
gpk_error *call_lacks_argument(const gpk_entry *entry, const gpk_value_info *parameter)
    __attribute__((returns_nonnull));
// The type and the rank are valid ones.
gpk_error *call_check_type(const gpk_entry *entry, const gpk_value_info *parameter, gpk_type type, int rank);
