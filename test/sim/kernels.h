// Correct kernels in the forms that schedules produce, for the tests and the benchmark.
#pragma once
#include "harness.h"

enum { BLOCK = 128, WARPS = BLOCK / 32 };

static inline int64_t global_thread(const SimThread *self) { return self->block * BLOCK + self->thread; }

// Uses the first WARPS words of shared memory.
static inline uint32_t block_sum(SimThread *self, uint32_t value) {
    value = warp_sum(self, value);
    if (LANE == 0) STORE(SHARED + self->thread / 32, value);
    BARRIER();
    return warp_sum(self, LANE < WARPS ? LOAD(SHARED + LANE) : 0);
}

// (input, its length, partials, {blocks done, result}). The block that ends last adds up the partials.
KERNEL(last_block) {
    uint32_t total = 0, *partials = WORDS(3), *done = WORDS(4), *is_last = SHARED + WARPS;
    for (Slot i = global_thread(self); i < arguments[2]; i += self->blocks * BLOCK) total += LOAD(WORDS(1) + i);
    total = block_sum(self, total);
    if (self->thread == 0) {
        STORE(partials + self->block, total);
        FENCE();
        uint32_t before = ATOMIC_ADD(done, 1);
        STORE(is_last, before == self->blocks - 1);
        FENCE();
    }
    BARRIER();
    if (!LOAD(is_last)) return;
    total = 0;
    for (int64_t i = self->thread; i < self->blocks; i += BLOCK) total += LOAD(partials + i);
    total = block_sum(self, total);
    if (self->thread == 0) STORE(done, 0);
    if (self->thread == 0) STORE(done + 1, total);
}

enum { EMPTY, TOTAL, PREFIX };

static inline uint32_t sum_before(SimThread *self, uint64_t *board, int64_t tile) {
    uint32_t before = 0;
    for (int64_t mine = tile - 32 + LANE;; mine -= 32) {
        uint64_t word = (uint64_t)PREFIX << 32;
        do {
            if (mine >= 0) word = ATOMIC_LOAD(board + mine);
        } while (BALLOT(word >> 32 == EMPTY));
        uint64_t prefixes = BALLOT(word >> 32 == PREFIX);
        before += warp_sum(self, prefixes >> LANE > 1 ? 0 : (uint32_t)word);
        if (prefixes) return before;
    }
}

// (input, the sum through each tile, board, ticket counter), by decoupled look-back.
KERNEL(look_back) {
    uint64_t *board = host_pointer(arguments[3]);
    uint32_t ticket = self->thread == 0 ? ATOMIC_ADD(WORDS(4), 1) : 0;
    if (self->thread == 0) STORE(SHARED + WARPS, ticket);
    BARRIER();
    int64_t tile = LOAD(SHARED + WARPS);
    uint32_t total = block_sum(self, LOAD(WORDS(1) + tile * BLOCK + self->thread));
    if (self->thread >= 32) return;
    if (LANE == 0) ATOMIC_STORE(board + tile, (uint64_t)TOTAL << 32 | total);
    total += sum_before(self, board, tile);
    if (LANE == 0) ATOMIC_STORE(board + tile, (uint64_t)PREFIX << 32 | total);
    if (LANE == 0) STORE(WORDS(2) + tile, total);
}

// ({lock, count, largest} for each bin, bins, rounds). `largest` is read by every holder, but seldom written.
KERNEL(locks) {
    for (Slot round = 0; round < arguments[3]; round++) {
        uint32_t key = (uint32_t)(global_thread(self) * arguments[3] + round) * 2654435761u;
        uint32_t *bin = WORDS(1) + 3 * ((key >> 8) % arguments[2]);
        while (ATOMIC_EXCHANGE(bin, 1)) {
        }
        FENCE();
        STORE(bin + 1, LOAD(bin + 1) + 1);
        if (LOAD(bin + 2) < key) STORE(bin + 2, key);
        FENCE();
        ATOMIC_STORE(bin, 0);
    }
}

// (counter, rounds)
KERNEL(compare_and_swap) {
    uint32_t *counter = WORDS(1);
    for (Slot round = 0; round < arguments[2]; round++) {
        uint32_t expected, found = ATOMIC_LOAD(counter);
        do {
            expected = found;
            TOUCH(ACCESS_ATOMIC_UPDATE, counter, 4);
            found = *counter;
            if (found == expected) *counter = expected + 1;
        } while (found != expected);
    }
}

// (keys, their number, 256 bins), through a table in shared memory.
KERNEL(histogram) {
    for (int64_t i = self->thread; i < 256; i += BLOCK) STORE(SHARED + i, 0);
    BARRIER();
    for (Slot i = global_thread(self); i < arguments[2]; i += self->blocks * BLOCK) {
        uint32_t key = LOAD(WORDS(1) + i);
        ATOMIC_ADD(SHARED + key % 256, 1);
    }
    BARRIER();
    for (int64_t i = self->thread; i < 256; i += BLOCK) ATOMIC_ADD(WORDS(3) + i, LOAD(SHARED + i));
}
