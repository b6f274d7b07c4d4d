// The hardware that the simulator stands for.
#pragma once
#include <stdint.h>

typedef struct {
    const char *target;
    const char *description;
    uint64_t memory_bytes;
    int processors;
    int lanes;             // in a warp; a power of two
    int banks, bank_bytes; // of shared memory; powers of two
    int max_threads, max_shared_bytes;
    int max_dynamic_shared_bytes; // with the others counted in
    int64_t max_blocks, max_launch_threads;
} Machine;

// What holds for every machine.
enum {
    MAX_LANES = 64,
    MAX_BANKS = 64,
    MAX_THREADS = 1024,
    MAX_WARPS = MAX_THREADS / 32,
    MAX_ACCESS_BYTES = 16,
    SECTOR_BYTES = 32,
    // Enough for blocks to race and to wait for each other, and few enough for their stacks to stay in cache.
    RESIDENT_BLOCKS = 4,
};

// A bit for each lane of a warp.
typedef uint64_t Lanes;

static inline Lanes lanes_only(int lane) { return (Lanes)1 << lane; }
static inline Lanes lanes_first(int count) { return count >= MAX_LANES ? ~(Lanes)0 : lanes_only(count) - 1; }
static inline int lanes_lowest(Lanes lanes) { return __builtin_ctzll(lanes); }
static inline int lanes_highest(Lanes lanes) { return MAX_LANES - 1 - __builtin_clzll(lanes); }
