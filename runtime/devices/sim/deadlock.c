// Threads that wait at different barriers are caught as they arrive, so the only way left to wait for ever is to spin
// on atomics. That cannot be told exactly from a long loop. It is assumed after millions of atomics, from every
// resident block, during which no atomic changed memory, no thread exited or stored to global memory, no block read a
// sector new to it, and no thread worked through a whole share of its turn.
#include "devices/sim/grid.h"
#include <string.h>

enum { IDLE_ATOMICS = 1 << 22, IDLE_ATOMICS_OF_A_BLOCK = 256 };

static bool all_blocks_spin(const Grid *grid) {
    for (const Block *block = grid->blocks; block < grid->blocks + RESIDENT_BLOCKS; block++)
        if (block->live_threads && block->idle_atomics < IDLE_ATOMICS_OF_A_BLOCK) return false;
    return true;
}

bool deadlock_is_reached(Thread *thread, const char *address) {
    Grid *grid = thread->grid;
    Watch *watch = &grid->watch;
    if (watch->progressed || memcmp(watch->word, &watch->before, sizeof watch->before) != 0) {
        watch->progressed = false;
        watch->idle_atomics = 0;
        for (int seat = 0; seat < RESIDENT_BLOCKS; seat++) grid->blocks[seat].idle_atomics = 0;
    }
    watch->word = address - (uintptr_t)address % sizeof watch->before;
    memcpy(&watch->before, watch->word, sizeof watch->before);
    thread->block->idle_atomics++;
    return ++watch->idle_atomics > IDLE_ATOMICS && all_blocks_spin(grid);
}
