// The register-tiled contraction, as its two files see it: contract_tile.c computes a tile, and contract.c decides
// its shape and what becomes of it.
#pragma once
#include "schedule/kit/tiles.h"

enum { ROWS, COLUMNS };

typedef struct {
    int block[2], thread[2]; // rows and columns of a block's tile, and of a thread's
    int depth;               // of a slab, along the reduction
    int lanes;               // of a warp, that lie side by side
    int resident_blocks;
} TileShape;

static inline int shape_threads_along(const TileShape *shape, int side) {
    return shape->block[side] / shape->thread[side];
}
static inline int shape_threads(const TileShape *shape) {
    return shape_threads_along(shape, ROWS) * shape_threads_along(shape, COLUMNS);
}
int shape_shared_bytes(const TileShape *shape, const Contraction *contraction);

// The rows or the columns.
typedef struct {
    Values indices;
    Slice operands;
    Values slabs;         // in shared memory, two for each operand
    bool is_along_k;      // in memory
    Value *first, *count; // of the block's tile; of all
    Value *thread;        // this thread's place along the side
} Side;

typedef struct {
    Kernel *k;
    const Contraction *contraction;
    TileShape shape;
    Side sides[2];
    Slice element;
    Operator combiner;
} Tile;

// The batch's indices must be bound. The caller then sets each side's `first`.
Tile tile_start(Kernel *k, const Contraction *contraction, TileShape shape);

// The thread's totals, row by row.
Values *tile_compute(const Tile *tile);

// The position in the tile of the thread's `own`th row or column; whether that lies within the array; and binding
// the indices to it, or else to the last one that does.
Value *tile_position(const Tile *tile, int side, int own);
Value *tile_has(const Tile *tile, int side, Value *position);
void tile_bind(const Tile *tile, int side, Value *position);
