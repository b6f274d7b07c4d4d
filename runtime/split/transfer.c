#include "split/transfer.h"
#include "devices/host.h"

// ---- Conveyors ----

typedef struct {
    const gpk_team *team;
    Conveyor conveyor;
} Watched;

static gpk_error *move_unless_interrupted(const void *context, void *memory, uint64_t offset, size_t bytes) {
    const Watched *watched = context;
    TRY(team_check_interruption(watched->team));
    return watched->conveyor.move(watched->conveyor.context, memory, offset, bytes);
}

static gpk_error *upload_stretch(const void *context, void *memory, uint64_t offset, size_t bytes) {
    const gpk_array *array = context;
    return array->device->kind->upload(array->device->state, array->address + offset, memory, bytes);
}

static gpk_error *download_stretch(const void *context, void *memory, uint64_t offset, size_t bytes) {
    const gpk_array *array = context;
    return array->device->kind->download(array->device->state, memory, array->address + offset, bytes);
}

static gpk_error *upload(const Lane *lane, const gpk_array *array, const Window *window) {
    const DeviceKind *kind = array->device->kind;
    Conveyor from = {move_unless_interrupted, &(Watched){lane->member->team, window_reader(window)}};
    if (kind->shares_buffers) return convey_in_place(from, host_pointer(array->address), array->bytes);
    if (kind->upload_from) return kind->upload_from(array->device->state, array->address, from, array->bytes);
    return convey((Conveyor){upload_stretch, array}, from, array->bytes);
}

gpk_error *transfer_out(Lane *lane, const gpk_array *array, const Window *window) {
    const DeviceKind *kind = array->device->kind;
    if (array->rank == 0) return window_write(window, &array->scalar, 0, array->bytes);
    if (array->bytes == 0) return NULL;
    Conveyor to = {move_unless_interrupted, &(Watched){lane->member->team, window_writer(window)}};
    if (kind->shares_buffers) return convey_in_place(to, host_pointer(array->address), array->bytes);
    if (kind->download_to) return kind->download_to(array->device->state, to, array->address, array->bytes);
    return convey(to, (Conveyor){download_stretch, array}, array->bytes);
}

gpk_error *transfer_out_whole(Lane *lane, const gpk_array *array, Store *store) {
    Window all = window_of_all(store);
    return transfer_out(lane, array, &all);
}

// ---- Elements that the device already reaches ----

const Resident *transfer_find(const Member *member, const Window *window, uint64_t *offset) {
    const Resident *resident = member->residents;
    while (resident && !window_holds(&resident->window, window, offset)) resident = resident->next;
    return resident;
}

// Or 0. The caller's booleans are checked as they are copied.
static DeviceAddress locate(const Lane *lane, const gpk_array *array, const Window *window) {
    uint64_t offset = 0;
    const Resident *resident = transfer_find(lane->member, window, &offset);
    if (resident) return resident->array->address + offset;
    Store *store = window->store;
    Window all = window_of_all(store);
    if (!array->device->kind->shares_buffers || !store->elements || (store->type == GPK_BOOL && !store->allowance))
        return 0;
    return window_holds(&all, window, &offset) ? (uintptr_t)store->elements + offset : 0;
}

static gpk_error *fill(Lane *lane, gpk_array *array, const Window *window) {
    gpk_device *device = array->device;
    if (array->rank == 0) return window_read(window, &array->scalar, 0, array->bytes);
    DeviceAddress found = array->bytes > 0 ? locate(lane, array, window) : 0;
    bool is_usable = found && found % GPK_ALIGNMENT == 0;
    TRY(is_usable ? pool_borrow(&device->pool, found, array->bytes, &array->buffer)
                  : pool_take(&device->pool, array->bytes, &array->buffer));
    array->address = array->buffer->address;
    if (is_usable || array->bytes == 0) return NULL;
    return found ? device->kind->copy(device->state, array->address, found, array->bytes) : upload(lane, array, window);
}

gpk_error *transfer_in(Lane *lane, const Window *window, gpk_array **array) {
    int64_t shape[GPK_MAX_RANK];
    window_shape(window, shape);
    *array = array_new(lane->device, window->store->type, window->store->rank, shape);
    if (!*array) return error_no_host_memory();
    gpk_error *error = fill(lane, *array, window);
    if (!error) return NULL;
    gpk_array_free(*array);
    *array = NULL;
    return error;
}

gpk_error *transfer_in_whole(Lane *lane, Store *store, gpk_array **array) {
    Window all = window_of_all(store);
    uint64_t offset = 0;
    const Resident *resident = transfer_find(lane->member, &all, &offset);
    if (!resident || offset > 0) return transfer_in(lane, &all, array);
    if (!(*array = array_new(lane->device, store->type, store->rank, store->shape))) return error_no_host_memory();
    (*array)->address = resident->array->address;
    return NULL;
}
