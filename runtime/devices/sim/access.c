// What happens before each access of a kernel to global or shared memory: it is checked, and then counted.
#include "devices/host.h"
#include "devices/sim/grid.h"
#include <inttypes.h>
#include <stdio.h>

// An access as the kernel announces it.
typedef struct {
    Thread *thread;
    uintptr_t address;
    uint32_t bytes;
    AccessKind kind;
    uint64_t point;
} Request;

// ---- Faults ----

static const char *const names[] = {
    [ACCESS_LOAD] = "a load",
    [ACCESS_STORE] = "a store",
    [ACCESS_RACING_STORE] = "a racing store",
    [ACCESS_ATOMIC_LOAD] = "an atomic load",
    [ACCESS_ATOMIC_STORE] = "an atomic store",
    [ACCESS_ATOMIC_UPDATE] = "an atomic update",
};

static Place describe_place(const Request *request) {
    const Region *shared = &request->thread->block->shared;
    if (!region_is_near(shared, request->address)) return heap_describe(request->thread->grid->heap, request->address);
    Place place;
    snprintf(place.text, sizeof place.text, "offset %" PRId64 " of shared memory of %" PRIu64 " bytes",
             (int64_t)region_offset(shared, request->address), shared->bytes);
    return place;
}

static _Noreturn void fault(const Request *request, const char *cause, const char *detail) {
    grid_fault(request->thread->grid, request->point, "%s: %s of %" PRIu32 " byte%s at %s%s", cause,
               names[request->kind], request->bytes, request->bytes == 1 ? "" : "s", describe_place(request).text,
               detail);
}

static _Noreturn void fault_race(const Request *request, Rival rival) {
    Grid *grid = request->thread->grid;
    char line[32] = "", detail[160];
    int point = stamp_point(rival.stamp);
    if (point < STAMP_POINTS - 1 && grid->lines[point])
        snprintf(line, sizeof line, " on line %" PRIu32, grid->lines[point]);
    snprintf(detail, sizeof detail, " is not ordered after %s%s by block %" PRId64 ", thread %d", names[rival.kind],
             line, stamp_block(&grid->order, rival.stamp), stamp_thread(rival.stamp));
    fault(request, "data race", detail);
}

// ---- Checks ----

static void check_form(const Request *request) {
    uint32_t bytes = request->bytes;
    if (bytes - 1 >= MAX_ACCESS_BYTES || bytes & (bytes - 1))
        fault(request, "impossible access", "; the hardware moves 1, 2, 4, 8 or 16");
    if (request->address & (bytes - 1)) fault(request, "misaligned", "");
    if (point_number(request->point) >= MAX_POINTS)
        grid_fault(request->thread->grid, request->point, "the simulator can follow %d points in a kernel, and no more",
                   MAX_POINTS);
}

static Region *find_region(const Request *request) {
    Grid *grid = request->thread->grid;
    Region *shared = &request->thread->block->shared;
    if (region_holds(shared, request->address, request->bytes)) return shared;
    Region **hint = &grid->region_hints[point_number(request->point) % REGION_HINTS];
    if (*hint && region_holds(*hint, request->address, request->bytes)) return *hint;
    Buffer *buffer = heap_find(grid->heap, request->address);
    if (buffer && buffer->is_freed) fault(request, "use after free", "");
    if (!buffer || !region_holds(&buffer->region, request->address, request->bytes))
        fault(request, "out of bounds", "");
    return *hint = &buffer->region;
}

// A stamp has room for the first points. The later ones share the last number, and so lose their lines.
static Stamp make_stamp(const Request *request) {
    uint32_t number = point_number(request->point);
    if (number >= STAMP_POINTS) number = STAMP_POINTS - 1;
    request->thread->grid->lines[number] = point_line(request->point);
    return request->thread->clock.horizon.own | number;
}

// A check that fails switches its access off, so what follows it may read what was never written. No result of that
// reaches the user, who should see the check's message.
static bool has_check_failed(const Grid *grid) {
    const KernelStatus *status = host_pointer(grid->launch->arguments[0]);
    return status->failed;
}

static void check_history(const Request *request, const Access *access, Shadow *shadow) {
    Thread *thread = request->thread;
    Rival rival;
    switch (shadow_record(shadow, &thread->grid->order, &thread->clock, access, &rival)) {
    case VERDICT_FINE: break;
    case VERDICT_RACE: fault_race(request, rival);
    case VERDICT_NO_MEMORY: grid_out_of_memory(thread->grid);
    }
    if (!access_reads(access->kind))
        region_initialise(access->region, access->offset, access->bytes);
    else if (!region_is_initialised(access->region, access->offset, access->bytes) && !has_check_failed(thread->grid))
        fault(request, "uninitialised memory", "");
}

static inline Access check(const Request *request) {
    Block *block = request->thread->block;
    check_form(request);
    Region *region = find_region(request);
    Access access = {region, region_offset(region, request->address), request->bytes, request->kind,
                     make_stamp(request)};
    check_history(request, &access,
                  region == &block->shared ? &block->shared_shadow : &request->thread->grid->global_shadow);
    return access;
}

void access_check(Thread *thread, void *address, uint32_t bytes, AccessKind kind, uint64_t point) {
    check(&(Request){thread, (uintptr_t)address, bytes, kind, point});
}

// ---- Counts ----

void access_by_engine(Thread *thread, void *address, uint32_t bytes, uint64_t point) {
    Access access = check(&(Request){thread, (uintptr_t)address, bytes, ACCESS_LOAD, point});
    gpk_counts *counts = &thread->grid->counts;
    counts->bytes_read += bytes;
    counts->sector_bytes += bytes;
    if (shadow_enter_sector(&access, thread->block->seat, thread->block->index)) counts->traffic_bytes += SECTOR_BYTES;
}

// Putting lanes together takes up to a fifth of a run, so it is done only for a launch whose counts are wanted.
static inline void log_in_warp(const Request *request, bool is_shared) {
    Thread *thread = request->thread;
    if (!thread->grid->launch->counts) return;
    LoggedAccess *entry = tally_append(&thread->warp->log);
    if (!entry) grid_out_of_memory(thread->grid);
    *entry =
        (LoggedAccess){request->address, 2 * point_number(request->point) + is_shared, thread->lane, request->bytes};
}

static void count_global(const Request *request, const Access *access) {
    Thread *thread = request->thread;
    Grid *grid = thread->grid;
    if (access_is_atomic(access->kind)) {
        grid->counts.atomics++;
        return;
    }
    bool is_load = access->kind == ACCESS_LOAD;
    bool is_new = shadow_enter_sector(access, thread->block->seat, thread->block->index);
    *(is_load ? &grid->counts.bytes_read : &grid->counts.bytes_written) += access->bytes;
    grid->counts.traffic_bytes += is_new ? SECTOR_BYTES : 0;
    grid->watch.progressed |= is_new | !is_load;
    thread->depth++;
    log_in_warp(request, false);
}

// Others run first, if at all: the kernel makes the access as soon as this returns, so the history is in true order.
void access_perform(SimThread *view, void *address, uint32_t bytes, uint32_t kind, uint64_t point) {
    Thread *thread = (Thread *)view;
    Grid *grid = thread->grid;
    if (turn_is_over(&grid->turn, kind)) {
        if (grid->turn.accesses_left < 0 && grid->turn.accesses >= TURN_ACCESSES) grid->watch.progressed = true;
        grid_yield(grid);
    }
    Request request = {thread, (uintptr_t)address, bytes, kind, point};
    Access access = check(&request);
    if (access.region == &thread->block->shared)
        log_in_warp(&request, true);
    else
        count_global(&request, &access);
    if (access_is_atomic(kind) && deadlock_is_reached(thread, address))
        fault(&request, "deadlock", " is repeated, but every running block waits and nothing changes");
}
