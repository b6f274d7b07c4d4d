#include "formats/buffer.h"
#include <stdlib.h>

bool buffer_grow(Buffer *buffer, size_t size, Failure *failure) {
    size_t capacity = size + size / 2 + 64;
    char *bytes = realloc(buffer->bytes, capacity);
    if (!bytes) return failure_out_of_memory(failure, capacity);
    buffer->bytes = bytes;
    buffer->capacity = capacity;
    return true;
}
