// The `cuda` kind: NVIDIA's driver, cards and contexts.
#include "devices/cuda/cuda.h"
#include <dlfcn.h>
#include <stdio.h>

// ---- The driver ----

#define SHARED_SYMBOL(ours, cuda, suffix, hip, parameters) DRIVER_SYMBOL(ours, cuda, suffix, parameters)
static const Symbol symbols[] = {CUDA_FUNCTIONS(DRIVER_SYMBOL) SHARED_FUNCTIONS(SHARED_SYMBOL)};

// A suffix marks a change of parameters, so an older symbol must never stand in for a newer one. The timer is the
// exception: its parameters did not change, and drivers before CUDA 12.8 have only the first version.
static bool substitute(void *library, const Symbol *symbol, void **function) {
    if (symbol->offset == offsetof(Driver, event_elapsed)) *function = dlsym(library, symbol->theirs);
    return *function || symbol->offset == offsetof(Driver, encode_tensor_map); // from CUDA 12, for Hopper alone
}

static void explain(const Driver *driver, DriverResult result, const char **name, const char **text) {
    driver->error_name(result, name);
    driver->error_text(result, text);
}

static gpk_error *open_driver(Driver *driver) {
    static const DriverLibrary library = {
        "cuda", "NVIDIA's driver", symbols, sizeof symbols / sizeof *symbols, substitute, explain};
    void *handle = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!handle) return error_new(GPK_ERROR_DEVICE, "cuda needs NVIDIA's driver, which did not load: %s", dlerror());
    TRY(driver_bind(driver, &library, handle));
    return DRIVER_CALL(driver, init, 0);
}

// ---- A card ----

enum { OLDEST_CAPABILITY = 75 };

static gpk_error *attach(Card *card, int index) {
    CudaCard *cuda = (CudaCard *)card;
    Device *base = &card->base;
    int major = 0, minor = 0;
    TRY(CARD_CALL(card, device_attribute, &base->processors, CUDA_PROCESSORS, card->handle));
    TRY(CARD_CALL(card, device_attribute, &card->most_blocks, CUDA_MOST_BLOCKS, card->handle));
    TRY(CARD_CALL(card, device_attribute, &base->shared_limit, CUDA_SHARED_LIMIT, card->handle));
    TRY(CARD_CALL(card, device_attribute, &major, CUDA_CAPABILITY_MAJOR, card->handle));
    TRY(CARD_CALL(card, device_attribute, &minor, CUDA_CAPABILITY_MINOR, card->handle));
    TRY(CARD_CALL(card, version, &cuda->driver_version));
    card->most_threads = INT64_MAX;
    cuda->capability = 10 * major + minor;
    if (cuda->capability < OLDEST_CAPABILITY)
        return error_new(GPK_ERROR_DEVICE, "cuda:%d (%s) is sm_%d, and gpk needs sm_%d or later: use the device cpu",
                         index, base->description, cuda->capability, OLDEST_CAPABILITY);
    snprintf(base->target, sizeof base->target, "%s", cuda_best_target(base));
    return CARD_CALL(card, context_retain, &cuda->context, card->handle);
}

static void detach(Card *card) {
    if (((CudaCard *)card)->context) card->driver.context_release(card->handle);
}

static gpk_error *push(Card *card) { return CARD_CALL(card, context_push, ((CudaCard *)card)->context); }

static void pop(Card *card) {
    CudaContext context;
    card->driver.context_pop(&context);
}

static const Vendor nvidia = {
    .card_bytes = sizeof(CudaCard),
    .open_driver = open_driver,
    .attach = attach,
    .detach = detach,
    .push = push,
    .pop = pop,
    .load = cuda_load,
    .launch_end = CUDA_LAUNCH_END,
    .graphs_by_default = true,
    .frees_queued_graphs = true,
};

static gpk_error *cuda_count(int *count) { return card_count(&nvidia, count); }
static gpk_error *cuda_open(int index, Device **device) { return card_open(&nvidia, index, device); }

const DeviceKind cuda_device = {
    .name = "cuda",
    .count = cuda_count,
    .open = cuda_open,
    .rate_target = cuda_rate_target,
    .map_matrix = cuda_map_matrix,
    CARD_OPERATIONS,
};
