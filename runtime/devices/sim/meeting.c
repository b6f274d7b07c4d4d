// Every thread of the block must reach a barrier, and every lane of the warp a warp barrier, a shuffle or a ballot,
// all at the same point. Whichever thread makes that impossible, by arriving elsewhere or by exiting, is at fault.
#include "devices/sim/grid.h"
#include <inttypes.h>

static const char *const names[] = {
    [MEETING_BARRIER] = "barrier", [MEETING_WARP_BARRIER] = "warp barrier",   [MEETING_SHUFFLE] = "shuffle",
    [MEETING_BALLOT] = "ballot",   [MEETING_MATRICES] = "matrix instruction",
};

static _Noreturn void fault_divergence(Thread *thread, const Meeting *meeting, MeetingKind kind, uint64_t point) {
    if (meeting->exited)
        grid_fault(thread->grid, point, "divergent %s: thread %" PRId64 " has exited", names[kind],
                   meeting->exited->view.thread);
    grid_fault(thread->grid, point, "divergent %s: thread %" PRId64 " waits elsewhere, at a %s on line %" PRIu32,
               names[kind], meeting->first->view.thread, names[meeting->kind], point_line(meeting->point));
}

static inline void attend(Thread *thread, Meeting *meeting, MeetingKind kind, uint64_t point) {
    if (meeting->exited || (meeting->first && (meeting->kind != kind || meeting->point != point)))
        fault_divergence(thread, meeting, kind, point);
    if (meeting->first) return;
    meeting->first = thread;
    meeting->kind = kind;
    meeting->point = point;
}

static void leave(Thread *thread, Meeting *meeting) {
    if (meeting->first)
        grid_fault(thread->grid, meeting->point, "divergent %s: this thread exits while thread %" PRId64 " waits",
                   names[meeting->kind], meeting->first->view.thread);
    meeting->exited = thread;
}

void meeting_leave(Thread *thread) {
    leave(thread, &thread->warp->meeting);
    leave(thread, &thread->block->meeting);
}

static void release_warp(Grid *grid, Warp *warp) {
    warp->meeting.first = NULL;
    warp->round++;
    turn_wake(grid, warp);
}

// ---- What orders memory ----

static Stamp tick(Thread *thread, uint64_t point) {
    Grid *grid = thread->grid;
    if (grid->order.exhausted) grid_out_of_memory(grid);
    if (__builtin_add_overflow(thread->block->time, grid->order.tick, &thread->block->time))
        grid_fault(grid, point,
                   "the simulator can follow %" PRIu64 " barriers and fences in each of %" PRId64
                   " blocks, and no more",
                   UINT64_MAX / grid->order.tick - 1, thread->view.blocks);
    return thread->block->time;
}

static void gather(Thread *thread, Meeting *meeting) {
    if (thread->clock.acquired)
        meeting->gathered = order_join(&thread->grid->order, meeting->gathered, thread->clock.acquired);
}

static void conclude(Thread *thread, Meeting *meeting) {
    meeting->time = tick(thread, meeting->point);
    meeting->acquired = meeting->gathered;
    meeting->gathered = 0;
    meeting->first = NULL;
}

void meeting_barrier(SimThread *view, uint64_t point) {
    Thread *thread = (Thread *)view;
    Grid *grid = thread->grid;
    Block *block = thread->block;
    attend(thread, &thread->warp->meeting, MEETING_BARRIER, point);
    attend(thread, &block->meeting, MEETING_BARRIER, point);
    gather(thread, &block->meeting);
    turn_suspend(thread);
    if (++block->arrived_threads == block->live_threads) {
        block->arrived_threads = 0;
        conclude(thread, &block->meeting);
        for (int i = 0; i < grid->warp_count; i++) release_warp(grid, &block->warps[i]);
    }
    grid_yield(grid);
    order_pass_barrier(&grid->order, &thread->clock, block->meeting.time, block->meeting.acquired);
}

void meeting_warp_barrier(SimThread *view, uint64_t point) {
    Thread *thread = (Thread *)view;
    Meeting *meeting = &thread->warp->meeting;
    attend(thread, meeting, MEETING_WARP_BARRIER, point);
    gather(thread, meeting);
    if (turn_suspend(thread)) {
        conclude(thread, meeting);
        release_warp(thread->grid, thread->warp);
    }
    grid_yield(thread->grid);
    order_pass_warp_barrier(&thread->grid->order, &thread->clock, meeting->time, meeting->acquired);
}

void meeting_fence(SimThread *view, uint64_t point) {
    Thread *thread = (Thread *)view;
    order_pass_fence(&thread->grid->order, &thread->clock, tick(thread, point));
}

// ---- What exchanges values ----

static void wait_for_warp(Thread *thread) {
    if (turn_suspend(thread)) release_warp(thread->grid, thread->warp);
    grid_yield(thread->grid);
}

void meeting_of_matrices(Thread *thread, uint64_t point) {
    attend(thread, &thread->warp->meeting, MEETING_MATRICES, point);
    wait_for_warp(thread);
}

// As on the hardware, only the low bits of `from_lane` count.
uint32_t meeting_shuffle(SimThread *view, uint32_t word, uint32_t from_lane, uint64_t point) {
    Thread *thread = (Thread *)view;
    Warp *warp = thread->warp;
    int source = (int)(from_lane & (thread->grid->machine->lanes - 1));
    if (!(warp->lanes & lanes_only(source)))
        grid_fault(thread->grid, point, "divergent shuffle: the block ends before lane %d of this warp", source);
    attend(thread, &warp->meeting, MEETING_SHUFFLE, point);
    uint32_t *words = warp->words[warp->round % 2];
    words[thread->lane] = word;
    wait_for_warp(thread);
    return words[source];
}

uint64_t meeting_ballot(SimThread *view, uint32_t vote, uint64_t point) {
    Thread *thread = (Thread *)view;
    Warp *warp = thread->warp;
    attend(thread, &warp->meeting, MEETING_BALLOT, point);
    Lanes *votes = &warp->votes[warp->round % 2];
    if (warp->meeting.first == thread) *votes = 0;
    if (vote) *votes |= lanes_only(thread->lane);
    wait_for_warp(thread);
    return *votes;
}
