// A vendor's library, opened at run time.
#pragma once
#include "core/error.h"
#include "devices/gpu/api.h"
#include <stdint.h>

typedef struct Driver Driver;

typedef struct {
    const char *ours, *theirs, *symbol;
    size_t offset; // in a Driver
} Symbol;

// Makes a Symbol of a row of CUDA_FUNCTIONS or HIP_FUNCTIONS.
#define DRIVER_SYMBOL(ours, theirs, suffix, ...) {#ours, #theirs, #theirs #suffix, offsetof(Driver, ours)},

typedef struct {
    const char *name;  // of the kind of device
    const char *title; // for messages
    const Symbol *symbols;
    size_t symbol_count;
    // What to call when the library lacks a symbol: another function, or NULL. It gives false if nothing will do.
    bool (*substitute)(void *library, const Symbol *symbol, void **function);
    // Sets what it knows of a result.
    void (*explain)(const Driver *driver, DriverResult result, const char **name, const char **text);
} DriverLibrary;

#define DECLARE_FUNCTION(ours, theirs, suffix, result, parameters) result(*ours) parameters;
#define DECLARE_SHARED_FUNCTION(ours, cuda, suffix, hip, parameters) DriverResult(*ours) parameters;
// The other vendor's functions are NULL.
struct Driver {
    const DriverLibrary *library;
    SHARED_FUNCTIONS(DECLARE_SHARED_FUNCTION)
    CUDA_FUNCTIONS(DECLARE_FUNCTION)
    HIP_FUNCTIONS(DECLARE_FUNCTION)
};
#undef DECLARE_FUNCTION
#undef DECLARE_SHARED_FUNCTION

// Finds the functions in what dlopen gave. The library stays loaded, so there is nothing to close.
gpk_error *driver_bind(Driver *driver, const DriverLibrary *library, void *handle);

#define DRIVER_LOSS "the device is lost with its arrays, and only a new process can use it again"

// NULL for success. `action` is one of our names for the driver's functions.
gpk_error *driver_check(const Driver *driver, DriverResult result, const char *action);

// The driver takes small numbers in lists of pointers.
static inline void *driver_number(uintptr_t number) { return (void *)number; }

// Calls a function of the driver, and gives its error.
#define DRIVER_CALL(driver, function, ...) driver_check(driver, (driver)->function(__VA_ARGS__), #function)
