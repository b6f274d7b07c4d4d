#include "devices/host.h"
#include "core/clock.h"
#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>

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

// The number in the first line of a file that has this format, or UINT64_MAX.
__attribute__((format(scanf, 2, 0))) static uint64_t read_number(const char *path, const char *format) {
    uint64_t number = UINT64_MAX;
    char line[256];
    FILE *file = fopen(path, "re");
    if (!file) return number;
    while (fgets(line, sizeof line, file) && sscanf(line, format, &number) != 1) continue;
    fclose(file);
    return number;
}

// A container sees its own group at the root. The page cache is not counted as used, since it gives way.
gpk_error *host_available_memory(Device *device, uint64_t *bytes) {
    (void)device;
    uint64_t kibibytes = read_number("/proc/meminfo", "MemAvailable: %" SCNu64);
    if (kibibytes == UINT64_MAX)
        return error_new(GPK_ERROR_DEVICE, "/proc/meminfo does not say how much memory is free");
    *bytes = kibibytes << 10;
    uint64_t limit = read_number("/sys/fs/cgroup/memory.max", "%" SCNu64);
    uint64_t used = limit == UINT64_MAX ? limit : read_number("/sys/fs/cgroup/memory.stat", "anon %" SCNu64);
    if (used < limit && limit - used < *bytes) *bytes = limit - used;
    return NULL;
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

gpk_error *host_start_timer(Device *device, int timer) {
    ((HostDevice *)device)->timer_starts[timer] = 1e3 * clock_now();
    return NULL;
}

gpk_error *host_stop_timer(Device *device, int timer, double *milliseconds) {
    *milliseconds = 1e3 * clock_now() - ((HostDevice *)device)->timer_starts[timer];
    return NULL;
}
