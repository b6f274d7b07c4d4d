#include "devices/sim/order.h"
#include <stdlib.h>

void order_begin(Order *order, int lanes, int64_t blocks) {
    Stamp tick = (Stamp)MAX_THREADS * STAMP_POINTS;
    for (int64_t covered = 1; covered < blocks; covered *= 2) tick *= 2;
    order->tick = tick;
    order->who = tick - STAMP_POINTS;
    order->warp_span = (Stamp)lanes * STAMP_POINTS;
    order->exhausted = false;
    order->event_count = 0;
    order->root = 0;
}

void order_free(Order *order) {
    free(order->events);
    free(order->facts);
}

// ---- The graph ----

static EventNode *node_of(const Order *order, Event event) { return &order->events[event - 1]; }

static bool grow_events(Order *order) {
    uint32_t capacity = order->event_capacity ? 2 * order->event_capacity : 256;
    EventNode *events = capacity ? reallocarray(order->events, capacity, sizeof *events) : NULL;
    if (!events) return false;
    order->events = events;
    order->event_capacity = capacity;
    return true;
}

static Event add_event(Order *order, EventNode node) {
    if (order->event_count == order->event_capacity && !grow_events(order)) {
        order->exhausted = true;
        return 0;
    }
    order->events[order->event_count] = node;
    return ++order->event_count;
}

// Catches the repeats that spinning and barriers make. Missing one only costs a node.
static bool plainly_includes(const Order *order, Event whole, Event part) {
    if (!part || part == whole) return true;
    return whole && (node_of(order, whole)->parents[0] == part || node_of(order, whole)->parents[1] == part);
}

// The newer parent comes first, since questions are mostly about what was acquired last.
Event order_join(Order *order, Event a, Event b) {
    Event newer = a > b ? a : b, older = a > b ? b : a;
    return plainly_includes(order, newer, older) ? newer : add_event(order, (EventNode){.parents = {newer, older}});
}

static void set_time(const Order *order, Clock *clock, Stamp time) {
    clock->horizon.own = time | (clock->horizon.own & order->who);
}

void order_pass_fence(Order *order, Clock *clock, Stamp time) {
    set_time(order, clock, time);
    clock->acquired = order_join(order, clock->acquired, clock->observed);
    clock->observed = 0;
    clock->released = add_event(order, (EventNode){clock->horizon, {clock->acquired}});
}

void order_pass_warp_barrier(const Order *order, Clock *clock, Stamp time, Event acquired) {
    set_time(order, clock, time);
    clock->horizon.warp = time;
    clock->acquired = acquired;
}

void order_pass_barrier(const Order *order, Clock *clock, Stamp time, Event acquired) {
    order_pass_warp_barrier(order, clock, time, acquired);
    clock->horizon.block = time;
}

// ---- What a search has found ----

typedef enum { SCOPE_THREAD, SCOPE_WARP, SCOPE_BLOCK, SCOPE_COUNT } Scope;

static uint64_t fact_key(const Order *order, Stamp stamp, Scope scope) {
    Stamp spans[SCOPE_COUNT] = {STAMP_POINTS, order->warp_span, (Stamp)MAX_THREADS * STAMP_POINTS};
    return (stamp & order->who & -spans[scope]) | scope;
}

// The fact with this key, or the empty place for it.
static Fact *find_fact(const Order *order, uint64_t key) {
    for (size_t at = key * UINT64_C(0x9e3779b97f4a7c15) >> 32;; at++) {
        Fact *fact = &order->facts[at & (order->fact_capacity - 1)];
        if (fact->search != order->search || fact->key == key) return fact;
    }
}

static bool grow_facts(Order *order) {
    Fact *old = order->facts;
    size_t old_capacity = order->fact_capacity, capacity = old_capacity ? 2 * old_capacity : 256;
    Fact *facts = calloc(capacity, sizeof *facts);
    if (!facts) return false;
    order->facts = facts;
    order->fact_capacity = capacity;
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i].search == order->search) *find_fact(order, old[i].key) = old[i];
    free(old);
    return true;
}

static void learn(Order *order, uint64_t key, Stamp horizon) {
    if (!horizon) return;
    if (2 * order->fact_count >= order->fact_capacity && !grow_facts(order)) {
        order->exhausted = true;
        return;
    }
    Fact *fact = find_fact(order, key);
    if (fact->search != order->search) {
        *fact = (Fact){key, order->search, horizon};
        order->fact_count++;
    }
    if (fact->horizon < horizon) fact->horizon = horizon;
}

static bool is_known(const Order *order, Stamp stamp) {
    for (Scope scope = 0; scope < SCOPE_COUNT && order->fact_count; scope++) {
        const Fact *fact = find_fact(order, fact_key(order, stamp, scope));
        if (fact->search == order->search && stamp < fact->horizon) return true;
    }
    return false;
}

// ---- The search ----

static void enqueue(Order *order, Event event) {
    if (!event || node_of(order, event)->search == order->search) return;
    node_of(order, event)->search = order->search;
    node_of(order, event)->next_queued = 0;
    *(order->queue_head ? &node_of(order, order->queue_tail)->next_queued : &order->queue_head) = event;
    order->queue_tail = event;
}

static void restart(Order *order, Event root) {
    order->root = root;
    order->search++;
    order->visited = order->fact_count = order->queue_head = 0;
    enqueue(order, root);
}

// Says whether there is something new.
static bool visit_next(Order *order) {
    const EventNode *node = node_of(order, order->queue_head);
    order->queue_head = node->next_queued;
    order->visited++;
    enqueue(order, node->parents[0]);
    enqueue(order, node->parents[1]);
    Horizon horizon = node->horizon;
    if (!horizon.own) return false;
    learn(order, fact_key(order, horizon.own, SCOPE_THREAD), horizon.own);
    learn(order, fact_key(order, horizon.own, SCOPE_WARP), horizon.warp);
    learn(order, fact_key(order, horizon.own, SCOPE_BLOCK), horizon.block);
    return true;
}

bool order_search(Order *order, Event root, Stamp stamp, uint64_t effort) {
    if (root != order->root) restart(order, root);
    if (is_known(order, stamp)) return true;
    while (order->queue_head && order->visited < effort)
        if (visit_next(order) && is_known(order, stamp)) return true;
    return false;
}
