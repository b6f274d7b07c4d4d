// Races are found from happens-before, not by seeing them go wrong, so threads need not be mixed finely. They run for
// hundreds of accesses at a time. The seed chooses each turn's warp, the order of its lanes and the size of a share.
#include "devices/sim/grid.h"

// A linear congruential generator with Knuth's constants, whose top bits are good enough for this.
uint64_t turn_random(Grid *grid, uint64_t bound) {
    grid->random = grid->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (grid->random >> 32) * bound >> 32;
}

void turn_wake(Grid *grid, Warp *warp) {
    warp->ready = warp->lanes;
    if (warp != grid->turn.warp) grid->runnable[grid->runnable_count++] = warp;
}

static void count_accesses(Grid *grid, Warp *warp) {
    if (!tally_count(&grid->tally, &warp->log, warp->ready, grid->machine, &grid->counts)) grid_out_of_memory(grid);
}

bool turn_suspend(Thread *thread) {
    Warp *warp = thread->warp;
    warp->ready &= ~lanes_only(thread->lane);
    if (warp->ready) return false;
    count_accesses(thread->grid, warp);
    return true;
}

// A warp that can go on usually does, while its stacks are in cache. NULL if none is ready.
static Warp *choose_warp(Grid *grid, Warp *last) {
    if (last && last->ready) {
        if (tally_is_due(&last->log)) count_accesses(grid, last);
        if (turn_random(grid, 8)) return last;
        grid->runnable[grid->runnable_count++] = last;
    }
    if (!grid->runnable_count) return NULL;
    Warp **place = &grid->runnable[turn_random(grid, grid->runnable_count)], *chosen = *place;
    *place = grid->runnable[--grid->runnable_count];
    return chosen;
}

// A very short share can stop a thread while it holds a lock, which tries the code that waits for it. All others may
// then spin, so the more of them there are, the rarer it is, and contention costs a constant for each acquisition.
static int choose_share(Grid *grid) {
    bool is_short = turn_random(grid, 16 * (grid->runnable_count + 1)) == 0;
    return (int)(is_short ? 1 + turn_random(grid, 8) : TURN_ACCESSES + turn_random(grid, TURN_ACCESSES));
}

static bool begin_turn(Grid *grid) {
    Turn *turn = &grid->turn;
    turn->warp = choose_warp(grid, turn->warp);
    if (!turn->warp) return false;
    turn->remaining = turn->warp->ready;
    turn->descends = turn_random(grid, 2);
    Lanes below = lanes_first((int)turn_random(grid, grid->machine->lanes));
    turn->sooner = turn->descends ? below : ~below;
    turn->accesses = choose_share(grid);
    turn->polls = 1 + (int)turn_random(grid, 16);
    return true;
}

Thread *turn_next(Grid *grid) {
    Turn *turn = &grid->turn;
    if (!turn->remaining && !begin_turn(grid)) return NULL;
    Lanes choices = turn->remaining & turn->sooner ? turn->remaining & turn->sooner : turn->remaining;
    int lane = turn->descends ? lanes_highest(choices) : lanes_lowest(choices);
    turn->remaining &= ~lanes_only(lane);
    turn->accesses_left = turn->accesses;
    turn->polls_left = turn->polls;
    return &turn->warp->threads[lane];
}
