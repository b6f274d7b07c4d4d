// NVIDIA's driver, opened at run time.
#pragma once
#include "core/error.h"
#include "devices/cuda/api.h"
#include <stdint.h>

#define DECLARE_FUNCTION(ours, theirs, suffix, parameters) CudaResult(*ours) parameters;
typedef struct {
    DRIVER_FUNCTIONS(DECLARE_FUNCTION)
} Driver;
#undef DECLARE_FUNCTION

// Loads and starts the driver, which takes a noticeable time only once. It stays loaded, so there is nothing to close.
gpk_error *driver_open(Driver *driver);
// NULL for success. `action` is one of our names for the driver's functions.
gpk_error *driver_check(const Driver *driver, CudaResult result, const char *action);

// The driver takes small numbers in lists of pointers.
static inline void *driver_number(uintptr_t number) { return (void *)number; }

// Calls a function of the driver, and gives its error.
#define DRIVER_CALL(driver, function, ...) driver_check(driver, (driver)->function(__VA_ARGS__), #function)
