// Happens-before within one launch.
//
// Vector clocks would need an entry for each of millions of threads, so the relation is kept in two parts. Barriers
// only ever order whole warps and blocks: what they tell a thread is its Horizon, three numbers that settle nearly
// every question. Fences and atomics can order any thread after any other: they build a graph of Events, which grows
// by a constant for each of them and is searched only when the Horizon says no.
#pragma once
#include "devices/sim/machine.h"
#include <stdbool.h>
#include <stddef.h>

// Names an access. From the top: a time on the block's clock, the block, the thread, and the point. A block's clock
// starts at 1 and ticks at each fence and barrier in it, so 0 is no access, and earlier stamps of a block are smaller.
typedef uint64_t Stamp;

enum { STAMP_POINT_BITS = 12, STAMP_THREAD_BITS = 10, STAMP_POINTS = 1 << STAMP_POINT_BITS };
_Static_assert(1 << STAMP_THREAD_BITS == MAX_THREADS, "a stamp holds any thread");

// A thread comes after the accesses of its warp that are less than `warp`, and those of its block less than `block`.
typedef struct {
    Stamp own; // of the thread's next access, without the point
    Stamp warp, block;
} Horizon;

// A fence or a join, standing for all the accesses that come before it. 0 stands for none.
typedef uint32_t Event;

// What one thread comes after.
typedef struct {
    Horizon horizon;
    Event acquired;
    Event observed; // through its atomic reads; the next fence acquires it
    Event released; // its last fence, which its atomic writes pass on
} Clock;

typedef struct {
    Horizon horizon; // of a fence; zero for a join
    Event parents[2];
    Event next_queued;
    uint64_t search; // the last that queued it
} EventNode;

// The accesses of one thread, warp or block that are less than `horizon` come before the search's root.
typedef struct {
    uint64_t key, search;
    Stamp horizon;
} Fact;

// Zero is a valid state, before `order_begin`.
typedef struct {
    Stamp tick;      // one unit of time; the block takes as few bits as the launch allows, and time has the rest
    Stamp who;       // the bits of the block and the thread
    Stamp warp_span; // stamps of one warp are less than this far apart
    bool exhausted;  // memory ran out, so answers may since have been wrong

    EventNode *events;
    uint32_t event_count, event_capacity;

    // A breadth-first search backwards from `root`. It goes only as far as each question needs, and the next question
    // about the same root takes it up again, so a block that reads every other block's result walks the graph once.
    Event root, queue_head, queue_tail;
    uint64_t search, visited;
    Fact *facts; // a hash table, in which those of other searches count as empty
    size_t fact_count, fact_capacity;
} Order;

// Forgets the last launch.
void order_begin(Order *order, int lanes, int64_t blocks);
void order_free(Order *order);

static inline int stamp_point(Stamp stamp) { return (int)(stamp % STAMP_POINTS); }
static inline int stamp_thread(Stamp stamp) { return (int)((stamp >> STAMP_POINT_BITS) % MAX_THREADS); }
static inline int64_t stamp_block(const Order *order, Stamp stamp) {
    return (int64_t)((stamp & order->who) >> (STAMP_POINT_BITS + STAMP_THREAD_BITS));
}

// Zero within a thread, and larger between warps than within one, and between blocks than within one.
static inline Stamp order_distance(const Order *order, Stamp a, Stamp b) { return (a ^ b) & order->who; }

// The clock of a thread that starts, when its block's time is one tick.
static inline Clock order_start_thread(const Order *order, int64_t block, int thread) {
    return (Clock){{order->tick | (Stamp)(block * MAX_THREADS + thread) << STAMP_POINT_BITS}};
}

// Stands for what either does.
Event order_join(Order *order, Event a, Event b);

// These take the time to which the block's clock ticked. `acquired` is the join of what the threads that met had.
void order_pass_fence(Order *order, Clock *clock, Stamp time);
void order_pass_warp_barrier(const Order *order, Clock *clock, Stamp time, Event acquired);
void order_pass_barrier(const Order *order, Clock *clock, Stamp time, Event acquired);

// Whether the access comes before `root`, as far as the nearest `effort` events show.
bool order_search(Order *order, Event root, Stamp stamp, uint64_t effort);

// With no effort only program order and barriers count, and with full effort the answer is exact.
#define ORDER_NO_EFFORT UINT64_C(0)
#define ORDER_LITTLE_EFFORT UINT64_C(16)
#define ORDER_FULL_EFFORT UINT64_MAX

// Whether the thread's next access comes after an earlier one.
static inline bool order_follows(Order *order, const Clock *clock, Stamp stamp, uint64_t effort) {
    const Horizon *horizon = &clock->horizon;
    Stamp distance = order_distance(order, stamp, horizon->own);
    if (distance == 0) return true;
    bool same_block = distance < (Stamp)MAX_THREADS * STAMP_POINTS;
    if (same_block && stamp < (distance < order->warp_span ? horizon->warp : horizon->block)) return true;
    return effort && clock->acquired && order_search(order, clock->acquired, stamp, effort);
}
