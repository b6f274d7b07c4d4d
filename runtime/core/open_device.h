// An open device of any kind, with its pool. Its arrays and functions each hold a reference to it.
#pragma once
#include "core/pool.h"

struct gpk_device {
    const DeviceKind *kind;
    Device *state;
    Pool pool;
    Interruption interruption;
    size_t references;
    gpk_function *kept; // those of gpk_call_embedded, until the user frees the device
    int index;          // among its kind
    char name[32];
    gpk_device_info info;
};

const DeviceKind *device_default_kind(void);
gpk_error *device_open(const DeviceKind *kind, int index, gpk_device **opened);

static inline gpk_device *device_retain(gpk_device *device) {
    device->references++;
    return device;
}

void device_release(gpk_device *device);
