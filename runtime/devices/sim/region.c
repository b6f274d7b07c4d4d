#include "devices/sim/region.h"
#include "devices/host.h"
#include "devices/sim/shadow.h"
#include <stdlib.h>
#include <string.h>

bool region_open(Region *region, uint64_t bytes) {
    char *memory = bytes <= INT64_MAX ? host_allocate(bytes + 2 * REGION_MARGIN, 256) : NULL;
    if (!memory) return false;
    *region = (Region){memory + REGION_MARGIN, bytes, calloc(bytes / 16 + 1, sizeof *region->initialised),
                       calloc(bytes / PAGE_BYTES + 1, sizeof *region->pages)};
    if (region->initialised && region->pages) return true;
    region_close(region);
    return false;
}

void region_retire(Region *region) {
    free(region->initialised);
    free(region->pages);
    region->initialised = NULL;
    region->pages = NULL;
}

void region_close(Region *region) {
    region_retire(region);
    if (region->data) free(region->data - REGION_MARGIN);
    region->data = NULL;
}

// The widest step that ranges take from `at`.
static uint32_t step_at(uint64_t at, uint64_t end) { return at % 16 == 0 && end - at >= 16 ? 16 : 1; }

void region_initialise_range(Region *region, uint64_t offset, uint64_t bytes) {
    uint64_t end = offset + bytes;
    for (uint64_t at = offset; at < end; at += step_at(at, end)) region_initialise(region, at, step_at(at, end));
}

uint64_t region_find_uninitialised(const Region *region, uint64_t offset, uint64_t bytes) {
    uint64_t at = offset, end = offset + bytes;
    while (at < end && region_is_initialised(region, at, step_at(at, end))) at += step_at(at, end);
    while (at < end && region_is_initialised(region, at, 1)) at++;
    return at;
}

void region_copy(Region *to, uint64_t to_offset, const Region *from, uint64_t from_offset, uint64_t bytes) {
    memmove(to->data + to_offset, from->data + from_offset, bytes);
    if (region_find_uninitialised(from, from_offset, bytes) == from_offset + bytes) {
        region_initialise_range(to, to_offset, bytes);
        return;
    }
    for (uint64_t done = 0; done < bytes; done++) {
        uint64_t i = to_offset > from_offset ? bytes - 1 - done : done, at = to_offset + i;
        if (region_is_initialised(from, from_offset + i, 1))
            region_initialise(to, at, 1);
        else
            to->initialised[at / 16] &= ~(1u << at % 16);
    }
}

void region_forget(Region *region) {
    memset(region->initialised, 0, (region->bytes / 16 + 1) * sizeof *region->initialised);
}
