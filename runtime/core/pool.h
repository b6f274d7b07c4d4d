// Keeps a device's freed buffers for reuse, so that a warm call asks nothing of the driver.
//
// A device does its work in order, so a buffer can be given out again while its last user is still queued.
#pragma once
#include "devices/device.h"
#include <sys/queue.h>

typedef struct Buffer {
    DeviceAddress address;
    uint64_t capacity;
    uint64_t number; // in order of creation
    bool is_borrowed;
    TAILQ_ENTRY(Buffer) link; // while idle
} Buffer;

typedef struct {
    const DeviceKind *kind;
    Device *device;
    TAILQ_HEAD(BufferList, Buffer) idle; // the most recently freed first
    int idle_count;
    uint64_t created_count;
    uint64_t idle_bytes, busy_bytes, most_busy_bytes;
    uint64_t cap; // on busy and idle bytes together
    // Buffers serve only the size that they were made for, so that what fits under the cap depends on no earlier use.
    bool is_exact;
    // For the user to reset: the most that was busy, and what would have been if the last refusal had not happened.
    uint64_t peak_bytes, wanted_bytes;
} Pool;

#define POOL_NO_CAP UINT64_MAX

void pool_init(Pool *pool, const DeviceKind *kind, Device *device);
// Lack of memory gives a sentence that names the size.
gpk_error *pool_take(Pool *pool, uint64_t bytes, Buffer **buffer);
// Counts other memory against the cap, as if it had been taken.
gpk_error *pool_borrow(Pool *pool, DeviceAddress address, uint64_t bytes, Buffer **buffer);
// NULL is fine.
void pool_give(Pool *pool, Buffer *buffer);
// What a buffer of so many bytes counts for.
uint64_t pool_capacity(const Pool *pool, uint64_t bytes);
// The cap is not below what is busy.
void pool_set_cap(Pool *pool, uint64_t cap);
// Frees every idle buffer.
void pool_trim(Pool *pool);

// As in "4096 bytes (4 KiB)".
typedef struct {
    char text[48];
} SpelledBytes;
SpelledBytes pool_spell_bytes(uint64_t bytes);
