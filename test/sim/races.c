// Each kernel is launched with its synchronisation whole, and with each part of it left out.
#include "harness.h"

enum { NOTHING, BY_SHUFFLE, BY_WARP_BARRIER, BY_BARRIER };

static void synchronise(SimThread *self, Slot means) {
    if (means == BY_SHUFFLE) SHUFFLE(0, 0);
    if (means == BY_WARP_BARRIER) WARP_BARRIER();
    if (means == BY_BARRIER) BARRIER();
}

// Each thread reads its partner's word and then overwrites its own: (distance, after the store, after the load).
KERNEL(exchange) {
    STORE(SHARED + self->thread, 0);
    BARRIER();
    STORE(SHARED + self->thread, 1);
    synchronise(self, arguments[2]);
    LOAD(SHARED + (self->thread ^ arguments[1]));
    synchronise(self, arguments[3]);
    STORE(SHARED + self->thread, 2);
}

// All read one word, and one thread overwrites it. It may well have been the last to read, in the last warp.
KERNEL(overwrite_broadcast) {
    LOAD(WORDS(1));
    synchronise(self, arguments[2]);
    if (ATOMIC_ADD(WORDS(1) + 1, 1) == self->blocks * 64 - 1) STORE(WORDS(1), 1);
}

// The table's owner also makes the first atomic, which must not hide its store from the others.
KERNEL(clear_then_add) {
    if (self->thread == 0) STORE(WORDS(1), 0);
    if (self->thread == 0) ATOMIC_ADD(WORDS(1), 1);
    synchronise(self, arguments[2]);
    ATOMIC_ADD(WORDS(1), 1);
}

// Block B makes an access of kind arguments[2 + B], on line 10 + B.
KERNEL(pair) {
    announce(self, WORDS(1), 4, arguments[2 + self->block], (uint64_t)(10 + self->block) << 32 | self->block);
}

// Thread 0 stores 8 bytes, and the others one byte each, from an offset.
KERNEL(mixed_widths) {
    if (self->thread == 0) TOUCH(ACCESS_STORE, WORDS(1) + 400, 8);
    if (self->thread != 0) TOUCH(ACCESS_STORE, (char *)(WORDS(1) + 400) + arguments[2] + self->thread - 1, 1);
}

enum { NO_RELEASE = 1, NO_ACQUIRE = 2, LATE_STORE = 4, NO_FIRST_BARRIER = 8, NO_LAST_BARRIER = 16 };

// Block 0 hands a word to block 1. In each, thread 40 has the data and thread 0 the flag.
KERNEL(message) {
    uint32_t *data = WORDS(1), *flag = data + 1;
    Slot omitted = arguments[2];
    if (self->block == 0) {
        if (self->thread == 40) STORE(data, 1);
        if (!(omitted & NO_FIRST_BARRIER)) BARRIER();
        if (self->thread != 0) return;
        if (!(omitted & NO_RELEASE)) FENCE();
        if (omitted & LATE_STORE) STORE(data, 2);
        ATOMIC_STORE(flag, 1);
        return;
    }
    while (self->thread == 0 && !ATOMIC_LOAD(flag)) {
    }
    if (self->thread == 0 && !(omitted & NO_ACQUIRE)) FENCE();
    if (!(omitted & NO_LAST_BARRIER)) BARRIER();
    if (self->thread == 40) LOAD(data);
}

enum { BY_UPDATE, BY_STORE, BY_FENCED_STORE };

// Block 0 releases, block 1 passes the flag on, and block 2 acquires. They wait for their turns on another word.
KERNEL(relay) {
    uint32_t *data = WORDS(1), *flag = data + 1, *turn = data + 2;
    while (ATOMIC_LOAD(turn) != self->block) {
    }
    if (self->block == 0) STORE(data, 1);
    ATOMIC_LOAD(flag);
    if (self->block != 1 || arguments[2] == BY_FENCED_STORE) FENCE();
    if (self->block == 2) LOAD(data);
    TOUCH(arguments[2] == BY_UPDATE ? ACCESS_ATOMIC_UPDATE : ACCESS_ATOMIC_STORE, flag, 4);
    *turn += 1; // unannounced, so that it orders nothing
}

// Whoever is last to arrive resets the counter, or else whoever is first.
KERNEL(reset_counter) {
    if (ATOMIC_ADD(WORDS(1), 1) == arguments[2]) STORE(WORDS(1), 1);
}

static void check_barriers(void) {
    launch("block_barriers", exchange, (Shape){3, 64, 256, {32, BY_BARRIER, BY_BARRIER}});
    launch("warp_barriers", exchange, (Shape){3, 64, 256, {1, BY_WARP_BARRIER, BY_WARP_BARRIER}});
    launch("no_first", exchange, (Shape){3, 64, 256, {32, NOTHING, BY_BARRIER}});
    launch("no_second", exchange, (Shape){3, 64, 256, {32, BY_BARRIER, NOTHING}});
    launch("across_warps", exchange, (Shape){3, 64, 256, {32, BY_WARP_BARRIER, BY_BARRIER}});
    launch("shuffle", exchange, (Shape){3, 64, 256, {1, BY_SHUFFLE, BY_BARRIER}});
    launch("readers_in_block", overwrite_broadcast, (Shape){1, 64, 0, {zeroed(8), BY_BARRIER}});
    launch("readers_in_other_warp", overwrite_broadcast, (Shape){1, 64, 0, {zeroed(8), BY_WARP_BARRIER}});
    launch("readers_in_other_block", overwrite_broadcast, (Shape){9, 64, 0, {zeroed(8), BY_BARRIER}});
    launch("cleared", clear_then_add, (Shape){1, 64, 0, {zeroed(4), BY_BARRIER}});
    launch("not_cleared", clear_then_add, (Shape){1, 64, 0, {zeroed(4), BY_WARP_BARRIER}});
}

static void check_conflicts(void) {
    Slot word = zeroed(4);
    launch("store_and_load", pair, (Shape){2, 1, 0, {word, ACCESS_STORE, ACCESS_LOAD}});
    for (AccessKind first = 0; first <= ACCESS_ATOMIC_UPDATE; first++) {
        printf("kind %d:", first);
        for (AccessKind second = 0; second <= ACCESS_ATOMIC_UPDATE; second++) {
            gpk_error *error = launch_quietly("pair", pair, (Shape){2, 1, 0, {word, first, second}}, NULL);
            printf(" %s", error ? "race" : "-");
            gpk_error_free(error);
        }
        printf("\n");
    }
    launch("neighbours", mixed_widths, (Shape){1, 9, 0, {zeroed(2000), 8}});
    launch("overlap", mixed_widths, (Shape){1, 9, 0, {zeroed(2000), 7}});
}

static void check_fences(void) {
    launch("fenced", message, (Shape){2, 64, 0, {zeroed(8), 0}});
    launch("no_release", message, (Shape){2, 64, 0, {zeroed(8), NO_RELEASE}});
    launch("no_acquire", message, (Shape){2, 64, 0, {zeroed(8), NO_ACQUIRE}});
    launch("late_store", message, (Shape){2, 64, 0, {zeroed(8), LATE_STORE}});
    launch("no_first_barrier", message, (Shape){2, 64, 0, {zeroed(8), NO_FIRST_BARRIER}});
    launch("no_last_barrier", message, (Shape){2, 64, 0, {zeroed(8), NO_LAST_BARRIER}});
    launch("relay_by_update", relay, (Shape){3, 1, 0, {zeroed(12), BY_UPDATE}});
    launch("relay_by_store", relay, (Shape){3, 1, 0, {zeroed(12), BY_STORE}});
    launch("relay_by_fenced_store", relay, (Shape){3, 1, 0, {zeroed(12), BY_FENCED_STORE}});
    launch("reset_by_last", reset_counter, (Shape){9, 1, 0, {zeroed(4), 8}});
    launch("reset_by_first", reset_counter, (Shape){9, 1, 0, {zeroed(4), 0}});
}

void run_cases(void) {
    check_barriers();
    check_conflicts();
    check_fences();
}
