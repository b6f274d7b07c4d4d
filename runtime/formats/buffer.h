// Memory that grows, for what has no known size until all of it has been read.
#pragma once
#include "formats/failure.h"

// Starts as zeros. The owner frees `bytes`.
typedef struct {
    char *bytes;
    size_t size, capacity;
} Buffer;

// Adds `more` bytes at the end, and returns the first of them, or NULL. Earlier bytes may move.
void *buffer_extend(Buffer *buffer, size_t more, Failure *failure);
