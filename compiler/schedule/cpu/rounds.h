// An op in which each tile needs the total of all before it, as a `scan` and a `filter` do. The host takes the tiles in
// rounds that fit in the caches. One launch works each tile on its own into a stage, and a second, which knows all
// totals, finishes it from there. So memory is crossed once, and no block waits for another.
#pragma once
#include "schedule/cpu/cpu.h"

typedef struct {
    Value *first, *end; // positions in the op
    Values stage;       // buffers, and where the tile's part of them starts
    Value *start;
} RoundTile;

typedef struct {
    const Op *op;
    const char *summaries[2];
    int lanes;
    Values staged, totals; // old values with the types of what is staged, and of a total
    Operator (*combiner)(Kernel *k, const Op *op);
    Values (*stage)(Kernel *k, const Op *op, RoundTile tile); // gives the tile's total
    void (*finish)(Kernel *k, const Op *op, RoundTile tile, Values before, Values total);
} Rounds;

// Gives cells with the total of all tiles, whose references are the caller's.
Values rounds_run(Host *host, const Rounds *rounds);
