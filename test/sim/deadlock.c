// Threads that wait for what never comes.
#include "harness.h"

// Without tickets, nothing says that the block before is running.
KERNEL(waits_for_unstarted_block) {
    while (self->block && BALLOT(!ATOMIC_LOAD(WORDS(1) + self->block - 1))) {
    }
    ATOMIC_STORE(WORDS(1) + self->block, 1);
}

KERNEL(never_unlocks) {
    while (ATOMIC_EXCHANGE(WORDS(1), 1)) {
    }
}

void run_cases(void) {
    LAUNCH(waits_for_unstarted_block, 100, 32, 0, {zeroed(400)});
    LAUNCH(never_unlocks, 1, 1, 0, {zeroed(4)});
    LAUNCH(never_unlocks, 2, 64, 0, {zeroed(4)});
}
