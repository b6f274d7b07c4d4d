// The host's own processor, on the calling thread.
#include "devices/host.h"
#include <stdlib.h>
#include <string.h>

enum { VECTOR_BYTES = 16, CACHE_LINE_BYTES = 64 };

static gpk_error *cpu_open(int index, Device **device) {
    (void)index;
    HostDevice *cpu = malloc(sizeof *cpu);
    if (!cpu) return error_no_host_memory();
    *cpu = (HostDevice){{.description = "this processor, on one thread", .target = "cpu", .processors = 1}};
    *device = &cpu->base;
    return NULL;
}

static void cpu_close(Device *device) { free(device); }

static gpk_error *cpu_allocate(Device *device, uint64_t bytes, DeviceAddress *address) {
    (void)device;
    *address = (uintptr_t)host_allocate((bytes + VECTOR_BYTES - 1) / VECTOR_BYTES * VECTOR_BYTES, CACHE_LINE_BYTES);
    return *address ? NULL : error_no_host_memory();
}

static void cpu_free(Device *device, DeviceAddress address) {
    (void)device;
    free(host_pointer(address));
}

static gpk_error *cpu_upload(Device *device, DeviceAddress to, const void *from, uint64_t bytes) {
    (void)device;
    memcpy(host_pointer(to), from, bytes);
    return NULL;
}

static gpk_error *cpu_download(Device *device, void *to, DeviceAddress from, uint64_t bytes) {
    (void)device;
    memcpy(to, host_pointer(from), bytes);
    return NULL;
}

static gpk_error *cpu_copy(Device *device, DeviceAddress to, DeviceAddress from, uint64_t bytes) {
    return cpu_upload(device, to, host_pointer(from), bytes);
}

static gpk_error *cpu_clear(Device *device, DeviceAddress to, uint64_t bytes) {
    (void)device;
    memset(host_pointer(to), 0, bytes);
    return NULL;
}

static gpk_error *cpu_launch(Device *device, const Launch *launch) {
    (void)device;
    ((CpuKernel *)launch->handle)(launch->arguments, 0, launch->blocks, launch->blocks);
    return NULL;
}

const DeviceKind cpu_device = {
    .name = "cpu",
    .pooled = true,
    .shares_buffers = true,
    .count = host_count,
    .open = cpu_open,
    .close = cpu_close,
    .rate_target = host_rate_target,
    .allocate = cpu_allocate,
    .free = cpu_free,
    .map = host_map,
    .unmap = host_unmap,
    .upload = cpu_upload,
    .download = cpu_download,
    .copy = cpu_copy,
    .clear = cpu_clear,
    .load = host_load,
    .unload = host_unload,
    .launch = cpu_launch,
    .flush = host_wait,
    .wait = host_wait,
    .start_timer = host_start_timer,
    .stop_timer = host_stop_timer,
};
