// An open device of any kind, with its pool. Its arrays and functions each hold a reference to it.
#pragma once
#include "core/pool.h"

struct gpk_device {
    const DeviceKind *kind;
    Device *state;
    Pool pool;
    size_t references;
    char name[32];
    gpk_device_info info;
};

static inline gpk_device *device_retain(gpk_device *device) {
    device->references++;
    return device;
}
