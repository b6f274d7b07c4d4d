#include "devices/cuda/driver.h"
#include <dlfcn.h>
#include <string.h>

typedef struct {
    const char *ours, *theirs, *symbol;
    size_t offset;
} Symbol;

#define DESCRIBE_FUNCTION(ours, theirs, suffix, parameters) {#ours, #theirs, #theirs #suffix, offsetof(Driver, ours)},
static const Symbol symbols[] = {DRIVER_FUNCTIONS(DESCRIBE_FUNCTION)};
enum { SYMBOL_COUNT = sizeof symbols / sizeof *symbols };

// A suffix marks a change of parameters, so an older symbol must never stand in for a newer one. The timer is the
// exception: its parameters did not change, and drivers before CUDA 12.8 have only the first version.
static void *find_symbol(void *library, const Symbol *symbol) {
    void *found = dlsym(library, symbol->symbol);
    return !found && symbol->offset == offsetof(Driver, event_elapsed) ? dlsym(library, symbol->theirs) : found;
}

gpk_error *driver_open(Driver *driver) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library) return error_new(GPK_ERROR_DEVICE, "cuda needs NVIDIA's driver, which did not load: %s", dlerror());
    for (int i = 0; i < SYMBOL_COUNT; i++) {
        void *function = find_symbol(library, &symbols[i]);
        bool is_optional = symbols[i].offset == offsetof(Driver, encode_tensor_map); // from CUDA 12, for Hopper alone
        if (!function && !is_optional)
            return error_new(GPK_ERROR_DEVICE, "NVIDIA's driver is too old: it lacks %s", symbols[i].symbol);
        memcpy((char *)driver + symbols[i].offset, &function, sizeof function);
    }
    return DRIVER_CALL(driver, init, 0);
}

static const char *their_name(const char *ours) {
    for (int i = 0; i < SYMBOL_COUNT; i++)
        if (strcmp(symbols[i].ours, ours) == 0) return symbols[i].theirs;
    return ours;
}

gpk_error *driver_check(const Driver *driver, CudaResult result, const char *action) {
    if (result == 0) return NULL;
    const char *name = NULL, *text = NULL;
    driver->error_name(result, &name);
    driver->error_text(result, &text);
    return error_new(result == DRIVER_OUT_OF_MEMORY ? GPK_ERROR_MEMORY : GPK_ERROR_DEVICE, "cuda: %s (%s gave %u, %s)",
                     text ? text : "unknown error", their_name(action), result, name ? name : "which has no name");
}
