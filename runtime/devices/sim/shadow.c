#include "devices/sim/shadow.h"
#include <stdlib.h>

// ---- Pages ----

static int lowest_plane(unsigned planes) { return __builtin_ctz(planes); }

void shadow_forget(Shadow *shadow) {
    while (shadow->first) {
        Page *page = shadow->first;
        shadow->first = page->next;
        *page->home = NULL;
        for (unsigned planes = page->present; planes; planes &= planes - 1) free(page->planes[lowest_plane(planes)]);
        free(page);
    }
}

static bool add_page(Shadow *shadow, Page **home, int cell_shift) {
    Page *page = malloc(sizeof *page);
    if (!page) return false;
    *page = (Page){.cell_shift = cell_shift, .home = home, .next = shadow->first};
    *home = shadow->first = page;
    return true;
}

static bool split_cells(Page *page, int cell_shift) {
    size_t cells = PAGE_BYTES >> cell_shift;
    for (unsigned planes = page->present; planes; planes &= planes - 1) {
        Stamp *plane = reallocarray(page->planes[lowest_plane(planes)], cells, sizeof *plane);
        if (!plane) return false;
        for (size_t cell = cells; cell-- > 0;) plane[cell] = plane[cell >> (page->cell_shift - cell_shift)];
        page->planes[lowest_plane(planes)] = plane;
    }
    page->cell_shift = cell_shift;
    return true;
}

// The access's page, with cells no wider than it. NULL if memory ran out.
static inline Page *page_for(Shadow *shadow, const Access *access) {
    Page **home = &access->region->pages[access->offset / PAGE_BYTES];
    int shift = __builtin_ctz(access->bytes);
    if (!*home && !add_page(shadow, home, shift)) return NULL;
    return (*home)->cell_shift <= shift || split_cells(*home, shift) ? *home : NULL;
}

static Stamp cell_get(const Page *page, int plane, size_t cell) {
    return page->planes[plane] ? page->planes[plane][cell] : 0;
}

static bool add_plane(Page *page, int plane) {
    page->planes[plane] = calloc(PAGE_BYTES >> page->cell_shift, sizeof(Stamp));
    if (page->planes[plane]) page->present |= 1u << plane;
    return page->planes[plane];
}

static inline bool cell_set(Page *page, int plane, size_t cell, Stamp stamp) {
    if (!page->planes[plane] && !add_plane(page, plane)) return false;
    page->planes[plane][cell] = stamp;
    return true;
}

// ---- Races ----

// Compiled once for loads, once for stores and once for the rest, so that the tables below fold into constants.
#define SPECIALISED static inline __attribute__((always_inline))

enum {
    LOADS = 3 << 2 * ACCESS_LOAD,
    RACING_STORES = 3 << 2 * ACCESS_RACING_STORE,
    ATOMIC_LOADS = 3 << 2 * ACCESS_ATOMIC_LOAD,
    ATOMIC_WRITES = 3 << 2 * ACCESS_ATOMIC_STORE | 3 << 2 * ACCESS_ATOMIC_UPDATE,
};

// The planes whose accesses one of each kind must follow. All must also follow the last ordinary store.
static const unsigned conflicts[] = {
    [ACCESS_LOAD] = RACING_STORES | ATOMIC_WRITES,
    [ACCESS_STORE] = LOADS | RACING_STORES | ATOMIC_LOADS | ATOMIC_WRITES,
    [ACCESS_RACING_STORE] = LOADS | ATOMIC_LOADS | ATOMIC_WRITES,
    [ACCESS_ATOMIC_LOAD] = RACING_STORES,
    [ACCESS_ATOMIC_STORE] = LOADS | RACING_STORES,
    [ACCESS_ATOMIC_UPDATE] = LOADS | RACING_STORES,
};

// The planes whose accesses one of each kind stands for from then on. An atomic read comes after the writes that it
// observes, fence or no fence, which is what lets the last block to arrive at a counter reset it with a plain store.
static const unsigned replaces[] = {
    [ACCESS_STORE] = (1 << PLANE_COUNT) - 1,
    [ACCESS_ATOMIC_LOAD] = ATOMIC_WRITES,
    [ACCESS_ATOMIC_UPDATE] = ATOMIC_WRITES,
};

// `displaced` was the latest of its kind, and the thread does not follow it.
static bool keep_farthest(Order *order, const Clock *clock, Page *page, int plane, size_t cell, Stamp displaced) {
    Stamp own = clock->horizon.own, farthest = cell_get(page, plane, cell);
    bool stays = farthest && order_distance(order, farthest, own) > order_distance(order, displaced, own) &&
                 !order_follows(order, clock, farthest, ORDER_NO_EFFORT);
    return stays || cell_set(page, plane, cell, displaced);
}

// Every other access in a history followed its store, so whoever follows one of them follows the store too. Under a
// lock that is the previous holder, who is near in the graph however long ago the store was.
SPECIALISED bool find_rival(Order *order, const Clock *clock, const Page *page, size_t cell, AccessKind kind,
                            bool follows_another, Rival *rival) {
    for (unsigned planes = page->present & conflicts[kind]; planes; planes &= planes - 1) {
        Stamp other = page->planes[lowest_plane(planes)][cell];
        if (!other) continue;
        follows_another = order_follows(order, clock, other, ORDER_FULL_EFFORT);
        if (follows_another) continue;
        *rival = (Rival){lowest_plane(planes) / 2, other};
        return true;
    }
    Stamp store = follows_another ? 0 : cell_get(page, 2 * ACCESS_STORE, cell);
    if (!store || order_follows(order, clock, store, ORDER_FULL_EFFORT)) return false;
    *rival = (Rival){ACCESS_STORE, store};
    return true;
}

SPECIALISED Verdict record_in_cell(Order *order, const Clock *clock, AccessKind kind, Stamp stamp, Page *page,
                                   size_t cell, Rival *rival) {
    int plane = 2 * (int)kind;
    Stamp latest = replaces[kind] >> plane & 1 ? 0 : cell_get(page, plane, cell);
    bool follows_latest = latest && order_follows(order, clock, latest, ORDER_LITTLE_EFFORT);
    if (find_rival(order, clock, page, cell, kind, follows_latest, rival)) return VERDICT_RACE;
    for (unsigned planes = page->present & replaces[kind]; planes; planes &= planes - 1)
        page->planes[lowest_plane(planes)][cell] = 0;
    if (latest && !follows_latest && !keep_farthest(order, clock, page, plane + 1, cell, latest))
        return VERDICT_NO_MEMORY;
    return cell_set(page, plane, cell, stamp) ? VERDICT_FINE : VERDICT_NO_MEMORY;
}

// An atomic store replaces what the address passes on, and an update adds to it, which is what makes chains.
static bool pass_events(Order *order, Clock *clock, AccessKind kind, Page *page, size_t cell) {
    Event before = (Event)cell_get(page, PLANE_RELEASED, cell), after = before;
    if (access_reads(kind)) clock->observed = order_join(order, clock->observed, before);
    if (access_writes(kind)) after = order_join(order, access_reads(kind) ? before : 0, clock->released);
    return (after == before || cell_set(page, PLANE_RELEASED, cell, after)) && !order->exhausted;
}

SPECIALISED Verdict record(Shadow *shadow, Order *order, Clock *clock, const Access *access, AccessKind kind,
                           Rival *rival) {
    Page *page = page_for(shadow, access);
    if (!page) return VERDICT_NO_MEMORY;
    size_t first = access->offset % PAGE_BYTES >> page->cell_shift, end = first + (access->bytes >> page->cell_shift);
    for (size_t cell = first; cell < end; cell++) {
        Verdict verdict = record_in_cell(order, clock, kind, access->stamp, page, cell, rival);
        if (verdict != VERDICT_FINE) return order->exhausted ? VERDICT_NO_MEMORY : verdict;
    }
    bool fine = !access_is_atomic(kind) || pass_events(order, clock, kind, page, first);
    return fine ? VERDICT_FINE : VERDICT_NO_MEMORY;
}

Verdict shadow_record(Shadow *shadow, Order *order, Clock *clock, const Access *access, Rival *rival) {
    if (access->kind == ACCESS_LOAD) return record(shadow, order, clock, access, ACCESS_LOAD, rival);
    if (access->kind == ACCESS_STORE) return record(shadow, order, clock, access, ACCESS_STORE, rival);
    return record(shadow, order, clock, access, access->kind, rival);
}
