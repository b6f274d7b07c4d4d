#include "devices/sim/heap.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FREED_BYTES = 16 << 20 };

// How many buffers start, margin included, at or before the address.
static size_t count_before(const Heap *heap, uintptr_t address) {
    size_t low = 0, high = heap->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if ((uintptr_t)heap->buffers[middle]->region.data - REGION_MARGIN <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

Buffer *heap_find(const Heap *heap, uintptr_t address) {
    size_t count = count_before(heap, address);
    return count && region_is_near(&heap->buffers[count - 1]->region, address) ? heap->buffers[count - 1] : NULL;
}

static bool make_room(Heap *heap) {
    if (heap->count < heap->capacity) return true;
    size_t capacity = 2 * heap->capacity + 16;
    Buffer **buffers = reallocarray(heap->buffers, capacity, sizeof *buffers);
    if (!buffers) return false;
    heap->buffers = buffers;
    heap->capacity = capacity;
    return true;
}

Buffer *heap_allocate(Heap *heap, uint64_t bytes) {
    Buffer *buffer = calloc(1, sizeof *buffer);
    if (!buffer || !make_room(heap) || !region_open(&buffer->region, bytes)) {
        free(buffer);
        return NULL;
    }
    size_t at = count_before(heap, (uintptr_t)buffer->region.data);
    memmove(&heap->buffers[at + 1], &heap->buffers[at], (heap->count++ - at) * sizeof *heap->buffers);
    heap->buffers[at] = buffer;
    return buffer;
}

static uint64_t footprint(const Buffer *buffer) { return buffer->region.bytes + 2 * REGION_MARGIN; }

static void close_buffer(Buffer *buffer) {
    region_close(&buffer->region);
    free(buffer);
}

static void drop_oldest_freed(Heap *heap) {
    Buffer *buffer = heap->oldest_freed;
    heap->oldest_freed = buffer->next_freed;
    heap->freed_bytes -= footprint(buffer);
    size_t after = count_before(heap, (uintptr_t)buffer->region.data);
    memmove(&heap->buffers[after - 1], &heap->buffers[after], (heap->count-- - after) * sizeof *heap->buffers);
    close_buffer(buffer);
}

void heap_free(Heap *heap, Buffer *buffer) {
    region_retire(&buffer->region);
    buffer->is_freed = true;
    *(heap->oldest_freed ? &heap->newest_freed->next_freed : &heap->oldest_freed) = buffer;
    heap->newest_freed = buffer;
    heap->freed_bytes += footprint(buffer);
    while (heap->freed_bytes > MOST_FREED_BYTES && heap->oldest_freed != buffer) drop_oldest_freed(heap);
}

void heap_close(Heap *heap) {
    for (size_t i = 0; i < heap->count; i++) close_buffer(heap->buffers[i]);
    free(heap->buffers);
}

Place heap_describe(const Heap *heap, uintptr_t address) {
    Place place;
    const Buffer *buffer = heap_find(heap, address);
    if (buffer)
        snprintf(place.text, sizeof place.text, "offset %" PRId64 " of a %sbuffer of %" PRIu64 " bytes",
                 (int64_t)region_offset(&buffer->region, address), buffer->is_freed ? "freed " : "",
                 buffer->region.bytes);
    else
        snprintf(place.text, sizeof place.text, "address %#" PRIxPTR ", which is in no buffer", address);
    return place;
}
