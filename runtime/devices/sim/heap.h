// The simulator's global memory: every buffer, found by address.
#pragma once
#include "devices/sim/region.h"
#include <stddef.h>

typedef struct Buffer {
    Region region;
    bool is_freed;
    struct Buffer *next_freed;
} Buffer;

// Zero is an empty heap.
typedef struct {
    Buffer **buffers; // by address
    size_t count, capacity;
    // A freed buffer keeps its addresses for a while, so that a late access is caught and cannot land in a new one.
    Buffer *oldest_freed, *newest_freed;
    uint64_t freed_bytes;
} Heap;

// NULL if memory ran out.
Buffer *heap_allocate(Heap *heap, uint64_t bytes);
void heap_free(Heap *heap, Buffer *buffer);
void heap_close(Heap *heap);

// The buffer, freed or not, that the address is in or near. NULL if there is none.
Buffer *heap_find(const Heap *heap, uintptr_t address);

// A place in memory as a message gives it: "offset 12 of a buffer of 40 bytes".
typedef struct {
    char text[96];
} Place;

Place heap_describe(const Heap *heap, uintptr_t address);
