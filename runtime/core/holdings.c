#include "core/holdings.h"
#include <stdlib.h>

static gpk_error *make_room(Holdings *holdings) {
    if (holdings->count < holdings->room) return NULL;
    size_t room = 2 * holdings->room + 16;
    Holding *items = reallocarray(holdings->items, room, sizeof *items);
    if (!items) return error_no_host_memory();
    holdings->items = items;
    holdings->room = room;
    return NULL;
}

static void add(Holdings *holdings, Holding holding) {
    holdings->items[holdings->count++] = holding;
    holdings->bytes += holding.bytes;
    if (holdings->bytes > holdings->peak_bytes) holdings->peak_bytes = holdings->bytes;
}

gpk_error *holdings_borrow(Holdings *holdings, DeviceAddress address, uint64_t bytes) {
    TRY(make_room(holdings));
    Holding *same = holdings_find(holdings, address);
    // Wrapped arrays may start at one address and differ in size.
    Holding holding = same ? *same : (Holding){address, .references = 1};
    if (same) holdings_detach(holdings, same);
    add(holdings, (Holding){address, bytes > holding.bytes ? bytes : holding.bytes, holding.references + 1});
    return NULL;
}

gpk_error *holdings_allocate(Holdings *holdings, uint64_t bytes, DeviceAddress *address) {
    Buffer *buffer;
    TRY(make_room(holdings));
    TRY(pool_take(holdings->pool, bytes, &buffer));
    add(holdings, (Holding){buffer->address, bytes, 1, buffer});
    *address = buffer->address;
    return NULL;
}

Holding *holdings_find(const Holdings *holdings, DeviceAddress address) {
    for (size_t i = holdings->count; i-- > 0;)
        if (holdings->items[i].address == address) return &holdings->items[i];
    return NULL;
}

bool holdings_cover(const Holdings *holdings, DeviceAddress address, uint64_t bytes) {
    for (size_t i = 0; i < holdings->count; i++) {
        const Holding *holding = &holdings->items[i];
        if (bytes <= holding->bytes && address - holding->address <= holding->bytes - bytes) return true;
    }
    return false;
}

Buffer *holdings_detach(Holdings *holdings, Holding *holding) {
    Buffer *buffer = holding->buffer;
    holdings->bytes -= holding->bytes;
    *holding = holdings->items[--holdings->count];
    return buffer;
}

void holdings_release(Holdings *holdings, Holding *holding) {
    if (--holding->references == 0) pool_give(holdings->pool, holdings_detach(holdings, holding));
}

void holdings_clear(Holdings *holdings) {
    while (holdings->count > 0) pool_give(holdings->pool, holdings->items[--holdings->count].buffer);
    holdings->bytes = holdings->peak_bytes = 0;
}

void holdings_free(Holdings *holdings) { free(holdings->items); }
