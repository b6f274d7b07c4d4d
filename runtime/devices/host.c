#include "devices/host.h"
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <time.h>

gpk_error *host_count(int *count) {
    *count = 1;
    return NULL;
}

int host_rate_target(const Device *device, const char *target) { return strcmp(device->target, target) == 0; }

// Linux may grant more than it has and kill the process when the pages are touched, and a sanitizer's allocator
// aborts, so neither is asked.
static bool could_ever_fit(uint64_t bytes) {
    enum { SURELY_FITS = 1 << 24 };
    struct sysinfo machine;
    if (bytes <= SURELY_FITS) return true;
    return sysinfo(&machine) == 0 && bytes <= ((uint64_t)machine.totalram + machine.totalswap) * machine.mem_unit;
}

void *host_allocate(uint64_t bytes, size_t alignment) {
    void *memory = NULL;
    if (!could_ever_fit(bytes) || posix_memalign(&memory, alignment, bytes ? bytes : 1) != 0) return NULL;
    return memory;
}

gpk_error *host_map(Device *device, size_t bytes, void **memory, DeviceAddress *address) {
    (void)device;
    *memory = calloc(1, bytes);
    *address = (uintptr_t)*memory;
    return *memory ? NULL : error_no_host_memory();
}

void host_unmap(Device *device, void *memory) {
    (void)device;
    free(memory);
}

gpk_error *host_load(Device *device, Program *program) {
    (void)device;
    for (int i = 0; i < program->code->kernel_count; i++) {
        const char *name = program->code->kernels[i].name;
        program->kernels[i] = dlsym(program->host_program, name);
        if (!program->kernels[i]) return error_new(GPK_ERROR_MODULE, "the module lacks its kernel `%s`", name);
    }
    return NULL;
}

void host_unload(Device *device, Program *program) {
    (void)device;
    (void)program;
}

gpk_error *host_wait(Device *device) {
    (void)device;
    return NULL;
}

static double now_in_milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

gpk_error *host_start_timer(Device *device, int timer) {
    ((HostDevice *)device)->timer_starts[timer] = now_in_milliseconds();
    return NULL;
}

gpk_error *host_stop_timer(Device *device, int timer, double *milliseconds) {
    *milliseconds = now_in_milliseconds() - ((HostDevice *)device)->timer_starts[timer];
    return NULL;
}
