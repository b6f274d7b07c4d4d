#include "devices/replay/replay.h"
#include <stdlib.h>

// ---- When a graph pays ----

// Nanoseconds for each launch of an empty kernel, on an H100 with driver 580.
enum { ISSUE_COST = 3700, RECORD_COST = 3200, FIRST_REPLAY_COST = 1700, REPLAY_COST = 800 };

// Nobody knows how long a loop will go on. So a graph is made once its lack has cost as much as making it does.
enum {
    GRAPH_PRICE = RECORD_COST + FIRST_REPLAY_COST - REPLAY_COST,
    GRAPH_SAVING = ISSUE_COST - REPLAY_COST,
    STRETCHES_BEFORE_GRAPH = (GRAPH_PRICE + GRAPH_SAVING - 1) / GRAPH_SAVING,
};

// For each multiprocessor: the threads that it runs at once, and about the bytes that it moves during one launch's
// cost. With more work than that, the device is the bottleneck and launches queue up behind it.
enum { SMALL_THREADS = 2048, SMALL_BYTES = 64 << 10 };

static bool is_small(const Device *device, const Command *command) {
    if (command->kind != COMMAND_LAUNCH)
        return command->arguments[MOVE_BYTES] <= (uint64_t)device->processors * SMALL_BYTES;
    return command->blocks * command->threads <= (int64_t)device->processors * SMALL_THREADS;
}

// ---- Known loops ----

static void move_to_front(Replay *replay, int index) {
    Loop *loop = replay->loops[index];
    for (; index > 0; index--) replay->loops[index] = replay->loops[index - 1];
    replay->loops[0] = loop;
}

static void drop_last_loop(Replay *replay) {
    Loop *loop = replay->loops[--replay->loop_count];
    if (loop->graph) replay->driver->discard(replay->device, loop->graph);
    free(loop);
}

// Nothing may be held. Without the memory for it, the loop just runs as it is.
static void learn_loop(Replay *replay, int period) {
    Loop *loop = malloc(sizeof *loop + period * sizeof *loop->commands);
    if (!loop) return;
    *loop = (Loop){.period = period, .length = stretch_length(period), .stretches = 1};
    for (int i = 0; i < period; i++) command_keep(&loop->commands[i], history_back(&replay->history, period - i));
    if (replay->loop_count == MOST_LOOPS) drop_last_loop(replay);
    replay->loops[replay->loop_count] = loop;
    move_to_front(replay, replay->loop_count++);
}

// Whether a stretch of the loop begins with the held commands and then this one.
static bool continues(const Replay *replay, const Loop *loop, const Command *command) {
    if (replay->held >= loop->length || !command_equals(loop_command(loop, replay->held), command)) return false;
    for (int i = 0; loop != replay->loops[0] && i < replay->held; i++)
        if (!command_equals(loop_command(loop, i), loop_command(replay->loops[0], i))) return false;
    return true;
}

// ---- Holding back ----

static bool try_to_hold(Replay *replay, const Command *command) {
    for (int i = 0; i < replay->loop_count; i++) {
        if (!continues(replay, replay->loops[i], command)) continue;
        move_to_front(replay, i);
        replay->held++;
        return true;
    }
    return false;
}

static gpk_error *issue_held(Replay *replay) {
    int count = replay->held;
    replay->held = 0;
    for (int i = 0; i < count; i++) TRY(replay->driver->issue(replay->device, loop_command(replay->loops[0], i)));
    return NULL;
}

static gpk_error *hold_or_issue(Replay *replay, const Command *command) {
    if (replay->held > 0 && try_to_hold(replay, command)) return NULL;
    TRY(issue_held(replay));
    return try_to_hold(replay, command) ? NULL : replay->driver->issue(replay->device, command);
}

// A graph that cannot be made is no error and is not tried again. If the driver is broken, issuing will say so.
static gpk_error *finish_stretch(Replay *replay) {
    Loop *loop = replay->loops[0];
    history_restart(&replay->history);
    if (loop->stretches++ == STRETCHES_BEFORE_GRAPH)
        gpk_error_free(replay->driver->record(replay->device, loop, &loop->graph));
    if (!loop->graph) return issue_held(replay);
    replay->held = 0;
    return replay->driver->launch(replay->device, loop->graph);
}

// A known loop finishes a stretch before the history finds its period, and so is not learnt twice.
static gpk_error *watch(Replay *replay, const Command *command) {
    int period = history_add(&replay->history, command);
    if (period == 0) return NULL;
    gpk_error *error = issue_held(replay);
    learn_loop(replay, period);
    history_restart(&replay->history);
    return error;
}

gpk_error *replay_submit(Replay *replay, const Command *command) {
    bool suits_graph = command->argument_count <= MOST_KEPT_ARGUMENTS && is_small(replay->device, command);
    if (!replay->is_enabled || !suits_graph || replay->unreported) {
        TRY(replay_flush(replay));
        return replay->driver->issue(replay->device, command);
    }
    TRY(hold_or_issue(replay, command));
    bool is_whole = replay->held > 0 && replay->held == replay->loops[0]->length;
    return is_whole ? finish_stretch(replay) : watch(replay, command);
}

// No graph can span whatever comes next, so the repeats so far count for nothing.
gpk_error *replay_flush(Replay *replay) {
    gpk_error *earlier = replay->unreported;
    replay->unreported = NULL;
    history_restart(&replay->history);
    return error_first(earlier, issue_held(replay));
}

void replay_forget(Replay *replay) {
    gpk_error *error = replay_flush(replay);
    replay->unreported = error;
    while (replay->loop_count > 0) drop_last_loop(replay);
}

// ---- Opening and closing ----

gpk_error *replay_open(Replay *replay, const GraphDriver *driver, Device *device, bool by_default) {
    const char *setting = getenv("GPK_GRAPHS");
    replay->driver = driver;
    replay->device = device;
    bool is_set = setting && *setting;
    replay->is_enabled = is_set ? strcmp(setting, "1") == 0 : by_default;
    if (!is_set || replay->is_enabled || strcmp(setting, "0") == 0) return NULL;
    return error_new(GPK_ERROR_DEVICE, "GPK_GRAPHS is `%s`, which is neither 0 nor 1", setting);
}

void replay_close(Replay *replay) {
    replay_forget(replay);
    gpk_error_free(replay_flush(replay));
}
