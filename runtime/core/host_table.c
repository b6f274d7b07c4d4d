#include "core/host_table.h"
#include "core/message.h"
#include "core/profile.h"
#include <stdlib.h>

// Keeps an error for the end of the call, and gives the status that generated code expects.
static int32_t record(Call *call, gpk_error *error) {
    if (!error) error = interrupt_check(&call->device->interruption);
    if (error) call->error = error_first(call->error, error);
    return call->error != NULL;
}

// ---- What kernels reported ----

static gpk_error *print_log(Call *call) {
    Log log;
    gpk_error *error = reports_take_log(&call->function->reports, &log);
    if (!error) error = message_print_log(call->function, &log, &call->options);
    free(log.slots);
    return error;
}

// Comes after a wait.
static gpk_error *review(Call *call) {
    if (call->may_have_printed) TRY(print_log(call));
    call->may_have_failed = call->may_have_printed = false;
    const Slot *failure = reports_failure(&call->function->reports);
    return failure ? message_failure(call->function, failure[0] - 1, failure + 1) : NULL;
}

gpk_error *host_table_settle(Call *call) {
    if (!call->may_have_failed && !call->may_have_printed) return call->device->kind->flush(call->device->state);
    TRY(gpk_device_synchronize(call->device));
    return review(call);
}

// ---- Buffers ----

static DeviceAddress allocate(Call *call, uint64_t bytes, uint32_t site) {
    DeviceAddress address = 0;
    gpk_error *error = holdings_allocate(&call->function->holdings, bytes, &address);
    if (!error) return address;
    if (gpk_error_status(error) == GPK_ERROR_MEMORY)
        error = error_first(host_table_settle(call), message_place(call->function, site, error));
    record(call, error);
    return 0;
}

static Holding *find(Call *call, DeviceAddress buffer) {
    Holding *holding = holdings_find(&call->function->holdings, buffer);
    if (!holding) record(call, function_fault(call->function, "uses a buffer that it does not hold"));
    return holding;
}

static void retain(Call *call, DeviceAddress buffer) {
    Holding *holding = find(call, buffer);
    if (holding) holding->references++;
}

static void release(Call *call, DeviceAddress buffer) {
    Holding *holding = find(call, buffer);
    if (holding) holdings_release(&call->function->holdings, holding);
}

static DeviceAddress own(Call *call, DeviceAddress buffer, uint64_t bytes, uint32_t site) {
    const Holding *holding = find(call, buffer);
    if (!holding) return 0;
    if (holding->references == 1 && holding->buffer) return buffer;
    DeviceAddress copy = allocate(call, bytes, site);
    if (!copy) return 0;
    if (bytes > 0 && record(call, call->device->kind->copy(call->device->state, copy, buffer, bytes))) return 0;
    release(call, buffer);
    return copy;
}

// A failed check switches its store off, so it is the cause when the simulator then finds the bytes unwritten.
static int32_t read_memory(Call *call, void *to, DeviceAddress from, uint64_t bytes) {
    if (bytes == 0) return record(call, host_table_settle(call));
    gpk_error *error = call->device->kind->download(call->device->state, to, from, bytes);
    return record(call, error ? error_first(host_table_settle(call), error) : review(call));
}

static int32_t write_memory(Call *call, DeviceAddress to, const void *from, uint64_t bytes) {
    return record(call, bytes > 0 ? call->device->kind->upload(call->device->state, to, from, bytes) : NULL);
}

static int32_t clear_memory(Call *call, DeviceAddress to, uint64_t bytes) {
    return record(call, bytes > 0 ? call->device->kind->clear(call->device->state, to, bytes) : NULL);
}

// ---- Kernels ----

static gpk_error *queue_kernel(Call *call, uint32_t index, int64_t blocks, Slot *arguments) {
    const Program *program = &call->function->program;
    gpk_device *device = call->device;
    if (index >= (uint32_t)program->code->kernel_count || blocks < 0)
        return function_fault(call->function, "makes an impossible launch");
    if (blocks == 0) return NULL;
    const KernelDescriptor *kernel = &program->code->kernels[index];
    if (kernel->needs_valid_input && call->may_have_failed) TRY(host_table_settle(call));

    arguments[0] = call->function->reports.status->address;
    Launch launch = {kernel, program->kernels[index], blocks, arguments, .interruption = &device->interruption};
    call->may_have_failed |= kernel->can_fail;
    call->may_have_printed |= kernel->prints;
    TRY(call->profile ? profile_launch(call->profile, device, launch) : device->kind->launch(device->state, &launch));
    return device->kind->shares_buffers ? review(call) : NULL;
}

static int32_t launch(Call *call, uint32_t kernel, int64_t blocks, Slot *arguments) {
    if (call->error) return 1;
    struct Escape *suspended =
        interrupt_suspend(); // a kernel may be in the host program too, but is left in its own way
    gpk_error *error = queue_kernel(call, kernel, blocks, arguments);
    interrupt_resume(suspended);
    return record(call, error);
}

static int64_t processors(Call *call) { return call->device->info.processors; }

static int64_t shared_limit(Call *call) { return call->device->state->shared_limit; }

static int32_t map_matrix(Call *call, DeviceAddress map, const Matrix *matrix) {
    const gpk_device *device = call->device;
    if (!device->kind->map_matrix || map % TENSOR_MAP_ALIGNMENT)
        return record(call, function_fault(call->function, "makes an impossible tensor map"));
    _Alignas(TENSOR_MAP_BYTES) char bytes[TENSOR_MAP_BYTES] = {0};
    return record(call, device->kind->map_matrix(device->state, matrix, bytes)) ||
           write_memory(call, map, bytes, sizeof bytes);
}

// ---- The host program's own reports ----

static void fail(Call *call, uint32_t site, const Slot *values) {
    gpk_error *earlier = host_table_settle(call);
    record(call, earlier ? earlier : message_failure(call->function, site, values));
}

static int32_t print(Call *call, uint32_t site, const Slot *values) {
    gpk_error *earlier = host_table_settle(call);
    return record(call, earlier ? earlier : message_print(call->function, site, values, &call->options));
}

const HostTable host_table = {
    .allocate = allocate,
    .retain = retain,
    .release = release,
    .own = own,
    .read = read_memory,
    .write = write_memory,
    .clear = clear_memory,
    .launch = launch,
    .processors = processors,
    .fail = fail,
    .print = print,
    .shared_limit = shared_limit,
    .map_matrix = map_matrix,
};
