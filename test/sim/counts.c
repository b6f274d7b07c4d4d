// Kernels whose counts can be worked out by hand.
#include "harness.h"

// (buffer, bytes, stride in bytes, kind). Every block makes the same accesses.
KERNEL(strided) { TOUCH(arguments[4], (char *)WORDS(1) + self->thread * arguments[3], arguments[2]); }

KERNEL(read_twice_then_write) {
    LOAD(WORDS(1) + self->thread);
    LOAD(WORDS(1) + self->thread);
    STORE(WORDS(1) + self->thread, 1);
}

// Odd and even lanes read the same four sectors, from different points.
KERNEL(branches) {
    if (LANE % 2)
        LOAD(WORDS(1) + LANE);
    else
        LOAD(WORDS(1) + LANE);
}

// Lane L reads the first L + 1 rows of 32 words.
KERNEL(ragged) {
    for (uint32_t row = 0; row <= LANE; row++) LOAD(WORDS(1) + row * 32 + LANE);
}

// Lanes take turns at one point, with or without converging in between.
KERNEL(turns) {
    for (uint32_t turn = 0; turn < 8; turn++) {
        if (LANE == turn) LOAD(WORDS(1) + LANE);
        if (arguments[2]) BALLOT(0);
    }
}

// Long enough to be counted piecemeal, with odd lanes ever further behind.
KERNEL(drifting) {
    for (uint32_t row = 0; row < 5000; row++) {
        if (LANE % 2) LOAD(WORDS(1));
        LOAD(WORDS(1) + row * 32 + LANE);
    }
}

KERNEL(long_thread) {
    for (Slot i = 0; i < arguments[2]; i++) LOAD(WORDS(1) + i % 16);
}

// (bytes, stride in bytes, how many neighbouring lanes share an address)
KERNEL(banks) { TOUCH(ACCESS_RACING_STORE, (char *)self->shared + LANE / arguments[3] * arguments[2], arguments[1]); }

static void count(const char *name, SimKernel *kernel, Shape shape) {
    gpk_counts counts = {0};
    require(launch_quietly(name, kernel, shape, &counts));
    printf("%s: read %" PRIu64 " written %" PRIu64 " sectors %" PRIu64 " traffic %" PRIu64 " depth %" PRIu64
           " atomics %" PRIu64 " conflicts %" PRIu64 "\n",
           name, counts.bytes_read, counts.bytes_written, counts.sector_bytes, counts.traffic_bytes, counts.depth,
           counts.atomics, counts.bank_conflicts);
}

static void count_conflicts(Slot bytes, Slot stride, Slot sharing) {
    char name[64];
    snprintf(name, sizeof name, "%d bytes, %d apart, %d sharing", (int)bytes, (int)stride, (int)sharing);
    count(name, banks, (Shape){1, 32, 8192, {bytes, stride, sharing}});
}

void run_cases(void) {
    Slot buffer = zeroed(5000 * 128);
    count("coalesced", strided, (Shape){9, 64, 0, {buffer, 4, 4, ACCESS_LOAD}});
    count("shifted", strided, (Shape){1, 64, 0, {buffer + 4, 4, 4, ACCESS_LOAD}});
    count("wide", strided, (Shape){1, 64, 0, {buffer, 16, 16, ACCESS_STORE}});
    count("scattered", strided, (Shape){1, 40, 0, {buffer, 1, 4096, ACCESS_LOAD}});
    count("broadcast", strided, (Shape){2, 64, 0, {buffer, 8, 0, ACCESS_RACING_STORE}});
    count("atomic_load", strided, (Shape){2, 64, 0, {buffer, 4, 4, ACCESS_ATOMIC_LOAD}});
    count("atomic_store", strided, (Shape){2, 64, 0, {buffer, 4, 4, ACCESS_ATOMIC_STORE}});
    count("repeated", read_twice_then_write, (Shape){1, 32, 0, {buffer}});
    count("branches", branches, (Shape){1, 32, 0, {buffer}});
    count("ragged", ragged, (Shape){1, 32, 0, {buffer}});
    count("together", turns, (Shape){1, 32, 0, {buffer, false}});
    count("apart", turns, (Shape){1, 32, 0, {buffer, true}});
    count("drifting", drifting, (Shape){1, 32, 0, {buffer}});
    count("long_thread", long_thread, (Shape){1, 1, 0, {buffer, 100000}});
    static const Slot patterns[][3] = {{4, 4, 1}, {4, 8, 1}, {4, 128, 1}, {4, 132, 1}, {4, 128, 32}, {4, 128, 8},
                                       {1, 1, 1}, {8, 8, 1}, {8, 16, 1},  {16, 16, 1}, {16, 128, 1}, {16, 128, 8}};
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++)
        count_conflicts(patterns[i][0], patterns[i][1], patterns[i][2]);
}
