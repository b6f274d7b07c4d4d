#include "core/open_device.h"
#include "core/function.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// In the order of preference for the default.
static const DeviceKind *const kinds[] = {&cuda_device, &hip_device, &cpu_device, &sim_device, &sim64_device};
enum { KIND_COUNT = sizeof kinds / sizeof *kinds };

const char *gpk_device_kind(int index) { return index >= 0 && index < KIND_COUNT ? kinds[index]->name : NULL; }

static const DeviceKind *find_kind(const char *name, size_t length) {
    for (int i = 0; i < KIND_COUNT; i++)
        if (strlen(kinds[i]->name) == length && memcmp(kinds[i]->name, name, length) == 0) return kinds[i];
    return NULL;
}

static gpk_error *unknown_device(const char *name) {
    char known[KIND_COUNT * 16] = "";
    for (int i = 0; i < KIND_COUNT; i++) {
        size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s%s", i ? ", " : "", kinds[i]->name,
                 kinds[i]->is_gpu ? "[:N]" : "");
    }
    return error_new(GPK_ERROR_DEVICE, "unknown device `%s`: choose from %s", name, known);
}

gpk_error *gpk_device_count(const char *kind, int *count) {
    *count = 0;
    const DeviceKind *found = find_kind(kind, strlen(kind));
    return found ? found->count(count) : unknown_device(kind);
}

gpk_error *device_open(const DeviceKind *kind, int index, gpk_device **opened) {
    Device *state = NULL;
    TRY(kind->open(index, &state));
    gpk_device *device = malloc(sizeof *device);
    if (!device) {
        kind->close(state);
        return error_no_host_memory();
    }
    *device = (gpk_device){kind, state, .references = 1, .index = index};
    snprintf(device->name, sizeof device->name, kind->is_gpu ? "%s:%d" : "%s", kind->name, index);
    device->info = (gpk_device_info){device->name,        state->description, state->target,
                                     state->memory_bytes, state->processors,  kind->is_gpu};
    pool_init(&device->pool, kind, state);
    *opened = device;
    return NULL;
}

const DeviceKind *device_default_kind(void) {
    for (int i = 0; i < KIND_COUNT; i++) {
        if (!kinds[i]->is_gpu) continue;
        int count = 0;
        gpk_error_free(kinds[i]->count(&count));
        if (count > 0) return kinds[i];
    }
    return &cpu_device;
}

// What follows the kind's name: nothing, or ":N". Anything else gives -1.
static int parse_index(const char *text) {
    if (*text == '\0') return 0;
    size_t digits = strspn(text + 1, "0123456789");
    return digits >= 1 && digits <= 9 && text[1 + digits] == '\0' ? (int)strtol(text + 1, NULL, 10) : -1;
}

gpk_error *gpk_device_open(const char *name, gpk_device **device) {
    *device = NULL;
    if (!name) return device_open(device_default_kind(), 0, device);
    size_t length = strcspn(name, ":");
    const DeviceKind *kind = find_kind(name, length);
    int index = parse_index(name + length), count = 0;
    if (!kind || index < 0) return unknown_device(name);
    TRY(kind->count(&count));
    if (index >= count)
        return error_new(GPK_ERROR_DEVICE, "there is no device %s: the last is %s:%d", name, kind->name, count - 1);
    return device_open(kind, index, device);
}

const gpk_device_info *gpk_device_describe(const gpk_device *device) { return &device->info; }
gpk_error *gpk_device_synchronize(gpk_device *device) { return device->kind->wait(device->state); }

gpk_error *gpk_device_synchronize_all(gpk_device *device) {
    return device->kind->wait_for_all ? device->kind->wait_for_all(device->state) : gpk_device_synchronize(device);
}

gpk_error *gpk_device_set_stream(gpk_device *device, void *stream) {
    return device->kind->set_stream ? device->kind->set_stream(device->state, stream) : NULL;
}

void gpk_device_free(gpk_device *device) {
    if (!device) return;
    for (gpk_function *function = device->kept, *next; function; function = next) {
        next = function->next_kept;
        gpk_function_free(function);
    }
    device_release(device);
}

void device_release(gpk_device *device) {
    if (--device->references > 0) return;
    pool_trim(&device->pool);
    device->kind->close(device->state);
    free(device);
}
