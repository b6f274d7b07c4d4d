// Gathers the profile of one call.
#pragma once
#include "core/function.h"

// NULL if memory ran out.
gpk_profile *profile_new(const gpk_function *function);
// Launches, waits, and adds the time and the counts to the kernel's row.
gpk_error *profile_launch(gpk_profile *profile, gpk_device *device, Launch launch);

// One to which the profiles of any calls into a module can be added.
gpk_profile *profile_new_total(gpk_module *module, bool counts);
void profile_add(gpk_profile *total, const gpk_profile *more);
