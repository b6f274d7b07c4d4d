// The buffers that one call holds, with their reference counts.
//
// Arrays do not nest, so a call holds no more buffers than its entry has variables. That is few enough for a search
// from the newest to beat a hash table.
#pragma once
#include "core/pool.h"

typedef struct {
    DeviceAddress address;
    uint64_t bytes; // as asked for
    uint64_t references;
    Buffer *buffer; // NULL for an argument, which stays the caller's
} Holding;

typedef struct {
    Pool *pool;
    Holding *items;
    size_t count, room;
    uint64_t bytes, peak_bytes;
} Holdings;

// Adds a reference of the entry's to an argument, which always has the caller's too.
gpk_error *holdings_borrow(Holdings *holdings, DeviceAddress address, uint64_t bytes);
gpk_error *holdings_allocate(Holdings *holdings, uint64_t bytes, DeviceAddress *address);
// NULL if no buffer starts there. The pointer is good until the holdings next change.
Holding *holdings_find(const Holdings *holdings, DeviceAddress address);
// Whether the range lies within one buffer.
bool holdings_cover(const Holdings *holdings, DeviceAddress address, uint64_t bytes);
void holdings_release(Holdings *holdings, Holding *holding);
// Passes the buffer on to the caller.
Buffer *holdings_detach(Holdings *holdings, Holding *holding);
// Lets go of everything, and starts the peak afresh.
void holdings_clear(Holdings *holdings);
void holdings_free(Holdings *holdings);
