#include "split/store.h"
#include "core/array.h"
#include "core/type.h"
#include "devices/host.h"
#include "split/spill.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { NEVER_SPILLED_BYTES = 4096 };

uint64_t store_bytes(const Store *store) { return type_array_bytes(store->type, store->rank, store->shape); }

// ---- Room for the elements ----

static bool charge(Allowance *allowance, uint64_t more, uint64_t total) {
    if (total > allowance->most_bytes && total > NEVER_SPILLED_BYTES) return false;
    if ((allowance->used_bytes += more) <= allowance->most_bytes || total <= NEVER_SPILLED_BYTES) return true;
    allowance->used_bytes -= more;
    return false;
}

static bool reallocate(Store *store, uint64_t room) {
    char *elements = store->elements ? realloc(store->elements, room) : host_allocate(room, GPK_ALIGNMENT);
    if (!elements) return false;
    store->elements = elements;
    store->room = room;
    return true;
}

static void free_memory(Store *store) {
    store->allowance->used_bytes -= store->room;
    free(store->elements);
    store->elements = NULL;
    store->room = 0;
}

// An array that grows gets a quarter more than it needs.
static uint64_t room_for(const Store *store, uint64_t bytes) {
    return store->elements && bytes < UINT64_MAX / 2 ? bytes + bytes / 4 : bytes;
}

static gpk_error *make_own_room(Store *store, uint64_t kept, uint64_t bytes) {
    if (store->file < 0) {
        uint64_t room = room_for(store, bytes), more = room - store->room;
        if (charge(store->allowance, more, room)) {
            if (reallocate(store, room)) return NULL;
            store->allowance->used_bytes -= more;
        }
        TRY(spill_open(&store->file));
        TRY(spill_write(store->file, 0, kept, store->elements));
        free_memory(store);
    }
    return spill_check_room(store->file, (bytes - kept) / store->allowance->sharers);
}

// The shape has grown from one of `kept` bytes.
static gpk_error *make_room(Store *store, uint64_t kept) {
    uint64_t bytes = store_bytes(store);
    gpk_store *result = store->result;
    if (bytes > INT64_MAX)
        return error_new(GPK_ERROR_MEMORY, "out of memory: an array is too large, at 2^63 bytes or more");
    if (result) memcpy(result->shape, store->shape, sizeof result->shape);
    if (result && result->write) return result->resize ? result->resize(result) : NULL;
    if (store->elements && bytes <= store->room) return NULL;
    if (!result) return make_own_room(store, kept, bytes);
    if (!reallocate(store, room_for(store, bytes)))
        return error_new(GPK_ERROR_MEMORY, "out of memory on the host for a result of %" PRIu64 " bytes", bytes);
    result->elements = store->elements;
    return NULL;
}

gpk_error *store_grow(Store *store, int64_t rows) {
    uint64_t kept = store_bytes(store);
    store->shape[0] = rows;
    return make_room(store, kept);
}

// ---- Making and freeing ----

static Store *store_new(gpk_type type, int rank, const int64_t *shape) {
    Store *store = malloc(sizeof *store);
    if (!store) return NULL;
    *store = (Store){type, rank, .references = 1, .file = -1};
    for (int axis = 0; axis < rank; axis++) store->shape[axis] = shape[axis];
    return store;
}

static gpk_error *release_on_error(Store **store, gpk_error *error) {
    if (error) store_replace(store, NULL);
    return error;
}

gpk_error *store_create(Allowance *allowance, gpk_type type, int rank, const int64_t *shape, Store **store) {
    if (!(*store = store_new(type, rank, shape))) return error_no_host_memory();
    if (rank == 0) {
        (*store)->elements = (char *)&(*store)->scalar;
        return NULL;
    }
    (*store)->allowance = allowance;
    return release_on_error(store, make_room(*store, 0));
}

gpk_error *store_of_index(int64_t value, Store **store) {
    gpk_error *error = store_create(NULL, GPK_I64, 0, NULL, store);
    if (*store) (*store)->scalar = (Slot)value;
    return error;
}

// A scalar is read at once, since plans look at it.
gpk_error *store_of_argument(const gpk_store *argument, Store **store) {
    Store *fresh = *store = store_new(argument->type, argument->rank, argument->shape);
    if (!fresh) return error_no_host_memory();
    fresh->elements = argument->elements;
    fresh->argument = argument->elements ? NULL : argument;
    if (!argument->elements && !argument->read && store_bytes(fresh) > 0)
        return release_on_error(store, error_new(GPK_ERROR_ARGUMENT, "an argument has neither `elements` nor `read`"));
    if (fresh->rank > 0) return NULL;
    gpk_error *error = store_read(fresh, 0, 1, &fresh->scalar);
    if (!error) fresh->elements = (char *)&fresh->scalar;
    return release_on_error(store, error);
}

gpk_error *store_of_default(const gpk_value_info *parameter, Store **store) {
    gpk_store argument = {parameter->type, parameter->rank, .elements = (void *)parameter->default_elements};
    for (int axis = 0; axis < parameter->rank; axis++) argument.shape[axis] = parameter->default_shape[axis];
    return store_of_argument(&argument, store);
}

gpk_error *store_of_result(gpk_store *result, gpk_type type, int rank, const int64_t *shape, Store **store) {
    if (!(*store = store_new(type, rank, shape))) return error_no_host_memory();
    (*store)->result = result;
    result->type = type;
    result->rank = rank;
    return release_on_error(store, make_room(*store, 0));
}

Store *store_retain(Store *store) {
    if (store) store->references++;
    return store;
}

void store_release(Store *store) {
    if (!store || --store->references > 0) return;
    if (store->allowance) free_memory(store);
    if (store->file >= 0) close(store->file);
    free(store->bounds);
    free(store);
}

void store_replace(Store **place, Store *store) {
    store_release(*place);
    *place = store;
}

// ---- Elements ----

gpk_error *store_read(const Store *store, uint64_t first, uint64_t count, void *to) {
    size_t size = gpk_type_size(store->type);
    if (store->file >= 0) return spill_read(store->file, first * size, count * size, to);
    if (store->elements)
        memcpy(to, store->elements + first * size, count * size);
    else
        TRY(store->argument->read(store->argument, first, count, to));
    return store->type == GPK_BOOL && !store->allowance ? array_check_booleans(to, first, count) : NULL;
}

gpk_error *store_write(Store *store, uint64_t first, uint64_t count, const void *from) {
    size_t size = gpk_type_size(store->type);
    if (store->file >= 0) return spill_write(store->file, first * size, count * size, from);
    if (!store->elements) return store->result->write(store->result, first, count, from);
    memcpy(store->elements + first * size, from, count * size);
    return NULL;
}
