// Loading PTX and launching its kernels. A module is its text, and a function points at a kernel's name in that text.
#include "core/abi.h"
#include "fake.h"
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PARAMETER_BYTES = 4096, MOST_THREADS = 1024 };

// What follows the first `word` before `end`, or NULL.
static const char *after(const char *text, const char *end, const char *word) {
    const char *found = memmem(text, end - text, word, strlen(word));
    return found ? found + strlen(word) : NULL;
}

// ---- Loading ----

static CudaResult check_header(const char *ptx, char *log, size_t room) {
    const char *end = ptx + strlen(ptx), *version = after(ptx, end, ".version "),
               *target = after(ptx, end, ".target sm_");
    REQUIRE(version && target && after(ptx, end, ".address_size 64"), "the image is not 64-bit PTX");
    char *rest;
    long major = strtol(version, &rest, 10), minor = strtol(rest + 1, NULL, 10);
    if (10 * major + minor > setting("FAKE_CUDA_PTX", 90)) {
        snprintf(log, room, "ptxas fatal: unsupported .version %ld.%ld\n", major, minor);
        return 222;
    }
    long wanted = strtol(target, &rest, 10), capability = current_context()->capability;
    REQUIRE(*rest == 'a' ? wanted == capability : wanted <= capability, "PTX for sm_%ld on sm_%ld", wanted, capability);
    if (getenv("FAKE_CUDA_TRACE")) fprintf(stderr, "PTX for sm_%ld%s\n", wanted, *rest == 'a' ? "a" : "");
    return 0;
}

CudaResult cuModuleLoadDataEx(CudaModule *module, const void *image, unsigned count, unsigned *options, void **values) {
    char *log = NULL;
    size_t room = 0;
    for (unsigned i = 0; i < count; i++) {
        REQUIRE(options[i] == 5 || options[i] == 6, "the option %u is unknown", options[i]);
        if (options[i] == 5) log = values[i];
        if (options[i] == 6) room = (uintptr_t)values[i];
    }
    REQUIRE(log && room, "nobody would see why the PTX failed to load");
    CudaResult status = begin_call(__func__);
    if (status) snprintf(log, room, "ptxas error: planted\n");
    if (!status) status = check_header(image, log, room);
    if (status) return status;
    size_t bytes = strlen(image) + 1;
    *module = memcpy(object_new(MODULE, bytes, 0)->memory, image, bytes);
    return 0;
}

CudaResult cuModuleUnload(CudaModule module) {
    object_free(MODULE, module);
    return begin_call(__func__);
}

CudaResult cuModuleGetFunction(CudaFunction *function, CudaModule module, const char *name) {
    BEGIN();
    const Object *text = object_find(MODULE, module, 1);
    for (const char *at = text->memory; (at = after(at, text->memory + text->bytes, ".entry "));) {
        if (strncmp(at, name, strlen(name)) != 0 || at[strlen(name)] != '(') continue;
        *function = (CudaFunction)at;
        return 0;
    }
    misuse("the PTX has no kernel `%s`", name);
}

// ---- Dynamic shared memory ----

enum { MOST_ALLOWANCES = 64 };

static struct {
    CudaFunction function;
    unsigned bytes;
} allowances[MOST_ALLOWANCES];

CudaResult cuFuncSetAttribute(CudaFunction function, unsigned attribute, int value) {
    static int count;
    BEGIN();
    object_find(MODULE, function, 1);
    REQUIRE(attribute == 8, "the attribute %u is unknown", attribute);
    REQUIRE(value >= 0 && value <= shared_limit(current_context()->capability), "no block has %d bytes", value);
    allowances[count % MOST_ALLOWANCES].function = function;
    allowances[count++ % MOST_ALLOWANCES].bytes = value;
    return 0;
}

// A kernel gets exactly what it was allowed, or nothing if it was allowed nothing.
static void check_shared_bytes(const char *header, unsigned bytes) {
    bool is_allowed = false;
    for (int i = 0; i < MOST_ALLOWANCES; i++)
        is_allowed |= allowances[i].function == (CudaFunction)header && allowances[i].bytes == bytes;
    const char *end = strstr(header, "\n}\n");
    REQUIRE(end && after(header, end, "dynamic_shared") ? is_allowed : bytes == 0,
            "the kernel may not have %u bytes of dynamic shared memory", bytes);
}

// ---- Launching ----

typedef struct {
    Work work;
    char name[256];
    unsigned blocks, threads;
    size_t argument_count;
    Slot arguments[];
} Kernel;

static void *pointer(Slot slot) { return (void *)(uintptr_t)slot; }

static void report_failure(KernelStatus *status, const char *slots) {
    Slot *report = pointer(status->failure);
    status->failed = 1;
    for (char *at = (char *)slots; *at; at += *at == ',', report++) {
        object_find(PINNED_MEMORY, report, sizeof *report);
        *report = strtoull(at, &at, 0);
    }
}

static void log_kernel(const Kernel *kernel) {
    char launch[sizeof kernel->name + 32];
    snprintf(launch, sizeof launch, "%s<%u,%u>", kernel->name, kernel->blocks, kernel->threads);
    work_log(launch, kernel->arguments, kernel->argument_count);
}

static void run_kernel(Work *work) {
    static bool has_reported;
    Kernel *kernel = (Kernel *)work;
    log_kernel(kernel);
    KernelStatus *status = pointer(kernel->arguments[0]);
    object_find(PINNED_MEMORY, pointer(status->failure), sizeof(Slot));
    if (status->log_capacity) object_find(DEVICE_MEMORY, pointer(status->log), status->log_capacity * sizeof(Slot));

    const char *report = getenv("FAKE_CUDA_REPORT"), *path = getenv("FAKE_CUDA_KERNELS");
    if (report && !has_reported) report_failure(status, report);
    has_reported = true;
    if (!path) return;
    void *library = dlopen(path, RTLD_NOW);
    CpuKernel *function = library ? (CpuKernel *)dlsym(library, kernel->name) : NULL;
    REQUIRE(function, "FAKE_CUDA_KERNELS has no `%s`", kernel->name);
    function(kernel->arguments, 0, kernel->blocks, kernel->blocks);
}

static void check_parameters(const char *list, const Slot *arguments, size_t bytes) {
    const char *end = strchr(list, ')');
    size_t count = 0;
    for (const char *at = list; (at = after(at, end, ".param ")); count++) {
        REQUIRE(at[0] == '.' && strncmp(at + 2, "64 ", 3) == 0, "parameter %zu is not of 64 bits", count);
        REQUIRE(count < bytes / sizeof(Slot), "parameter %zu has no argument", count);
        // A kernel may be given an array that it does not reach in this launch, as 0.
        if (strncmp(at + 5, ".ptr", 4) == 0 && arguments[count])
            object_find(DEVICE_MEMORY, pointer(arguments[count]), 0);
    }
    REQUIRE(count > 0 && bytes == count * sizeof(Slot), "%zu bytes were passed for %zu parameters", bytes, count);
    object_find(DEVICE_MEMORY, pointer(arguments[0]), sizeof(KernelStatus));
}

static void check_threads(const char *header, unsigned threads) {
    const char *body = strchr(header, '{');
    const char *exactly = after(header, body, ".reqntid "), *most = after(header, body, ".maxntid ");
    REQUIRE(threads >= 1 && threads <= MOST_THREADS, "a block cannot have %u threads", threads);
    REQUIRE(!exactly || threads == strtoul(exactly, NULL, 10), "%u threads break the kernel's .reqntid", threads);
    REQUIRE(!most || threads <= strtoul(most, NULL, 10), "%u threads break the kernel's .maxntid", threads);
}

CudaResult cuLaunchKernel(CudaFunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                          unsigned block_y, unsigned block_z, unsigned shared_bytes, CudaStream stream,
                          void **parameters, void **extra) {
    BEGIN();
    const char *header = (const char *)function;
    object_find(MODULE, header, 1);
    REQUIRE(grid_x >= 1 && grid_x <= INT32_MAX, "a grid cannot have %u blocks", grid_x);
    REQUIRE(grid_y == 1 && grid_z == 1 && block_y == 1 && block_z == 1, "gpk's kernels have one dimension");
    check_shared_bytes(header, shared_bytes);
    REQUIRE(!parameters && extra && (uintptr_t)extra[0] == 1 && (uintptr_t)extra[2] == 2 && !extra[4],
            "the parameters are not one buffer and its size");
    size_t bytes = *(size_t *)extra[3];
    REQUIRE(bytes <= MOST_PARAMETER_BYTES, "%zu bytes of parameters are too many", bytes);
    check_parameters(header, extra[1], bytes);
    check_threads(header, block_x);

    Kernel *kernel = work_add(stream_work(stream), sizeof *kernel + bytes, run_kernel);
    snprintf(kernel->name, sizeof kernel->name, "%.*s", (int)strcspn(header, "("), header);
    kernel->blocks = grid_x;
    kernel->threads = block_x;
    kernel->argument_count = bytes / sizeof(Slot);
    memcpy(kernel->arguments, extra[1], bytes);
    return 0;
}
