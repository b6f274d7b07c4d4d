// An array on a device. A scalar stays on the host, since that is where an entry takes it and gives it.
#pragma once
#include "core/open_device.h"

struct gpk_array {
    gpk_device *device;
    gpk_type type;
    int rank;
    int64_t shape[GPK_MAX_RANK];
    uint64_t bytes;
    Buffer *buffer; // its own; NULL for a scalar, and for elements that are the caller's
    union {
        Slot scalar;
        DeviceAddress address;
    };
};

// An array of a valid shape, with no buffer yet. NULL if memory ran out.
gpk_array *array_new(gpk_device *device, gpk_type type, int rank, const int64_t *shape);

gpk_error *array_check_shape(gpk_type type, int rank, const int64_t *shape);
// `first` is the position of these elements in their array.
gpk_error *array_check_booleans(const uint8_t *elements, uint64_t first, uint64_t count);
