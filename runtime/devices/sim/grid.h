// Running a launch. Inside the simulator, this is the state that its parts share:
//
//   grid.c       starts and ends launches, blocks and threads, and reports faults
//   turn.c       chooses the thread that runs next
//   access.c     checks and counts what kernels do to memory
//   meeting.c    barriers, shuffles, ballots and fences
//   tensor*.c    tensor cores, as tensor.h lists them
//   deadlock.c   tells waiting from waiting for ever
#pragma once
#include "devices/device.h"
#include "devices/sim/fiber.h"
#include "devices/sim/heap.h"
#include "devices/sim/shadow.h"
#include "devices/sim/tally.h"
#include "devices/sim/tensor.h"

typedef struct Grid Grid;
typedef struct Block Block;
typedef struct Warp Warp;

typedef struct Thread {
    SimThread view;
    Grid *grid;
    Block *block;
    Warp *warp;
    Fiber *fiber; // NULL unless it has started and not exited
    int lane;
    uint64_t depth;
    Clock clock;
} Thread;

typedef enum { MEETING_BARRIER, MEETING_WARP_BARRIER, MEETING_SHUFFLE, MEETING_BALLOT, MEETING_MATRICES } MeetingKind;

// Where the threads of a warp or a block wait for each other.
typedef struct {
    const Thread *first; // to arrive, or NULL if nobody waits
    MeetingKind kind;
    uint64_t point;
    const Thread *exited; // any one that has, after which there can be no meeting
    Event gathered;       // what those who have arrived have acquired
    // From the last barrier. It cannot be overwritten until every thread has read it and arrived again.
    Stamp time;
    Event acquired;
} Meeting;

struct Warp {
    Thread *threads;
    Lanes lanes; // that exist
    Lanes ready; // neither waiting nor exited
    Meeting meeting;
    // Shuffles and ballots alternate between two places, since a lane may reach the next before others have read this.
    unsigned round;
    uint32_t words[2][MAX_LANES];
    Lanes votes[2];
    WarpLog log;
};

// A seat for a resident block.
struct Block {
    int seat;
    int64_t index;
    int live_threads, arrived_threads;
    Meeting meeting;
    Stamp time;
    Region shared;
    Shadow shared_shadow;
    TensorBlock *tensor; // NULL until the block uses tensor cores
    uint64_t idle_atomics;
    Warp warps[MAX_WARPS];
    Thread threads[MAX_THREADS];
};

// One warp's lanes, each running until it waits, exits or has had its share.
typedef struct {
    Warp *warp;
    Lanes remaining;
    Lanes sooner; // these go before the others
    bool descends;
    int accesses, polls;           // each lane's share, of all accesses and of atomic reads
    int accesses_left, polls_left; // for the lane that is running
} Turn;

// Whether anything has happened lately that could end a wait.
typedef struct {
    bool progressed;
    uint64_t idle_atomics;
    // The aligned word around the last atomic, and what it held before it.
    const char *word;
    uint64_t before;
} Watch;

enum { MAX_FIBERS = RESIDENT_BLOCKS * MAX_THREADS, REGION_HINTS = 64 };

struct Grid {
    const Machine *machine;
    const Heap *heap;
    uint64_t seed, random;

    // The launch in progress. Blocks start in the order of an arithmetic sequence, modulo their number.
    const Launch *launch;
    int warp_count;
    int64_t unstarted_blocks, next_block, block_stride;
    gpk_counts counts;
    gpk_error *fault;

    Thread *current;
    Turn turn;
    int runnable_count;
    Warp *runnable[RESIDENT_BLOCKS * MAX_WARPS]; // those with a lane ready, but for the one whose turn it is

    Order order;
    Shadow global_shadow;
    Tally tally;
    Watch watch;
    Region *region_hints[REGION_HINTS]; // by point, the buffer that it last used
    uint32_t lines[STAMP_POINTS];       // by the point of a stamp

    // Fibers outlive threads, and the last to fall idle is the first reused. A kernel that never waits needs only one.
    Fiber host, *running;
    int fiber_count, idle_count;
    Fiber *fibers[MAX_FIBERS], *idle[MAX_FIBERS];

    Block blocks[RESIDENT_BLOCKS];
};

// ---- grid.c ----

// NULL if memory ran out.
Grid *grid_new(const Machine *machine, const Heap *heap, uint64_t seed);
void grid_free(Grid *grid);
// Runs a launch to its end or its first fault. The grid can be used again after either.
gpk_error *grid_run(Grid *grid, const Launch *launch);

// Lets other threads run, and returns when the current one has its next turn.
void grid_yield(Grid *grid);
// These end the launch, from its current thread.
_Noreturn void grid_fault(Grid *grid, uint64_t point, const char *format, ...) __attribute__((format(printf, 3, 4)));
_Noreturn void grid_out_of_memory(Grid *grid);

// Where it begins within the block's shared memory. A swizzle repeats after 1024 bytes.
static inline int64_t dynamic_shared_start(const KernelDescriptor *kernel) {
    return (kernel->shared_bytes + INT64_C(1023)) / 1024 * 1024;
}

static inline uint32_t point_number(uint64_t point) { return (uint32_t)point; }
static inline uint32_t point_line(uint64_t point) { return (uint32_t)(point >> 32); }

// ---- turn.c ----

// A seeded number below `bound`, which is at most 2^32.
uint64_t turn_random(Grid *grid, uint64_t bound);
// Makes every lane of a warp ready, when none was.
void turn_wake(Grid *grid, Warp *warp);
// The current thread is not ready any more. Says whether it was the last of its warp that was.
bool turn_suspend(Thread *thread);
// The thread to run, which may be the current one again. NULL if none is ready.
Thread *turn_next(Grid *grid);

// A share of this many accesses is the usual least.
enum { TURN_ACCESSES = 256 };

// Charges an access to the current thread, and says whether others should run first. A thread stops before an atomic
// read if it can: that is where it spins, and where it does not yet hold the lock that it is after.
static inline bool turn_is_over(Turn *turn, AccessKind kind) {
    if (--turn->accesses_left < 0) return true;
    if (kind != ACCESS_ATOMIC_LOAD && kind != ACCESS_ATOMIC_UPDATE) return false;
    return --turn->polls_left < 0 || turn->accesses_left < turn->accesses / 2;
}

// ---- access.c and meeting.c: the SimTable ----

void access_perform(SimThread *view, void *address, uint32_t bytes, uint32_t kind, uint64_t point);
// These let no other thread run. The first counts nothing, and the second is a load of global memory in whole sectors.
void access_check(Thread *thread, void *address, uint32_t bytes, AccessKind kind, uint64_t point);
void access_by_engine(Thread *thread, void *address, uint32_t bytes, uint64_t point);
void meeting_barrier(SimThread *view, uint64_t point);
void meeting_fence(SimThread *view, uint64_t point);
void meeting_warp_barrier(SimThread *view, uint64_t point);
uint32_t meeting_shuffle(SimThread *view, uint32_t word, uint32_t from_lane, uint64_t point);
uint64_t meeting_ballot(SimThread *view, uint32_t vote, uint64_t point);
// The lanes of a warp wait for each other, as at a shuffle.
void meeting_of_matrices(Thread *thread, uint64_t point);
// The thread exits, which is a fault if others wait for it.
void meeting_leave(Thread *thread);

// ---- deadlock.c ----

// Notes an atomic that the thread is about to make, and says whether every resident block is stuck.
bool deadlock_is_reached(Thread *thread, const char *address);
