// From the words of a command line to arrays on the device.
#pragma once
#include "formats/format.h"
#include "runner/options.h"

// Sets `arguments[i]` for each parameter, or leaves it NULL where the default applies. `name=ARG` goes to the
// parameter of that name, an archive alone to the parameters that its arrays are named after, and the other words fill
// the remaining parameters in order.
Status arguments_load(const gpk_entry *entry, Words words, uint64_t seed, Conventions *conventions, gpk_device *device,
                      gpk_array **arguments);
