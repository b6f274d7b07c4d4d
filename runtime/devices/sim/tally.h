// Sectors and bank conflicts, which belong to warp-wide accesses.
//
// Lanes run one after another, so each warp logs its accesses and they are put together later: the lanes' Kth
// executions of one point, since the warp last converged, are one warp-wide access.
#pragma once
#include "devices/sim/machine.h"
#include "gpk.h"

enum { MAX_POINTS = 1 << 20 };

typedef struct {
    uint64_t address;
    uint32_t point; // its number, doubled, plus 1 in shared memory
    uint16_t lane;
    uint16_t bytes; // 0 once it is counted
} LoggedAccess;

// Zero is empty.
typedef struct {
    LoggedAccess *accesses;
    uint32_t count, capacity;
    uint32_t left_over; // by the last count
} WarpLog;

// The accesses of one point that are still to be counted, as a list for each lane.
typedef struct {
    uint32_t point;
    Lanes lanes; // those whose lists are not empty
    uint32_t heads[MAX_LANES];
} PointQueue;

// Working space for all warps. Zero is a valid state.
typedef struct {
    PointQueue *queues;
    uint32_t *queue_of; // by point, and true only if that queue names the point
    uint32_t *links;    // for each logged access, its lane's next at the point, or 0
    uint32_t queue_count, queue_capacity, point_capacity, link_capacity;
} Tally;

// The functions that can fail do so only if memory ran out.

bool tally_grow_log(WarpLog *log);

// Room for the next access, or NULL.
static inline LoggedAccess *tally_append(WarpLog *log) {
    return log->count < log->capacity || tally_grow_log(log) ? &log->accesses[log->count++] : NULL;
}

// Whether enough has been logged to pay for going over what is left again.
static inline bool tally_is_due(const WarpLog *log) { return log->count / 2 > log->left_over + 256; }

// Counts the warp-wide accesses that none of the `running` lanes could still join, and takes them out of the log.
bool tally_count(Tally *tally, WarpLog *log, Lanes running, const Machine *machine, gpk_counts *counts);

void tally_free_log(WarpLog *log);
void tally_free(Tally *tally);
