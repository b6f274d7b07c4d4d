// What every call has in common: counting, tracing, planted failures, and the names of statuses.
#include "fake.h"
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static long long call_count;
static const char *failed_name = "";

void misuse(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("fake cuda: misuse: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    abort();
}

long long setting(const char *variable, long long otherwise) {
    const char *text = getenv(variable);
    return text ? strtoll(text, NULL, 10) : otherwise;
}

const char *failed_call(void) { return failed_name; }

CudaResult begin_call(const char *name) {
    if (getenv("FAKE_CUDA_TRACE")) fprintf(stderr, "%s\n", name);
    Graph *capture = current_capture();
    REQUIRE(!capture || strcmp(name, "cuLaunchKernel") == 0 || strcmp(name, "cuMemsetD8Async") == 0 ||
                strcmp(name, "cuMemcpyDtoDAsync_v2") == 0,
            "%s was called during a capture", name);
    const char *plan = getenv("FAKE_CUDA_FAIL");
    call_count++;
    if (!plan || *failed_name) return 0;
    size_t length = strcspn(plan, ":");
    bool is_named = strlen(name) == length && memcmp(plan, name, length) == 0;
    if (!is_named && strtoll(plan, NULL, 10) != call_count) return 0;
    failed_name = name;
    if (capture) capture->is_spoilt = true;
    fprintf(stderr, "fake cuda: failing %s\n", name);
    return plan[length] ? (CudaResult)strtoul(plan + length + 1, NULL, 10) : 999;
}

static const struct {
    CudaResult status;
    const char *name, *text;
} statuses[] = {
    {2, "CUDA_ERROR_OUT_OF_MEMORY", "out of memory"},
    {100, "CUDA_ERROR_NO_DEVICE", "no card is present"},
    {218, "CUDA_ERROR_INVALID_PTX", "the PTX did not compile"},
    {222, "CUDA_ERROR_UNSUPPORTED_PTX_VERSION", "the PTX is too new"},
    {500, "CUDA_ERROR_NOT_FOUND", "no such symbol"},
    {901, "CUDA_ERROR_STREAM_CAPTURE_INVALIDATED", "the capture was spoilt"},
    {999, "CUDA_ERROR_UNKNOWN", "a planted failure"},
};

static CudaResult describe(CudaResult status, const char **name, const char **text) {
    *name = *text = NULL;
    for (size_t i = 0; i < sizeof statuses / sizeof *statuses; i++) {
        if (statuses[i].status != status) continue;
        *name = statuses[i].name;
        *text = statuses[i].text;
    }
    return *name ? 0 : 1;
}

CudaResult cuGetErrorName(CudaResult status, const char **name) { return describe(status, name, &(const char *){0}); }
CudaResult cuGetErrorString(CudaResult status, const char **text) { return describe(status, &(const char *){0}, text); }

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
