#include "runner/commands/commands.h"
#include <stdlib.h>
#include <string.h>

// Rows are printed as they are found, or else gathered for one JSON document.
typedef struct {
    json_t *devices, *missing; // NULL for text
    gpk_device *by_default;    // NULL where GPK_DEVICE names one that is missing
} Listing;

static void list_present(Listing *listing, const gpk_device_info *device) {
    bool is_default = listing->by_default && strcmp(device->name, gpk_device_describe(listing->by_default)->name) == 0;
    if (listing->devices) {
        json_array_append_new(listing->devices,
                              json_pack("{ss ss ss sb sb si sI}", "name", device->name, "description",
                                        device->description, "target", device->target, "is_default", is_default,
                                        "is_gpu", device->is_gpu, "processors", device->processors, "memory_bytes",
                                        (json_int_t)device->memory_bytes));
        return;
    }
    printf("%-8s %s; target %s", device->name, device->description, device->target);
    if (device->memory_bytes) printf("; %.1f GiB", (double)device->memory_bytes / (1 << 30));
    puts(is_default ? " (default)" : "");
}

static void list_missing(Listing *listing, const char *name, gpk_error *error) {
    if (listing->missing)
        json_array_append_new(listing->missing, json_pack("{ss ss}", "name", name, "reason", gpk_error_message(error)));
    else
        printf("%-8s missing: %s\n", name, gpk_error_message(error));
    gpk_error_free(error);
}

static void list_device(Listing *listing, const char *kind, int index) {
    char *name = text_format("%s:%d", kind, index);
    gpk_device *device;
    gpk_error *error = gpk_device_open(name, &device);
    if (error)
        list_missing(listing, name, error);
    else
        list_present(listing, gpk_device_describe(device));
    gpk_device_free(device);
    free(name);
}

static void list_kind(Listing *listing, const char *kind) {
    int count = 0;
    gpk_error *error = gpk_device_count(kind, &count);
    if (error) list_missing(listing, kind, error);
    for (int i = 0; i < count; i++) list_device(listing, kind, i);
}

Status command_devices(const Options *options) {
    Listing listing = options->json ? (Listing){json_array(), json_array()} : (Listing){0};
    gpk_error_free(gpk_device_open(options->device, &listing.by_default));
    for (int i = 0; gpk_device_kind(i); i++) list_kind(&listing, gpk_device_kind(i));
    gpk_device_free(listing.by_default);
    if (!options->json) return STATUS_SUCCESS;
    return print_json(json_pack("{so so}", "devices", listing.devices, "missing", listing.missing));
}
