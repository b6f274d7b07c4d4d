// A team's members are its devices. Each has up to three lanes: handles of their own on the same device, with their own
// streams, pools and pinned buffers. A lane takes one piece at a time through reading, copying in, computing, copying
// out and writing, on its own thread, so the stages of different pieces overlap.
//
// A member's memory goes first to its residents, which all its lanes read, and the rest in equal shares to the lanes.
#pragma once
#include "core/function.h"
#include "split/window.h"

enum { MOST_LANES = 3 };

typedef struct Member Member;

typedef struct {
    Member *member;
    gpk_device *_Atomic device; // NULL until it is needed
    gpk_function **functions;   // by the number of the entry in the team's module
    uint64_t peak_bytes;        // of its calls since it got its share
} Lane;

// A window that stays on a device for a step or longer.
typedef struct Resident {
    Window window; // holds a reference
    gpk_array *array;
    struct Resident *next;
} Resident;

struct Member {
    gpk_team *team;
    Lane lanes[MOST_LANES]; // the first is always open, and holds the residents
    int most_lanes, lane_count;
    pthread_mutex_t computing; // on a device whose lanes would compete for the same cores
    uint64_t cap;
    Resident *residents;
    uint64_t resident_bytes;
};

struct gpk_team {
    Member *members;
    int member_count;
    uint64_t memory_bytes; // as asked for
    gpk_ranks ranks;       // at least one
    gpk_module *module;    // whose functions the lanes hold
    atomic_bool is_interrupted;
};

// Makes the team ready for a call of the module's entries, and sets the caps.
gpk_error *team_begin(gpk_team *team, gpk_module *module, Allowance *allowance);
// Passes on the outcome, and takes back a request to stop if that was it.
gpk_error *team_end(gpk_team *team, gpk_error *outcome);
gpk_error *team_check_interruption(const gpk_team *team);

// Whether all its devices count what kernels do.
bool team_counts(const gpk_team *team);
// The lanes that have a share, numbered so that every member's first comes before any second.
int team_working_lane_count(const gpk_team *team);
Lane *team_working_lane(const gpk_team *team, int number);

// "out of memory on DEVICE for WHAT".
gpk_error *member_refuse(const Member *member, const char *what);
// Gives equal shares of what the residents leave to so many of a member's lanes, and nothing to the others.
gpk_error *member_share(Member *member, int lane_count);
uint64_t member_share_bytes(const Member *member);
// The most that it has held since then, if all its lanes peaked at once.
uint64_t member_peak_bytes(const Member *member);

gpk_error *lane_function(Lane *lane, const Entry *entry, gpk_function **function);
