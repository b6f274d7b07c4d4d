#include "core/pool.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_IDLE_BUFFERS = 256,
    SPARE_BYTES = 16 << 20,
    FINEST_STEP = 256,
    COARSEST_STEP = 2 << 20, // a page of a GPU
};

// More than any device has, and little enough that no sum here overflows.
#define LARGEST_BUFFER (UINT64_C(1) << 56)

void pool_init(Pool *pool, const DeviceKind *kind, Device *device) {
    *pool = (Pool){kind, device, .cap = POOL_NO_CAP};
    TAILQ_INIT(&pool->idle);
}

// Sixteen steps to a doubling, so that an array which grows by a little fits its old buffer.
static uint64_t round_up(uint64_t bytes) {
    if (bytes <= FINEST_STEP) return FINEST_STEP;
    uint64_t step = (UINT64_C(1) << (63 - __builtin_clzll(bytes))) / 16;
    step = step < FINEST_STEP ? FINEST_STEP : step > COARSEST_STEP ? COARSEST_STEP : step;
    return (bytes + step - 1) & ~(step - 1);
}

uint64_t pool_capacity(const Pool *pool, uint64_t bytes) {
    return pool->kind->pooled && bytes <= LARGEST_BUFFER ? round_up(bytes) : bytes;
}

static void remove_idle(Pool *pool, Buffer *buffer) {
    TAILQ_REMOVE(&pool->idle, buffer, link);
    pool->idle_count--;
    pool->idle_bytes -= buffer->capacity;
}

static void destroy(Pool *pool, Buffer *buffer) {
    if (!buffer->is_borrowed) pool->kind->free(pool->device, buffer->address);
    free(buffer);
}

// Frees the buffers that have been idle longest, until the rest are within both limits.
static void shrink(Pool *pool, int count, uint64_t bytes) {
    Buffer *oldest = TAILQ_LAST(&pool->idle, BufferList);
    while (oldest && (pool->idle_count > count || pool->idle_bytes > bytes)) {
        Buffer *next = TAILQ_PREV(oldest, BufferList, link);
        remove_idle(pool, oldest);
        destroy(pool, oldest);
        oldest = next;
    }
}

void pool_trim(Pool *pool) { shrink(pool, 0, 0); }

void pool_set_cap(Pool *pool, uint64_t cap) {
    pool->cap = cap;
    shrink(pool, MOST_IDLE_BUFFERS, cap - pool->busy_bytes);
}

// The order in which buffers were freed plays no part. So a repeated call gets the same addresses again, and a loop
// soon comes back to its own, which is what lets their launches be replayed.
static bool is_better(const Buffer *a, const Buffer *b) {
    return a->capacity != b->capacity ? a->capacity < b->capacity : a->number < b->number;
}

// The smallest that holds `capacity` and wastes at most half as much again.
static Buffer *find_idle(const Pool *pool, uint64_t capacity) {
    Buffer *best = NULL;
    for (Buffer *buffer = TAILQ_FIRST(&pool->idle); buffer; buffer = TAILQ_NEXT(buffer, link)) {
        bool fits = buffer->capacity >= capacity && buffer->capacity <= capacity + (pool->is_exact ? 0 : capacity / 2);
        if (fits && (!best || is_better(buffer, best))) best = buffer;
    }
    return best;
}

// The pool grows only here, and to no more than twice the most that was ever in use, so sizes that keep changing cannot
// fill the device.
static gpk_error *allocate(Pool *pool, uint64_t capacity, DeviceAddress *address) {
    uint64_t busy = pool->busy_bytes + capacity;
    uint64_t most = busy > pool->most_busy_bytes ? busy : pool->most_busy_bytes;
    shrink(pool, MOST_IDLE_BUFFERS, 2 * most + SPARE_BYTES - busy);

    gpk_error *error = pool->kind->allocate(pool->device, capacity, address);
    if (gpk_error_status(error) != GPK_ERROR_MEMORY || pool->idle_count == 0) return error;
    gpk_error_free(error);
    pool_trim(pool);
    return pool->kind->allocate(pool->device, capacity, address);
}

SpelledBytes pool_spell_bytes(uint64_t bytes) {
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    int unit = 0;
    while (bytes >> (10 * (unit + 1)) >= 1024) unit++;
    SpelledBytes spelled;
    snprintf(spelled.text, sizeof spelled.text, "%" PRIu64 " bytes (%" PRIu64 " %s)", bytes,
             ((bytes >> (10 * unit + 9)) + 1) / 2, units[unit]);
    return spelled;
}

static gpk_error *out_of_memory(Pool *pool, uint64_t bytes) {
    if (__builtin_add_overflow(pool->busy_bytes, pool_capacity(pool, bytes), &pool->wanted_bytes))
        pool->wanted_bytes = UINT64_MAX;
    if (bytes == UINT64_MAX)
        return error_new(GPK_ERROR_MEMORY, "out of memory: an array is too large, at 2^64 bytes or more");
    return error_new(GPK_ERROR_MEMORY, "out of memory on %s: cannot allocate %s beside the %" PRIu64 " in use",
                     pool->kind->name, pool_spell_bytes(bytes).text, pool->busy_bytes);
}

static gpk_error *create(Pool *pool, uint64_t bytes, uint64_t capacity, Buffer **buffer) {
    Buffer *fresh = malloc(sizeof *fresh);
    if (!fresh) return error_no_host_memory();
    *fresh = (Buffer){.capacity = capacity, .number = pool->created_count++};
    shrink(pool, MOST_IDLE_BUFFERS, pool->cap - pool->busy_bytes - capacity);
    gpk_error *error = allocate(pool, capacity, &fresh->address);
    if (!error) {
        *buffer = fresh;
        return NULL;
    }
    free(fresh);
    if (gpk_error_status(error) != GPK_ERROR_MEMORY) return error;
    gpk_error_free(error);
    return out_of_memory(pool, bytes);
}

static bool has_room(const Pool *pool, uint64_t bytes) {
    return bytes <= LARGEST_BUFFER && pool_capacity(pool, bytes) <= pool->cap - pool->busy_bytes;
}

static void count_as_busy(Pool *pool, const Buffer *buffer) {
    pool->busy_bytes += buffer->capacity;
    if (pool->busy_bytes > pool->most_busy_bytes) pool->most_busy_bytes = pool->busy_bytes;
    if (pool->busy_bytes > pool->peak_bytes) pool->peak_bytes = pool->busy_bytes;
}

gpk_error *pool_take(Pool *pool, uint64_t bytes, Buffer **buffer) {
    *buffer = NULL;
    if (!has_room(pool, bytes)) return out_of_memory(pool, bytes);
    uint64_t capacity = pool_capacity(pool, bytes);
    *buffer = find_idle(pool, capacity);
    if (*buffer) remove_idle(pool, *buffer);
    gpk_error *error = *buffer ? NULL : create(pool, bytes, capacity, buffer);
    if (*buffer) count_as_busy(pool, *buffer);
    return error;
}

gpk_error *pool_borrow(Pool *pool, DeviceAddress address, uint64_t bytes, Buffer **buffer) {
    *buffer = NULL;
    if (!has_room(pool, bytes)) return out_of_memory(pool, bytes);
    if (!(*buffer = malloc(sizeof **buffer))) return error_no_host_memory();
    **buffer = (Buffer){address, pool_capacity(pool, bytes), .is_borrowed = true};
    count_as_busy(pool, *buffer);
    shrink(pool, MOST_IDLE_BUFFERS, pool->cap - pool->busy_bytes);
    return NULL;
}

void pool_give(Pool *pool, Buffer *buffer) {
    if (!buffer) return;
    pool->busy_bytes -= buffer->capacity;
    if (!pool->kind->pooled || buffer->is_borrowed) {
        destroy(pool, buffer);
        return;
    }
    TAILQ_INSERT_HEAD(&pool->idle, buffer, link);
    pool->idle_bytes += buffer->capacity;
    if (++pool->idle_count > MOST_IDLE_BUFFERS) shrink(pool, MOST_IDLE_BUFFERS, UINT64_MAX);
}
