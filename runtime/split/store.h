// A scalar, or an array that is on no device: in host memory, in a file that has no name, or with the caller.
//
// References are counted. Threads may read and write different elements at once.
#pragma once
#include "core/abi.h"
#include "core/error.h"
#include <stdatomic.h>

// How much host memory the stores of a call may take. Those that would pass it go to files under TMPDIR.
typedef struct {
    uint64_t most_bytes;
    _Atomic uint64_t used_bytes;
    int sharers; // ranks, each of which fills only its part of an array
} Allowance;

typedef struct {
    gpk_type type;
    int rank;
    int64_t shape[GPK_MAX_RANK];
    atomic_int references;

    char *elements;            // if they are in memory
    int file;                  // or -1
    const gpk_store *argument; // whose elements they are
    gpk_store *result;         // likewise, and which cannot be read
    Allowance *allowance;      // if they are its own
    uint64_t room;             // in bytes, of its own memory
    Slot scalar;

    int cells;  // that hold it
    int passes; // that have read windows of it
    // Under several ranks: rank r has the rows from bounds[r] up to bounds[r + 1] along `axis`. NULL if each has all.
    int64_t *bounds;
    int axis;
} Store;

static inline uint64_t bytes_sum(uint64_t a, uint64_t b) { return a < UINT64_MAX - b ? a + b : UINT64_MAX; }

// Its elements are not set yet.
gpk_error *store_create(Allowance *allowance, gpk_type type, int rank, const int64_t *shape, Store **store);
gpk_error *store_of_index(int64_t value, Store **store);
// The caller's structure outlasts the store, unless it has `elements`.
gpk_error *store_of_argument(const gpk_store *argument, Store **store);
gpk_error *store_of_default(const gpk_value_info *parameter, Store **store);
// Gives the result this type and shape. Memory that the result gets outlasts the store.
gpk_error *store_of_result(gpk_store *result, gpk_type type, int rank, const int64_t *shape, Store **store);
// Both take NULL.
Store *store_retain(Store *store);
void store_release(Store *store);
// Takes over the reference to `store`, and releases what was in the place.
void store_replace(Store **place, Store *store);

uint64_t store_bytes(const Store *store);
// Raises the first size, and keeps the elements.
gpk_error *store_grow(Store *store, int64_t rows);
// These count in elements.
gpk_error *store_read(const Store *store, uint64_t first, uint64_t count, void *to);
gpk_error *store_write(Store *store, uint64_t first, uint64_t count, const void *from);
