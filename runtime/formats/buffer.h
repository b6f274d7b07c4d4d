// Memory that grows, for what has no known size until all of it has been read.
#pragma once
#include "formats/failure.h"

// Starts as zeros. The owner frees `bytes`.
typedef struct {
    char *bytes;
    size_t size, capacity;
} Buffer;

// Makes the capacity more than `size`.
bool buffer_grow(Buffer *buffer, size_t size, Failure *failure);

// Adds `more` bytes at the end, and returns the first of them, or NULL. Earlier bytes may move.
static inline void *buffer_extend(Buffer *buffer, size_t more, Failure *failure) {
    if (buffer->size + more >= buffer->capacity && !buffer_grow(buffer, buffer->size + more, failure)) return NULL;
    buffer->size += more;
    return buffer->bytes + buffer->size - more;
}
