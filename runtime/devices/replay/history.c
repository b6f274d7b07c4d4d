#include "devices/replay/history.h"
#include <xxhash.h>

void history_restart(History *history) {
    if (history->count == 0) return;
    history->count = 0;
    memset(history->repeats, 0, sizeof history->repeats);
    memset(history->fingerprints, 0, sizeof history->fingerprints);
}

// Never 0, which stands for no command.
static uint32_t fingerprint_of(const Command *command) {
    uint64_t seed = (uintptr_t)command->kernel ^ (uint64_t)command->blocks << 32;
    return (uint32_t)XXH3_64bits_withSeed(command->arguments, command->argument_count * sizeof(Slot), seed) | 1;
}

// Every small launch pays for this, so it has no branches and compiles to a few vector instructions for each step.
static bool count_repeats(int *restrict repeats, const uint32_t *restrict earlier, uint32_t fingerprint) {
    int any_long = 0;
    for (int i = 0; i < LONGEST_PERIOD; i++) {
        repeats[i] = (repeats[i] + 1) & -(earlier[i] == fingerprint);
        any_long |= repeats[i] >= SHORTEST_STRETCH;
    }
    return any_long;
}

static int shortest_period(const History *history) {
    for (int period = 1; period <= LONGEST_PERIOD; period++)
        if (history->repeats[period - 1] >= stretch_length(period)) return period;
    return 0;
}

int history_add(History *history, const Command *command) {
    uint32_t fingerprint = fingerprint_of(command);
    size_t place = history->count++ % LONGEST_PERIOD;
    uint32_t *latest = &history->fingerprints[LONGEST_PERIOD - 1 - place];
    bool any_long = count_repeats(history->repeats, latest + 1, fingerprint);
    latest[0] = latest[LONGEST_PERIOD] = fingerprint;
    command_keep(&history->commands[place], command);
    return any_long ? shortest_period(history) : 0;
}

const Command *history_back(const History *history, int back) {
    return &history->commands[(history->count - back) % LONGEST_PERIOD].command;
}
