#include "core/array.h"
#include "core/type.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

gpk_array *array_new(gpk_device *device, gpk_type type, int rank, const int64_t *shape) {
    gpk_array *array = malloc(sizeof *array);
    if (!array) return NULL;
    *array = (gpk_array){device_retain(device), type, rank, .bytes = type_array_bytes(type, rank, shape)};
    for (int i = 0; i < rank; i++) array->shape[i] = shape[i];
    return array;
}

gpk_error *array_check_shape(gpk_type type, int rank, const int64_t *shape) {
    if (!gpk_type_name(type)) return error_new(GPK_ERROR_ARGUMENT, "%d is not a gpk_type", (int)type);
    if (rank < 0 || rank > GPK_MAX_RANK)
        return error_new(GPK_ERROR_ARGUMENT, "an array's rank is from 0 to %d, not %d", GPK_MAX_RANK, rank);
    for (int i = 0; i < rank; i++)
        if (shape[i] < 0 || shape[i] > ABI_MAX_SIZE)
            return error_new(GPK_ERROR_ARGUMENT, "an array's size is from 0 to %" PRId64 ", but axis %d has %" PRId64,
                             ABI_MAX_SIZE, i, shape[i]);
    return NULL;
}

static gpk_error *fill(gpk_array *array, const void *elements) {
    gpk_device *device = array->device;
    if (array->rank > 0) {
        TRY(pool_take(&device->pool, array->bytes, &array->buffer));
        array->address = array->buffer->address;
    }
    if (elements) return gpk_array_upload(array, elements);
    if (array->rank == 0 || array->bytes == 0) return NULL;
    TRY(device->kind->clear(device->state, array->address, array->bytes));
    return device->kind->flush(device->state);
}

gpk_error *gpk_array_create(gpk_device *device, gpk_type type, int rank, const int64_t *shape, const void *elements,
                            gpk_array **array) {
    *array = NULL;
    TRY(array_check_shape(type, rank, shape));
    gpk_array *fresh = array_new(device, type, rank, shape);
    if (!fresh) return error_no_host_memory();
    gpk_error *error = fill(fresh, elements);
    if (error) {
        gpk_array_free(fresh);
        return error;
    }
    *array = fresh;
    return NULL;
}

// Generated code relies on this, and may turn a `bool` into an index that it has proved to be in bounds.
gpk_error *array_check_booleans(const uint8_t *elements, uint64_t first, uint64_t count) {
    for (uint64_t i = 0; i < count; i++)
        if (elements[i] > 1)
            return error_new(GPK_ERROR_ARGUMENT, "a bool is 0 or 1, but element %" PRIu64 " is %d", first + i,
                             elements[i]);
    return NULL;
}

static gpk_error *check_wrapping(const gpk_device *device, gpk_type type, uint64_t bytes, const void *elements) {
    if (bytes == UINT64_MAX) return error_new(GPK_ERROR_ARGUMENT, "an array is too large, at 2^64 bytes or more");
    if (!elements || (uintptr_t)elements % GPK_ALIGNMENT)
        return error_new(GPK_ERROR_ARGUMENT, "elements to wrap start at a multiple of %d bytes, not at %p",
                         GPK_ALIGNMENT, elements);
    return type == GPK_BOOL && device->kind->shares_buffers ? array_check_booleans(elements, 0, bytes) : NULL;
}

// An empty array gets a buffer of its own, since its address may be NULL or that of another array.
gpk_error *gpk_array_wrap(gpk_device *device, gpk_type type, int rank, const int64_t *shape, const void *elements,
                          gpk_array **array) {
    *array = NULL;
    TRY(array_check_shape(type, rank, shape));
    if (rank == 0) return error_new(GPK_ERROR_ARGUMENT, "a scalar cannot be wrapped: use gpk_array_create");
    if (!device->kind->shares_buffers && !device->kind->is_gpu)
        return error_new(GPK_ERROR_ARGUMENT, "%s works only on memory of its own: use gpk_array_create", device->name);
    uint64_t bytes = type_array_bytes(type, rank, shape);
    if (bytes == 0) return gpk_array_create(device, type, rank, shape, NULL, array);
    TRY(check_wrapping(device, type, bytes, elements));
    if (!(*array = array_new(device, type, rank, shape))) return error_no_host_memory();
    (*array)->address = (uintptr_t)elements;
    return NULL;
}

gpk_error *gpk_array_upload(gpk_array *array, const void *elements) {
    if (array->bytes == 0) return NULL;
    if (array->type == GPK_BOOL) TRY(array_check_booleans(elements, 0, array->bytes));
    gpk_device *device = array->device;
    if (array->rank > 0) return device->kind->upload(device->state, array->address, elements, array->bytes);
    memcpy(&array->scalar, elements, array->bytes);
    return NULL;
}

gpk_error *gpk_array_download(const gpk_array *array, void *elements) {
    if (array->bytes == 0) return NULL;
    gpk_device *device = array->device;
    if (array->rank > 0) return device->kind->download(device->state, elements, array->address, array->bytes);
    memcpy(elements, &array->scalar, array->bytes);
    return NULL;
}

void *gpk_array_elements(gpk_array *array) { return array->rank ? (void *)(uintptr_t)array->address : &array->scalar; }
gpk_type gpk_array_type(const gpk_array *array) { return array->type; }
int gpk_array_rank(const gpk_array *array) { return array->rank; }
const int64_t *gpk_array_shape(const gpk_array *array) { return array->shape; }
size_t gpk_array_bytes(const gpk_array *array) { return array->bytes; }

void gpk_array_free(gpk_array *array) {
    if (!array) return;
    pool_give(&array->device->pool, array->buffer);
    device_release(array->device);
    free(array);
}
