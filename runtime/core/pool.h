// Keeps a device's freed buffers for reuse, so that a warm call asks nothing of the driver.
//
// A device does its work in order, so a buffer can be given out again while its last user is still queued.
#pragma once
#include "devices/device.h"
#include <sys/queue.h>

typedef struct Buffer {
    DeviceAddress address;
    uint64_t capacity;
    uint64_t number;          // in order of creation
    TAILQ_ENTRY(Buffer) link; // while idle
} Buffer;

typedef struct {
    const DeviceKind *kind;
    Device *device;
    TAILQ_HEAD(BufferList, Buffer) idle; // the most recently freed first
    int idle_count;
    uint64_t created_count;
    uint64_t idle_bytes, busy_bytes, most_busy_bytes;
} Pool;

void pool_init(Pool *pool, const DeviceKind *kind, Device *device);
// Lack of memory gives a sentence that names the size.
gpk_error *pool_take(Pool *pool, uint64_t bytes, Buffer **buffer);
// NULL is fine.
void pool_give(Pool *pool, Buffer *buffer);
// Frees every idle buffer.
void pool_trim(Pool *pool);
