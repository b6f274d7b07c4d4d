// Correct kernels that wait for each other must finish, with the right results and no fault.
#include "kernels.h"

// A stack holds a kernel's locals across switches.
KERNEL(large_locals) {
    volatile uint32_t locals[4096];
    for (uint32_t i = 0; i < 4096; i++) locals[i] = i + self->thread;
    BARRIER();
    uint32_t total = 0;
    for (uint32_t i = 0; i < 4096; i++) total += locals[i] - i;
    ATOMIC_ADD(WORDS(1), total);
}

// Folds the order in which threads arrive into one number.
KERNEL(arrivals) {
    uint32_t place = ATOMIC_ADD(WORDS(1), 1);
    ATOMIC_ADD(WORDS(1) + 1, place * (uint32_t)global_thread(self));
}

static void check_locks(Slot bins) {
    Slot table = zeroed(12 * bins);
    uint32_t total = 0;
    LAUNCH(locks, 12, BLOCK, 0, {table, bins, 4});
    for (Slot i = 0; i < bins; i++) total += word_at(table, 3 * i + 1);
    printf("%" PRIu32 "\n", total);
}

void run_cases(void) {
    enum { TILES = 100, N = TILES * BLOCK };
    Slot input = counting(N), done = zeroed(8), sums = allocate(4 * TILES), counter = zeroed(4), bins = zeroed(1024);
    LAUNCH(last_block, 150, BLOCK, 20, {input, N, allocate(600), done});
    printf("%" PRIu32 "\n", word_at(done, 1));
    LAUNCH(look_back, TILES, BLOCK, 20, {input, sums, zeroed(8 * TILES), zeroed(4)});
    printf("%" PRIu32 " %" PRIu32 "\n", word_at(sums, 49), word_at(sums, TILES - 1));
    check_locks(1);
    check_locks(37);
    LAUNCH(compare_and_swap, 12, BLOCK, 0, {counter, 10});
    printf("%" PRIu32 "\n", word_at(counter, 0));
    LAUNCH(histogram, 7, BLOCK, 1024, {input, N, bins});
    printf("%" PRIu32 " %" PRIu32 "\n", word_at(bins, 0), word_at(bins, 255));
    LAUNCH(large_locals, 1, 40, 0, {counter = zeroed(4)});
    printf("%" PRIu32 "\n", word_at(counter, 0));
    LAUNCH(arrivals, 9, BLOCK, 0, {counter = zeroed(8)});
    printf("order %" PRIu32 "\n", word_at(counter, 1));
}
