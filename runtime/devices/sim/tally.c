#include "devices/sim/tally.h"
#include <stdlib.h>
#include <string.h>

// The array with room for the item at `index`, or NULL, and then it is as it was.
static void *reach(void *items, uint32_t *capacity, uint32_t index, size_t item_bytes) {
    if (index < *capacity) return items;
    if (index > UINT32_MAX / 4) return NULL;
    uint32_t grown = 2 * index + 16;
    items = reallocarray(items, grown, item_bytes);
    if (items) *capacity = grown;
    return items;
}

bool tally_grow_log(WarpLog *log) {
    LoggedAccess *accesses = reach(log->accesses, &log->capacity, log->count, sizeof *accesses);
    if (accesses) log->accesses = accesses;
    return accesses;
}

void tally_free_log(WarpLog *log) {
    free(log->accesses);
    *log = (WarpLog){0};
}

void tally_free(Tally *tally) {
    free(tally->queues);
    free(tally->queue_of);
    free(tally->links);
}

// ---- One warp-wide access ----

// Distinct numbers. Lanes mostly ascend, and then adding one needs no search.
typedef struct {
    uint64_t members[MAX_LANES], largest;
    int count;
} SmallSet;

static void set_clear(SmallSet *set) { set->largest = set->count = 0; }

// Says whether it is new.
static inline bool set_add(SmallSet *set, uint64_t number) {
    if (number > set->largest)
        set->largest = number;
    else
        for (int i = set->count - 1; i >= 0; i--)
            if (set->members[i] == number) return false;
    set->members[set->count++] = number;
    return true;
}

typedef struct {
    Lanes lanes;
    int bytes;
    uint64_t addresses[MAX_LANES];
} WideAccess;

static int count_sectors(const WideAccess *access) {
    SmallSet sectors;
    set_clear(&sectors);
    for (Lanes lanes = access->lanes; lanes; lanes &= lanes - 1)
        set_add(&sectors, access->addresses[lanes_lowest(lanes)] / SECTOR_BYTES);
    return sectors.count;
}

// A bank gives one word in each pass, to every lane that wants it. An access wider than a word takes neighbouring
// banks together, so they count as one wider bank with a wider word.
static int count_passes(const WideAccess *access, Lanes served, int word_shift, int banks) {
    uint8_t words_in_bank[MAX_BANKS] = {0};
    int passes = 0;
    SmallSet words;
    set_clear(&words);
    for (; served; served &= served - 1) {
        uint64_t word = access->addresses[lanes_lowest(served)] >> word_shift;
        if (set_add(&words, word) && ++words_in_bank[word & (banks - 1)] > passes) passes++;
    }
    return passes;
}

// Lanes are served as many at a time as there are banks for: with 16 bytes each, a quarter of the warp.
static int count_conflicts(const WideAccess *access, const Machine *machine) {
    int word_shift = __builtin_ctz(access->bytes > machine->bank_bytes ? access->bytes : machine->bank_bytes);
    int banks = machine->banks * machine->bank_bytes >> word_shift, conflicts = 0;
    for (Lanes waiting = access->lanes; waiting;) {
        Lanes served = waiting & lanes_first((lanes_lowest(waiting) & -banks) + banks);
        conflicts += count_passes(access, served, word_shift, banks) - 1;
        waiting &= ~served;
    }
    return conflicts;
}

// ---- Putting lanes together ----

static PointQueue *add_queue(Tally *tally, uint32_t point) {
    uint32_t known = tally->point_capacity;
    uint32_t *queue_of = reach(tally->queue_of, &tally->point_capacity, point, sizeof *queue_of);
    if (!queue_of) return NULL;
    memset(queue_of + known, 0, (tally->point_capacity - known) * sizeof *queue_of);
    tally->queue_of = queue_of;
    PointQueue *queues = reach(tally->queues, &tally->queue_capacity, tally->queue_count, sizeof *queues);
    if (!queues) return NULL;
    tally->queues = queues;
    queue_of[point] = tally->queue_count;
    PointQueue *queue = &queues[tally->queue_count++];
    queue->point = point;
    queue->lanes = 0;
    return queue;
}

static PointQueue *queue_for(Tally *tally, uint32_t point) {
    uint32_t index = point < tally->point_capacity ? tally->queue_of[point] : UINT32_MAX;
    bool exists = index < tally->queue_count && tally->queues[index].point == point;
    return exists ? &tally->queues[index] : add_queue(tally, point);
}

static bool build_queues(Tally *tally, const WarpLog *log) {
    uint32_t *links = reach(tally->links, &tally->link_capacity, log->count, sizeof *links);
    if (!links) return false;
    tally->links = links;
    tally->queue_count = 0;
    for (uint32_t i = log->count; i-- > 0;) {
        int lane = log->accesses[i].lane;
        PointQueue *queue = queue_for(tally, log->accesses[i].point);
        if (!queue) return false;
        links[i] = queue->lanes & lanes_only(lane) ? queue->heads[lane] : 0;
        queue->heads[lane] = i;
        queue->lanes |= lanes_only(lane);
    }
    return true;
}

static void take_heads(const Tally *tally, WarpLog *log, PointQueue *queue, WideAccess *access) {
    access->lanes = queue->lanes;
    access->bytes = log->accesses[queue->heads[lanes_lowest(queue->lanes)]].bytes;
    for (Lanes lanes = queue->lanes; lanes; lanes &= lanes - 1) {
        int lane = lanes_lowest(lanes);
        uint32_t head = queue->heads[lane];
        access->addresses[lane] = log->accesses[head].address;
        log->accesses[head].bytes = 0;
        queue->heads[lane] = tally->links[head];
        if (!tally->links[head]) queue->lanes &= ~lanes_only(lane);
    }
}

static uint32_t keep_uncounted(WarpLog *log) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < log->count; i++)
        if (log->accesses[i].bytes) log->accesses[kept++] = log->accesses[i];
    return kept;
}

bool tally_count(Tally *tally, WarpLog *log, Lanes running, const Machine *machine, gpk_counts *counts) {
    if (!log->count) return true;
    if (!build_queues(tally, log)) return false;
    Lanes uncounted = 0;
    for (PointQueue *queue = tally->queues; queue < tally->queues + tally->queue_count; queue++) {
        while (queue->lanes && !(running & ~queue->lanes)) {
            WideAccess access;
            take_heads(tally, log, queue, &access);
            if (queue->point % 2)
                counts->bank_conflicts += count_conflicts(&access, machine);
            else
                counts->sector_bytes += SECTOR_BYTES * count_sectors(&access);
        }
        uncounted |= queue->lanes;
    }
    log->count = log->left_over = uncounted ? keep_uncounted(log) : 0;
    return true;
}
