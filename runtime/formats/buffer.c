#include "formats/buffer.h"
#include <stdlib.h>

void *buffer_extend(Buffer *buffer, size_t more, Failure *failure) {
    size_t size = buffer->size + more;
    if (size >= buffer->capacity) {
        size_t capacity = size + size / 2 + 64;
        char *bytes = realloc(buffer->bytes, capacity);
        if (!bytes) {
            failure_out_of_memory(failure, capacity);
            return NULL;
        }
        buffer->bytes = bytes;
        buffer->capacity = capacity;
    }
    buffer->size = size;
    return buffer->bytes + size - more;
}
