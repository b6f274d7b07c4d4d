// Threads that cannot all meet.
#include "harness.h"

KERNEL(two_barriers) {
    if (self->thread < 32)
        BARRIER();
    else
        BARRIER();
}

KERNEL(warp_skips_barrier) {
    if (self->thread >= 32) BARRIER();
}

KERNEL(extra_round) {
    for (int64_t i = 0; i < 2 + (self->thread == 5); i++) BARRIER();
}

KERNEL(two_shuffles) {
    if (LANE % 2)
        SHUFFLE(0, 1);
    else
        SHUFFLE(0, 0);
}

KERNEL(lane_skips_ballot) {
    if (LANE != 9) BALLOT(1);
}

KERNEL(barrier_or_warp_barrier) {
    if (LANE < 16) WARP_BARRIER();
    BARRIER();
}

KERNEL(missing_lane) { SHUFFLE(0, 8); }

KERNEL(warp_exits) {
    BARRIER();
    if (self->thread >= 32) return;
    SHUFFLE(0, 0);
    WARP_BARRIER();
}

void run_cases(void) {
    LAUNCH(two_barriers, 2, 64);
    LAUNCH(warp_skips_barrier, 2, 64);
    LAUNCH(extra_round, 2, 64);
    LAUNCH(two_shuffles, 2, 64);
    LAUNCH(lane_skips_ballot, 2, 64);
    LAUNCH(barrier_or_warp_barrier, 2, 64);
    LAUNCH(missing_lane, 2, 40);
    LAUNCH(warp_exits, 9, 100);
}
