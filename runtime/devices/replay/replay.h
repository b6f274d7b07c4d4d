// Replays loops of small launches as graphs, for any driver that has them.
//
// A host program does not announce its loops, so they are found in its commands. Once a period has repeated for long
// enough it is remembered as a Loop. Commands that follow a known loop are held back, and when they make up a whole
// stretch, one graph is launched in their place. If anything else comes first, they are issued one by one after all.
// The device therefore does exactly what it was asked, in order: nothing is ever launched on a guess.
#pragma once
#include "devices/device.h"
#include "devices/replay/history.h"

typedef struct {
    void *graph; // the driver's, or NULL
    int period;
    int length;         // of a stretch
    uint64_t stretches; // that have gone by
    KeptCommand commands[];
} Loop;

static inline const Command *loop_command(const Loop *loop, int index) {
    return &loop->commands[index % loop->period].command;
}

typedef struct {
    gpk_error *(*issue)(Device *device, const Command *command);
    // Makes a graph of one stretch, and runs nothing. It leaves `graph` alone if it fails.
    gpk_error *(*record)(Device *device, const Loop *loop, void **graph);
    gpk_error *(*launch)(Device *device, void *graph);
    // The graph may still be queued.
    void (*discard)(Device *device, void *graph);
} GraphDriver;

enum { MOST_LOOPS = 16 };

typedef struct {
    const GraphDriver *driver;
    Device *device;
    bool is_enabled;
    Loop *loops[MOST_LOOPS]; // the most recently followed first
    int loop_count;
    int held;              // how many commands are held back; they are the first of loops[0]
    gpk_error *unreported; // from `replay_forget`
    History history;
} Replay;

// `replay` starts zeroed, and can be closed whatever happens. GPK_GRAPHS, as 0 or 1, overrides `by_default`. Without
// graphs, every command is issued at once.
gpk_error *replay_open(Replay *replay, const GraphDriver *driver, Device *device, bool by_default);
void replay_close(Replay *replay);
// The error of a command that was held back comes from a later call of these two, and those held after it are dropped.
gpk_error *replay_submit(Replay *replay, const Command *command);
// Must come before any other work is queued, and before any wait.
gpk_error *replay_flush(Replay *replay);
// Flushes, and drops every graph. Must come before memory or a kernel is freed, since a graph may refer to it.
void replay_forget(Replay *replay);
