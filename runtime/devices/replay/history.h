// The latest commands, and the period with which they repeat.
#pragma once
#include "devices/replay/command.h"

enum {
    LONGEST_PERIOD = 64,
    // Launching a graph costs about as much as launching one kernel, so a graph must spread that over many.
    SHORTEST_STRETCH = 32,
};

typedef struct {
    uint64_t count; // since the restart
    // For each period from 1, how many commands in a row have been like the one that far before them.
    int repeats[LONGEST_PERIOD];
    // Rings. Fingerprints go in backwards and twice over, so that those of all periods lie in a row.
    uint32_t fingerprints[2 * LONGEST_PERIOD];
    KeptCommand commands[LONGEST_PERIOD];
} History;

// How many commands of a loop make one graph: a whole number of periods.
static inline int stretch_length(int period) { return (SHORTEST_STRETCH + period - 1) / period * period; }

void history_restart(History *history);
// Gives the shortest period with which a whole stretch has now repeated, or 0. That is only very likely to be right,
// as it rests on fingerprints. A restart must follow it.
int history_add(History *history, const Command *command);
// The latest command is 1 back.
const Command *history_back(const History *history, int back);
