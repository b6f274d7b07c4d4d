#include "split/team.h"
#include "devices/host.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// ---- Opening and closing ----

static gpk_error *add_member(gpk_team *team, const char *name) {
    Member *members = reallocarray(team->members, team->member_count + 1, sizeof *members);
    if (!members) return error_no_host_memory();
    team->members = members;
    gpk_device *device;
    TRY(gpk_device_open(name, &device));
    // The lanes of a simulator could not read each other's memory, and those of a CPU have only two things to overlap.
    int most_lanes = device->kind->is_gpu ? MOST_LANES : device->kind->shares_buffers ? 2 : 1;
    members[team->member_count++] =
        (Member){team, {{.device = device}}, most_lanes, .computing = PTHREAD_MUTEX_INITIALIZER};
    return NULL;
}

// Each rank of a machine takes the next GPU of a kind.
static gpk_error *add_of_kind(gpk_team *team, const char *kind) {
    int count = 1;
    if (team->ranks.local_rank > 0) TRY(gpk_device_count(kind, &count));
    char numbered[32];
    snprintf(numbered, sizeof numbered, "%s:%d", kind, team->ranks.local_rank % count);
    return add_member(team, count > 1 ? numbered : kind);
}

static gpk_error *add_named(gpk_team *team, char *name) {
    char *colon = strchr(name, ':');
    if (!colon) return add_of_kind(team, name);
    if (strcmp(colon, ":all") != 0) return add_member(team, name);
    *colon = '\0';
    int count = 0;
    TRY(gpk_device_count(name, &count));
    for (int i = 0; i < count; i++) {
        char numbered[32];
        snprintf(numbered, sizeof numbered, "%s:%d", name, i);
        TRY(add_member(team, numbered));
    }
    return NULL;
}

static gpk_error *add_members(gpk_team *team, const char *devices) {
    if (!devices) return add_of_kind(team, device_default_kind()->name);
    char *list = strdup(devices), *rest = list;
    gpk_error *error = list ? NULL : error_no_host_memory();
    while (rest && !error) error = add_named(team, strsep(&rest, ","));
    free(list);
    return error;
}

gpk_error *gpk_team_open(const char *devices, uint64_t memory_bytes, const gpk_ranks *ranks, gpk_team **team) {
    *team = NULL;
    if (ranks && (ranks->rank < 0 || ranks->rank >= ranks->count || ranks->local_rank < 0))
        return error_new(GPK_ERROR_ARGUMENT, "there is no rank %d among %d", ranks->rank, ranks->count);
    gpk_team *fresh = calloc(1, sizeof *fresh);
    if (!fresh) return error_no_host_memory();
    fresh->memory_bytes = memory_bytes;
    fresh->ranks = ranks ? *ranks : (gpk_ranks){.count = 1};
    gpk_error *error = add_members(fresh, devices);
    if (error) {
        gpk_team_free(fresh);
        return error;
    }
    for (Member *member = fresh->members; member < fresh->members + fresh->member_count; member++)
        for (int i = 0; i < MOST_LANES; i++) member->lanes[i].member = member;
    *team = fresh;
    return NULL;
}

static Lane *lane_at(const gpk_team *team, int number) {
    return &team->members[number / MOST_LANES].lanes[number % MOST_LANES];
}

static void forget_module(gpk_team *team) {
    for (int number = 0; number < team->member_count * MOST_LANES; number++) {
        Lane *lane = lane_at(team, number);
        for (int i = 0; lane->functions && i < module_descriptor(team->module)->entry_count; i++)
            gpk_function_free(lane->functions[i]);
        free(lane->functions);
        lane->functions = NULL;
    }
    gpk_module_free(team->module);
}

void gpk_team_free(gpk_team *team) {
    if (!team) return;
    forget_module(team);
    for (int number = 0; number < team->member_count * MOST_LANES; number++)
        gpk_device_free(lane_at(team, number)->device);
    free(team->members);
    free(team);
}

const gpk_device_info *gpk_team_device(const gpk_team *team, int index) {
    return index >= 0 && index < team->member_count ? gpk_device_describe(team->members[index].lanes->device) : NULL;
}

bool team_counts(const gpk_team *team) {
    for (int i = 0; i < team->member_count; i++) {
        const gpk_device *device = team->members[i].lanes->device;
        if (!device->kind->counts) return false;
    }
    return true;
}

int team_working_lane_count(const gpk_team *team) {
    int count = 0;
    for (int i = 0; i < team->member_count; i++) count += team->members[i].lane_count;
    return count;
}

Lane *team_working_lane(const gpk_team *team, int number) {
    for (int place = 0;; place++) {
        Member *member = &team->members[place % team->member_count];
        if (place / team->member_count < member->lane_count && number-- == 0)
            return &member->lanes[place / team->member_count];
    }
}

// ---- Memory ----

gpk_error *member_refuse(const Member *member, const char *what) {
    const gpk_device *device = member->lanes->device;
    return error_new(GPK_ERROR_MEMORY, "out of memory on %s for %s", device->kind->name, what);
}

static uint64_t ranks_here(const gpk_team *team) { return team->ranks.local_count > 1 ? team->ranks.local_count : 1; }

static bool have_one_memory(const gpk_device *a, const gpk_device *b) {
    return a->kind->is_gpu ? a->kind == b->kind && a->index == b->index : !b->kind->is_gpu;
}

// A driver needs a little room for code and launches, and the host for everything else.
static gpk_error *choose_cap(gpk_team *team, Member *member) {
    gpk_device *device = member->lanes->device;
    member->cap = team->memory_bytes;
    if (member->cap > 0) return NULL;
    uint64_t available = 0, sharers = 1;
    TRY(device->kind->available_memory(device->state, &available));
    for (const Member *other = team->members; other < team->members + team->member_count; other++)
        sharers += other != member && have_one_memory(device, other->lanes->device);
    member->cap = (available - available / 32) / sharers / (device->kind->is_gpu ? 1 : ranks_here(team));
    return NULL;
}

gpk_error *team_begin(gpk_team *team, gpk_module *module, Allowance *allowance) {
    if (module != team->module) {
        forget_module(team);
        team->module = module_retain(module);
    }
    for (int i = 0; i < team->member_count; i++) {
        TRY(choose_cap(team, &team->members[i]));
        TRY(member_share(&team->members[i], 1));
    }
    // What goes to a file stays in the page cache while there is room, so caution is cheap.
    uint64_t available = 0;
    TRY(host_available_memory(NULL, &available));
    available /= 4 * ranks_here(team);
    allowance->most_bytes = team->memory_bytes > 0 && team->memory_bytes < available ? team->memory_bytes : available;
    allowance->sharers = team->ranks.count;
    return NULL;
}

uint64_t member_share_bytes(const Member *member) {
    return (member->cap - member->resident_bytes) / (uint64_t)member->lane_count;
}

gpk_error *member_share(Member *member, int lane_count) {
    const gpk_device *first = member->lanes->device;
    member->lane_count = lane_count;
    for (int i = 0; i < MOST_LANES; i++) {
        Lane *lane = &member->lanes[i];
        gpk_device *device = lane->device;
        if (!device && i < lane_count) TRY(device_open(first->kind, first->index, &device));
        if (!(lane->device = device)) continue;
        device->pool.is_exact = true;
        uint64_t share = i < lane_count ? member_share_bytes(member) : 0, busy = device->pool.busy_bytes;
        pool_set_cap(&device->pool, share < POOL_NO_CAP - busy ? busy + share : POOL_NO_CAP);
        lane->peak_bytes = 0;
    }
    return NULL;
}

uint64_t member_peak_bytes(const Member *member) {
    uint64_t bytes = member->resident_bytes;
    for (int i = 0; i < MOST_LANES; i++) bytes += member->lanes[i].peak_bytes;
    return bytes;
}

// The memory through which a function's kernels report does not count against the cap, or else a piece would have less
// room on a lane that has loaded more.
gpk_error *lane_function(Lane *lane, const Entry *entry, gpk_function **function) {
    *function = NULL;
    if (!lane->functions)
        lane->functions = calloc(module_descriptor(entry->module)->entry_count, sizeof *lane->functions);
    if (!lane->functions) return error_no_host_memory();
    if ((*function = lane->functions[entry->index])) return NULL;
    gpk_device *device = lane->device;
    Pool *pool = &device->pool;
    uint64_t room = pool->cap - pool->busy_bytes;
    pool_trim(pool);
    pool_set_cap(pool, POOL_NO_CAP);
    gpk_error *error = gpk_function_load(device, &entry->public, function);
    pool_set_cap(pool, room < POOL_NO_CAP - pool->busy_bytes ? pool->busy_bytes + room : POOL_NO_CAP);
    lane->functions[entry->index] = *function;
    return error;
}

// ---- Stopping ----

void gpk_team_interrupt(gpk_team *team) {
    team->is_interrupted = true;
    for (int number = 0; number < team->member_count * MOST_LANES; number++) {
        gpk_device *device = lane_at(team, number)->device;
        if (device) gpk_device_interrupt(device);
    }
}

gpk_error *team_check_interruption(const gpk_team *team) {
    return team->is_interrupted ? error_new(GPK_ERROR_INTERRUPTED, "the call was interrupted") : NULL;
}

// A team keeps no arrays between calls, so that others can have its devices' memory.
gpk_error *team_end(gpk_team *team, gpk_error *outcome) {
    if (gpk_error_status(outcome) == GPK_ERROR_INTERRUPTED) team->is_interrupted = false;
    for (int number = 0; number < team->member_count * MOST_LANES; number++) {
        gpk_device *device = lane_at(team, number)->device;
        if (!device) continue;
        device->interruption.is_asked = false;
        pool_trim(&device->pool);
    }
    return outcome;
}
