// Gathers the profile of one call.
#pragma once
#include "core/function.h"

// NULL if memory ran out.
gpk_profile *profile_new(const gpk_function *function);
// Launches, waits, and adds the time and the counts to the kernel's row.
gpk_error *profile_launch(gpk_profile *profile, gpk_device *device, Launch launch);
