// From the words of a command line to arrays on the device.
#pragma once
#include "runner/options.h"

// Sets `arguments[i]` for each parameter, or leaves it NULL where the default applies. `name=ARG` goes to the
// parameter of that name, and the other words fill the remaining parameters in order.
Status arguments_load(const gpk_entry *entry, Words words, uint64_t seed, gpk_device *device, gpk_array **arguments);
