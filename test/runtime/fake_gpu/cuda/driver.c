// What makes the stand-in NVIDIA's: its statuses, attributes and primary contexts.
#include "cuda/front.h"
#include <string.h>

static const Status statuses[] = {
    {2, "CUDA_ERROR_OUT_OF_MEMORY", "out of memory"},
    {100, "CUDA_ERROR_NO_DEVICE", "no card is present"},
    {218, "CUDA_ERROR_INVALID_PTX", "the PTX did not compile"},
    {222, "CUDA_ERROR_UNSUPPORTED_PTX_VERSION", "the PTX is too new"},
    {500, "CUDA_ERROR_NOT_FOUND", "no such symbol"},
    {901, "CUDA_ERROR_STREAM_CAPTURE_INVALIDATED", "the capture was spoilt"},
    {999, "CUDA_ERROR_UNKNOWN", "a planted failure"},
    {0},
};

DriverResult cuGetErrorName(DriverResult result, const char **name) {
    describe_status(statuses, result, name, &(const char *){0});
    return *name ? 0 : 1;
}

DriverResult cuGetErrorString(DriverResult result, const char **text) {
    describe_status(statuses, result, &(const char *){0}, text);
    return *text ? 0 : 1;
}

DriverResult fake_device_attribute(int *value, unsigned attribute, int handle) {
    BEGIN();
    const FakeCard *card = card_of(handle);
    switch (attribute) {
    case 5: *value = INT32_MAX; return 0;
    case 16: *value = 132; return 0;
    case 75: *value = capability_of(card) / 10; return 0;
    case 76: *value = capability_of(card) % 10; return 0;
    case 97: *value = shared_limit(card); return 0;
    }
    misuse("the attribute %u is unknown", attribute);
}

// ---- Contexts. A card serves as its own. ----

DriverResult cuDevicePrimaryCtxRetain(CudaContext *context, int handle) {
    BEGIN();
    card_of(handle)->references++;
    *context = (CudaContext)card_of(handle);
    return 0;
}

// The last release frees what is left, which is the only way to free it after a push has failed.
DriverResult cuDevicePrimaryCtxRelease_v2(int handle) {
    TAKE_TURN();
    FakeCard *card = card_of(handle);
    REQUIRE(card->references > 0, "a context was released too often");
    REQUIRE(card_is_current(NULL), "a context was left current");
    if (--card->references == 0) objects_sweep(card, has_failed("cuCtxPushCurrent_v2"));
    return begin_call(__func__);
}

DriverResult cuCtxPushCurrent_v2(CudaContext context) {
    BEGIN();
    FakeCard *card = (FakeCard *)context;
    REQUIRE(card && card == card_of(card->handle) && card->references > 0, "pushed a bad context");
    REQUIRE(card_is_current(NULL), "a context was left current");
    card_make_current(card);
    return 0;
}

DriverResult cuCtxPopCurrent_v2(CudaContext *context) {
    TAKE_TURN();
    *context = (CudaContext)current_card();
    REQUIRE(!current_capture(), "a capture was left open");
    card_make_current(NULL);
    return begin_call(__func__);
}

static void check_at_exit(FakeCard *card) {
    REQUIRE(card->references == 0, "the context of card %s has leaked", card->model);
}

const Front front = {
    .default_card = "90",
    .simulator = "sim",
    .version = 12040,
    .first_handle = 40,
    .no_card = 100,
    .frees_queued_graphs = true,
    .check_launch = ptx_check_launch,
    .check_at_exit = check_at_exit,
};

// A real driver still exports these first versions, with other parameters or another meaning.
#define OBSOLETE(name)                                                                                                 \
    EXPORT void name(void) { misuse("%s lacks its version suffix", #name); }
OBSOLETE(cuDeviceTotalMem)
OBSOLETE(cuDevicePrimaryCtxRelease)
OBSOLETE(cuCtxPushCurrent)
OBSOLETE(cuCtxPopCurrent)
OBSOLETE(cuStreamDestroy)
OBSOLETE(cuStreamBeginCapture)
OBSOLETE(cuEventDestroy)
OBSOLETE(cuEventElapsedTime)
OBSOLETE(cuMemAlloc)
OBSOLETE(cuMemFree)
OBSOLETE(cuMemHostGetDevicePointer)
OBSOLETE(cuMemcpyHtoDAsync)
OBSOLETE(cuMemcpyDtoHAsync)
OBSOLETE(cuMemcpyDtoDAsync)
