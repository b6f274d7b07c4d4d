// The history of each byte within a launch, from which races are found.
//
// A byte's history is its last ordinary store and, of each other kind, two accesses since then: the latest, and the
// one farthest from it that it does not follow. If two warps or two blocks took part, that pair shows it, so whatever
// barriers leave unordered is caught. Only an access that fences order after both, but not after a third, is missed.
//
// Histories are kept by the page, and cost only what is used. A page has a plane of stamps for each role that has
// occurred in it, and a plane has a cell for each stretch as wide as the page's narrowest access so far.
#pragma once
#include "core/abi.h"
#include "devices/sim/order.h"
#include "devices/sim/region.h"

enum {
    PAGE_BYTES = 64 * SECTOR_BYTES,
    // Kind K has its latest access in plane 2K, and its farthest in plane 2K + 1.
    PLANE_RELEASED = 2 * (ACCESS_ATOMIC_UPDATE + 1), // not stamps, but the Event that an atomic read observes
    PLANE_COUNT,
};

// The sectors of a page that one block has touched.
typedef struct {
    int64_t block;
    uint64_t read, written;
} Footprint;

typedef struct Page {
    int cell_shift;
    unsigned present; // a bit for each plane that is not NULL
    Stamp *planes[PLANE_COUNT];
    Footprint footprints[RESIDENT_BLOCKS];
    struct Page **home, *next;
} Page;

// Pages that are forgotten together. Zero is none.
typedef struct {
    Page *first;
} Shadow;

void shadow_forget(Shadow *shadow);

// One access, aligned and in bounds.
typedef struct {
    Region *region;
    uint64_t offset;
    uint32_t bytes;
    AccessKind kind;
    Stamp stamp;
} Access;

typedef enum { VERDICT_FINE, VERDICT_RACE, VERDICT_NO_MEMORY } Verdict;

// The other side of a race.
typedef struct {
    AccessKind kind;
    Stamp stamp;
} Rival;

// Checks an access against the history and adds it. An atomic also passes Events between the clock and the address.
Verdict shadow_record(Shadow *shadow, Order *order, Clock *clock, const Access *access, Rival *rival);

// For a load or store that has been recorded: whether it is the block's first of its direction in its sector. `seat`
// is the block's place among those that are resident.
static inline bool shadow_enter_sector(const Access *access, int seat, int64_t block) {
    Footprint *footprint = &access->region->pages[access->offset / PAGE_BYTES]->footprints[seat];
    if (footprint->block != block) *footprint = (Footprint){block};
    uint64_t *sectors = access->kind == ACCESS_LOAD ? &footprint->read : &footprint->written;
    uint64_t sector = UINT64_C(1) << (access->offset % PAGE_BYTES / SECTOR_BYTES);
    bool is_first = !(*sectors & sector);
    *sectors |= sector;
    return is_first;
}

static inline bool access_is_atomic(AccessKind kind) {
    return kind == ACCESS_ATOMIC_LOAD || kind == ACCESS_ATOMIC_STORE || kind == ACCESS_ATOMIC_UPDATE;
}
static inline bool access_reads(AccessKind kind) {
    return kind == ACCESS_LOAD || kind == ACCESS_ATOMIC_LOAD || kind == ACCESS_ATOMIC_UPDATE;
}
static inline bool access_writes(AccessKind kind) { return kind != ACCESS_LOAD && kind != ACCESS_ATOMIC_LOAD; }
