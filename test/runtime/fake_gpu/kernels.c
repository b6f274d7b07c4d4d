// Launching and running kernels. The front loads them, and checks a launch against their code.
#include "fake.h"
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PARAMETER_BYTES = 4096, MOST_THREADS = 1024 };

DriverResult fake_module_unload(DriverModule module) {
    TAKE_TURN();
    object_free(MODULE, module);
    return begin_call(__func__);
}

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

    const char *report = setting("REPORT"), *path = setting("KERNELS");
    if (report && !has_reported) report_failure(status, report);
    has_reported = true;
    Engine *engine = current_card()->engine;
    if (engine)
        engine_launch(engine, kernel->name, kernel->blocks, kernel->threads, kernel->arguments, kernel->argument_count);
    if (engine || !path) return;
    void *library = dlopen(path, RTLD_NOW);
    CpuKernel *function = library ? (CpuKernel *)dlsym(library, kernel->name) : NULL;
    REQUIRE(function, FAKE_PREFIX "KERNELS has no `%s`", kernel->name);
    function(kernel->arguments, 0, kernel->blocks, kernel->blocks);
}

DriverResult fake_launch(DriverFunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                         unsigned block_y, unsigned block_z, unsigned shared_bytes, DriverStream stream,
                         void **parameters, void **extra) {
    BEGIN();
    object_find(MODULE, function, 1);
    REQUIRE(grid_x >= 1 && grid_x <= INT32_MAX, "a grid cannot have %u blocks", grid_x);
    REQUIRE(grid_y == 1 && grid_z == 1 && block_y == 1 && block_z == 1, "gpk's kernels have one dimension");
    REQUIRE(block_x >= 1 && block_x <= MOST_THREADS, "a block cannot have %u threads", block_x);
    REQUIRE(!parameters && extra && (uintptr_t)extra[0] == 1 && (uintptr_t)extra[2] == 2 &&
                (uintptr_t)extra[4] == front.launch_end,
            "the parameters are not one buffer and its size");
    size_t bytes = *(size_t *)extra[3];
    REQUIRE(bytes <= MOST_PARAMETER_BYTES, "%zu bytes of parameters are too many", bytes);
    REQUIRE(bytes > 0 && bytes % sizeof(Slot) == 0, "%zu bytes are not a number of slots", bytes);

    Kernel *kernel = work_add(stream_work(stream), sizeof *kernel + bytes, run_kernel);
    kernel->blocks = grid_x;
    kernel->threads = block_x;
    kernel->shared_bytes = shared_bytes;
    kernel->argument_count = bytes / sizeof(Slot);
    memcpy(kernel->arguments, extra[1], bytes);
    object_find(DEVICE_MEMORY, pointer(kernel->arguments[0]), sizeof(KernelStatus));
    front.check_launch(function, kernel);
    return 0;
}
