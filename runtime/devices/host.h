// The parts of a DeviceKind that are the same for every device whose kernels are in the host program, and whose work
// is done by the time it has been asked for.
#pragma once
#include "devices/device.h"

// Such a kind embeds this, in place of Device, as the first member of its own structure.
typedef struct {
    Device base;
    double timer_starts[TIMER_COUNT];
} HostDevice;

// There is one.
gpk_error *host_count(int *count);
// Only the device's own target will do.
int host_rate_target(const Device *device, const char *target);

// Memory from the C library at a multiple of `alignment`, for `free`. NULL if the machine cannot hold that much.
void *host_allocate(uint64_t bytes, size_t alignment);
// What the kernel could give without swapping, within the limit of the process's control group. `device` may be NULL.
gpk_error *host_available_memory(Device *device, uint64_t *bytes);
gpk_error *host_map(Device *device, size_t bytes, void **memory, DeviceAddress *address);
void host_unmap(Device *device, void *memory);

// A kernel's handle is the address of its function.
gpk_error *host_load(Device *device, Program *program);
void host_unload(Device *device, Program *program);
gpk_error *host_wait(Device *device);
gpk_error *host_start_timer(Device *device, int timer);
gpk_error *host_stop_timer(Device *device, int timer, double *milliseconds);

static inline void *host_pointer(DeviceAddress address) { return (void *)(uintptr_t)address; }
