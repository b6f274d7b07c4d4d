// A buffer, or one block's shared memory, with a record of which of its bytes have been written.
#pragma once
#include <stdbool.h>
#include <stdint.h>

// Nothing else lives this near to either end of a region, so an access that just misses can be blamed on it.
enum { REGION_MARGIN = 4096 };

typedef struct {
    char *data;            // at a multiple of 256, as on a GPU, so that counts of sectors never depend on the host
    uint64_t bytes;        // may be lowered, and raised again up to what it was opened with
    uint16_t *initialised; // a bit for each byte
    struct Page **pages;   // see shadow.h
} Region;

// With nothing initialised. False if memory ran out.
bool region_open(Region *region, uint64_t bytes);
// Frees the records of a region that will never be accessed again, but keeps its addresses from being reused.
void region_retire(Region *region);
void region_close(Region *region);

static inline uint64_t region_offset(const Region *region, uintptr_t address) {
    return address - (uintptr_t)region->data;
}

static inline bool region_holds(const Region *region, uintptr_t address, uint64_t bytes) {
    uint64_t offset = region_offset(region, address);
    return offset <= region->bytes && bytes <= region->bytes - offset;
}

// Within the region or its margins.
static inline bool region_is_near(const Region *region, uintptr_t address) {
    return region_offset(region, address) + REGION_MARGIN < region->bytes + 2 * REGION_MARGIN;
}

// These two take an aligned access of at most 16 bytes.
static inline bool region_is_initialised(const Region *region, uint64_t offset, uint32_t bytes) {
    uint32_t mask = (1u << bytes) - 1;
    return (region->initialised[offset / 16] >> offset % 16 & mask) == mask;
}
static inline void region_initialise(Region *region, uint64_t offset, uint32_t bytes) {
    region->initialised[offset / 16] |= ((1u << bytes) - 1) << offset % 16;
}

// These take any range within the region.
void region_initialise_range(Region *region, uint64_t offset, uint64_t bytes);
// The offset of the first such byte, or else of the range's end.
uint64_t region_find_uninitialised(const Region *region, uint64_t offset, uint64_t bytes);
// Copies the bytes with their state. The ranges may overlap.
void region_copy(Region *to, uint64_t to_offset, const Region *from, uint64_t from_offset, uint64_t bytes);

// Makes every byte uninitialised.
void region_forget(Region *region);
