#include "split/residents.h"
#include "split/transfer.h"
#include <stdlib.h>

typedef struct {
    Window *windows; // first those that must stay, and then those that are worth keeping
    int needed_count, count;
    bool is_tight;
} Wishes;

static Pool *pool_of(const Member *member) {
    gpk_device *device = member->lanes->device;
    return &device->pool;
}

static uint64_t cost(const Member *member, const Window *window) {
    return pool_capacity(pool_of(member), window_bytes(window));
}

static bool is_same(const Window *a, const Window *b) {
    uint64_t offset;
    return window_holds(a, b, &offset) && window_holds(b, a, &offset);
}

static bool is_among(const Window *window, const Window *windows, int count) {
    for (int i = 0; i < count; i++)
        if (is_same(window, &windows[i])) return true;
    return false;
}

static uint64_t needed_bytes(const Member *member, const Wishes *wishes) {
    uint64_t bytes = 0;
    for (int i = 0; i < wishes->needed_count; i++)
        if (!is_among(&wishes->windows[i], wishes->windows, i))
            bytes = bytes_sum(bytes, cost(member, &wishes->windows[i]));
    return bytes;
}

static void evict(Member *member, Resident **link) {
    Resident *resident = *link;
    *link = resident->next;
    member->resident_bytes -= resident->array->buffer->capacity;
    gpk_array_free(resident->array);
    store_release(resident->window.store);
    free(resident);
}

void residents_clear(Member *member) {
    while (member->residents) evict(member, &member->residents);
}

// Returns what is left of the room for spare ones. A larger window is no use as a whole input, and is spare too.
static uint64_t evict_spares(Member *member, const Wishes *wishes, uint64_t room) {
    for (Resident **link = &member->residents; *link;) {
        const Window *window = &(*link)->window;
        uint64_t bytes =
            is_among(window, wishes->windows, wishes->needed_count) ? 0 : bytes_sum(cost(member, window), 1);
        if (bytes > room || (bytes > 0 && window->store->cells == 0)) {
            evict(member, link);
            continue;
        }
        room -= bytes;
        link = &(*link)->next;
    }
    return room;
}

static bool is_resident(const Member *member, const Window *window) {
    for (const Resident *resident = member->residents; resident; resident = resident->next)
        if (is_same(&resident->window, window)) return true;
    return false;
}

static gpk_error *admit(Member *member, const Window *window) {
    Resident *resident = malloc(sizeof *resident), *others = member->residents;
    if (!resident) return error_no_host_memory();
    *resident = (Resident){*window, .next = others};
    member->residents = NULL; // so that it borrows from none of them, which may be evicted first
    gpk_error *error = transfer_in(member->lanes, window, &resident->array);
    member->residents = error ? others : resident;
    if (error) {
        free(resident);
        return error;
    }
    store_retain(window->store);
    member->resident_bytes += resident->array->buffer->capacity;
    return NULL;
}

static gpk_error *admit_wished(Member *member, const Wishes *wishes, uint64_t room) {
    uint64_t offset;
    for (int i = 0; i < wishes->count; i++) {
        const Window *window = &wishes->windows[i];
        if (i < wishes->needed_count) {
            if (!is_resident(member, window)) TRY(admit(member, window));
        } else if (cost(member, window) < room && !transfer_find(member, window, &offset)) {
            TRY(admit(member, window));
            room -= cost(member, window) + 1;
        }
    }
    return gpk_device_synchronize(member->lanes->device);
}

static bool has_all(const Member *member, const Wishes *wishes, uint64_t room) {
    uint64_t offset;
    for (int i = 0; i < wishes->count; i++) {
        const Window *window = &wishes->windows[i];
        bool is_needed = i < wishes->needed_count;
        if (is_needed ? !is_resident(member, window)
                      : cost(member, window) < room && !transfer_find(member, window, &offset))
            return false;
    }
    return true;
}

// The other lanes keep their idle buffers if nothing has to come, as in most turns of a loop.
static gpk_error *grant(Member *member, const Wishes *wishes, Lack *lack) {
    uint64_t needed = needed_bytes(member, wishes), half = member->cap / 2;
    if (needed > member->cap) {
        *lack = (Lack){member, needed};
        return member_refuse(member, "the arrays that are read whole");
    }
    uint64_t room = evict_spares(member, wishes, wishes->is_tight || needed > half ? 0 : half - needed);
    if (has_all(member, wishes, room)) return NULL;
    TRY(member_share(member, 1));
    pool_of(member)->wanted_bytes = 0;
    gpk_error *error = admit_wished(member, wishes, room);
    if (error && pool_of(member)->wanted_bytes > 0) *lack = (Lack){member, needed};
    return error;
}

// Rows that a second pass reads are likely to be read again.
static bool is_worth_keeping(const Member *member, const Window *window) {
    const Store *store = window->store;
    bool is_at_hand = pool_of(member)->kind->shares_buffers && store->elements;
    return store->passes > 0 && window->axis == 0 && !is_at_hand;
}

gpk_error *residents_settle(Member *member, const Run *run, const StepDescriptor *step, const Window *windows,
                            bool is_tight, Lack *lack) {
    Wishes wishes = {calloc(step->inputs.count + step->window_count + 1, sizeof(Window)), .is_tight = is_tight};
    if (!wishes.windows) return error_no_host_memory();
    for (int i = 0; i < step->inputs.count; i++) {
        Store *store = run->cells[step->inputs.items[i].cell];
        if (store->rank > 0) wishes.windows[wishes.count++] = window_of_all(store);
    }
    wishes.needed_count = wishes.count;
    for (int i = 0; windows && i < step->window_count; i++)
        if (is_worth_keeping(member, &windows[i])) wishes.windows[wishes.count++] = windows[i];
    gpk_error *error = grant(member, &wishes, lack);
    free(wishes.windows);
    return error;
}
