// The simulator as a kind of device. Device addresses are addresses of the host, so kernels use them directly, and
// work is done by the time it has been asked for. docs/simulator.md says what is checked and counted.
#include "devices/host.h"
#include "devices/sim/grid.h"
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const Machine h100 = {
    .target = "sim",
    .description = "simulator of an NVIDIA H100",
    .memory_bytes = UINT64_C(80) << 30,
    .processors = 132,
    .lanes = 32,
    .banks = 32,
    .bank_bytes = 4,
    .max_threads = 1024,
    .max_shared_bytes = 48 << 10,
    .max_dynamic_shared_bytes = 227 << 10,
    .max_blocks = INT32_MAX,
    .max_launch_threads = INT64_MAX,
};

static const Machine mi300x = {
    .target = "sim64",
    .description = "simulator of an AMD MI300X",
    .memory_bytes = UINT64_C(192) << 30,
    .processors = 304,
    .lanes = 64,
    .banks = 32,
    .bank_bytes = 4,
    .max_threads = 1024,
    .max_shared_bytes = 64 << 10,
    .max_dynamic_shared_bytes = 64 << 10,
    .max_blocks = INT32_MAX,
    .max_launch_threads = UINT32_MAX,
};

typedef struct {
    HostDevice host;
    Heap heap;
    Grid *grid;
} Simulator;

static Heap *heap_of(Device *device) { return &((Simulator *)device)->heap; }

static gpk_error *read_seed(uint64_t *seed) {
    const char *text = getenv("GPK_SIM_SEED");
    if (!text) text = "";
    errno = 0;
    *seed = strtoull(text, NULL, 10);
    if (errno != ERANGE && !text[strspn(text, "0123456789")]) return NULL;
    return error_new(GPK_ERROR_DEVICE, "GPK_SIM_SEED is `%s`, which is not a whole number from 0 to 2^64 - 1", text);
}

static gpk_error *open_machine(const Machine *machine, Device **device) {
    uint64_t seed;
    TRY(read_seed(&seed));
    Simulator *simulator = calloc(1, sizeof *simulator);
    if (!simulator || !(simulator->grid = grid_new(machine, &simulator->heap, seed))) {
        free(simulator);
        return error_no_host_memory();
    }
    Device *base = *device = &simulator->host.base;
    snprintf(base->description, sizeof base->description, "%s", machine->description);
    snprintf(base->target, sizeof base->target, "%s", machine->target);
    base->memory_bytes = machine->memory_bytes;
    base->processors = machine->processors;
    base->shared_limit = machine->max_dynamic_shared_bytes;
    return NULL;
}

static gpk_error *sim_open(int index, Device **device) {
    (void)index;
    return open_machine(&h100, device);
}

static gpk_error *sim64_open(int index, Device **device) {
    (void)index;
    return open_machine(&mi300x, device);
}

static void sim_close(Device *device) {
    grid_free(((Simulator *)device)->grid);
    heap_close(heap_of(device));
    free(device);
}

static gpk_error *sim_launch(Device *device, const Launch *launch) {
    return grid_run(((Simulator *)device)->grid, launch);
}

static gpk_error *sim_map_matrix(Device *device, const Matrix *matrix, void *map) {
    (void)device;
    if (matrix->rows - 1 >= INT32_MAX || matrix->columns - 1 >= INT32_MAX || matrix->columns % 8 ||
        matrix->box_rows - 1 >= 256)
        return error_new(GPK_ERROR_PROGRAM,
                         "the copy engine cannot read a matrix of %" PRIu64 " x %" PRIu64 " in boxes of %" PRIu64
                         " rows",
                         matrix->rows, matrix->columns, matrix->box_rows);
    memcpy(map, matrix, sizeof *matrix);
    return NULL;
}

// ---- Memory, as the host sees it ----

static gpk_error *sim_allocate(Device *device, uint64_t bytes, DeviceAddress *address) {
    Buffer *buffer = bytes <= device->memory_bytes ? heap_allocate(heap_of(device), bytes) : NULL;
    if (!buffer) return error_new(GPK_ERROR_MEMORY, "the simulator has no room for %" PRIu64 " bytes", bytes);
    *address = (uintptr_t)buffer->region.data;
    return NULL;
}

static void sim_free(Device *device, DeviceAddress address) {
    Buffer *buffer = heap_find(heap_of(device), address);
    if (buffer && !buffer->is_freed) heap_free(heap_of(device), buffer);
}

static gpk_error *fault(Device *device, const char *cause, const char *action, DeviceAddress address, uint64_t bytes) {
    return error_new(GPK_ERROR_PROGRAM, "%s: the host %s %" PRIu64 " bytes at %s", cause, action, bytes,
                     heap_describe(heap_of(device), address).text);
}

// The region that holds a range. If there is none, this gives NULL and sets `error`.
static Region *locate(Device *device, const char *action, DeviceAddress address, uint64_t bytes, gpk_error **error) {
    Buffer *buffer = heap_find(heap_of(device), address);
    if (buffer && !buffer->is_freed && region_holds(&buffer->region, address, bytes)) return &buffer->region;
    *error = fault(device, buffer && buffer->is_freed ? "use after free" : "out of bounds", action, address, bytes);
    return NULL;
}

static gpk_error *prepare_write(Device *device, DeviceAddress to, uint64_t bytes) {
    gpk_error *error = NULL;
    Region *region = locate(device, "writes", to, bytes, &error);
    if (region) region_initialise_range(region, region_offset(region, to), bytes);
    return error;
}

static gpk_error *sim_upload(Device *device, DeviceAddress to, const void *from, uint64_t bytes) {
    TRY(prepare_write(device, to, bytes));
    memcpy(host_pointer(to), from, bytes);
    return NULL;
}

static gpk_error *sim_clear(Device *device, DeviceAddress to, uint64_t bytes) {
    TRY(prepare_write(device, to, bytes));
    memset(host_pointer(to), 0, bytes);
    return NULL;
}

static gpk_error *sim_download(Device *device, void *to, DeviceAddress from, uint64_t bytes) {
    gpk_error *error = NULL;
    Region *region = locate(device, "reads", from, bytes, &error);
    if (!region) return error;
    uint64_t offset = region_offset(region, from), unwritten = region_find_uninitialised(region, offset, bytes);
    if (unwritten < offset + bytes)
        return error_new(GPK_ERROR_PROGRAM, "uninitialised memory: the host reads %s, which nothing has written",
                         heap_describe(heap_of(device), from + (unwritten - offset)).text);
    memcpy(to, host_pointer(from), bytes);
    return NULL;
}

static gpk_error *sim_copy(Device *device, DeviceAddress to, DeviceAddress from, uint64_t bytes) {
    gpk_error *error = NULL;
    Region *source = locate(device, "reads", from, bytes, &error);
    Region *target = source ? locate(device, "writes", to, bytes, &error) : NULL;
    if (target) region_copy(target, region_offset(target, to), source, region_offset(source, from), bytes);
    return error;
}

#define SIMULATOR_FUNCTIONS                                                                                            \
    .count = host_count, .close = sim_close, .rate_target = host_rate_target, .allocate = sim_allocate,                \
    .free = sim_free, .available_memory = host_available_memory, .map = host_map, .unmap = host_unmap,                 \
    .upload = sim_upload, .download = sim_download, .copy = sim_copy, .clear = sim_clear, .load = host_load,           \
    .unload = host_unload, .launch = sim_launch, .map_matrix = sim_map_matrix, .flush = host_wait, .wait = host_wait,  \
    .start_timer = host_start_timer, .stop_timer = host_stop_timer

const DeviceKind sim_device = {.name = "sim", .counts = true, .open = sim_open, SIMULATOR_FUNCTIONS};
const DeviceKind sim64_device = {.name = "sim64", .counts = true, .open = sim64_open, SIMULATOR_FUNCTIONS};
