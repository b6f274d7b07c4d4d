#include "devices/gpu/driver.h"
#include <dlfcn.h>
#include <string.h>

gpk_error *driver_bind(Driver *driver, const DriverLibrary *library, void *handle) {
    *driver = (Driver){library};
    for (size_t i = 0; i < library->symbol_count; i++) {
        const Symbol *symbol = &library->symbols[i];
        void *function = dlsym(handle, symbol->symbol);
        if (!function && !library->substitute(handle, symbol, &function))
            return error_new(GPK_ERROR_DEVICE, "%s is too old: it lacks %s", library->title, symbol->symbol);
        memcpy((char *)driver + symbol->offset, &function, sizeof function);
    }
    return NULL;
}

static const char *their_name(const DriverLibrary *library, const char *ours) {
    for (size_t i = 0; i < library->symbol_count; i++)
        if (strcmp(library->symbols[i].ours, ours) == 0) return library->symbols[i].theirs;
    return ours;
}

// HIP gives its results NVIDIA's numbers, and so has no other use for those that only NVIDIA has.
static gpk_status status_of(DriverResult result) {
#define LIST(ours, ...) ours,
    static const DriverResult losses[] = {SHARED_LOSSES(LIST) CUDA_LOSSES(LIST)};
#undef LIST
    for (size_t i = 0; i < sizeof losses / sizeof *losses; i++)
        if (result == losses[i]) return GPK_ERROR_DEVICE_LOST;
    return result == DRIVER_OUT_OF_MEMORY ? GPK_ERROR_MEMORY : GPK_ERROR_DEVICE;
}

gpk_error *driver_check(const Driver *driver, DriverResult result, const char *action) {
    if (result == 0) return NULL;
    const DriverLibrary *library = driver->library;
    const char *name = NULL, *text = NULL;
    library->explain(driver, result, &name, &text);
    gpk_status status = status_of(result);
    return error_new(status, "%s: %s (%s gave %u, %s)%s", library->name, text ? text : "unknown error",
                     their_name(library, action), result, name ? name : "which has no name",
                     status == GPK_ERROR_DEVICE_LOST ? ": " DRIVER_LOSS : "");
}
