// Contractions: a block takes a tile of the rows and columns, and a thread a small one in registers. The rest of the
// `map` runs on each total on its way to memory; or, where the columns belong to a second `reduce`, that folds the
// tile where it is. The host takes the largest tile that still gives about a block to each multiprocessor.
#include "schedule/tiled/contract.h"

#include "analysis/work.h"
#include "schedule/nests/rows.h"
#include "schedule/tensor/tensor.h"

typedef struct {
    const char *name; // for `--force`
    TileShape shape;
    int words, weight, rest; // the most that it takes: registers for a total; of a step; of all around the reduce
} Candidate;

static const Candidate candidates[] = {
    {"large-tile", {{256, 128}, {16, 8}, 8, 8, 1}, 1, 1, 16},
    {"medium-tile", {{64, 128}, {8, 8}, 16, 8, 3}, 2, 6, 48},
    {"small-tile", {{32, 64}, {4, 4}, 32, 8, 3}, 6, 200, 400},
};

// One warp holds a whole row of these tiles.
static const Candidate folding_candidates[] = {
    {"medium-tile", {{64, 128}, {8, 8}, 8, 16, 3}, 1, 6, 48},
    {"small-tile", {{32, 64}, {4, 4}, 8, 16, 3}, 6, 200, 400},
};

enum { SHALLOWEST = 8, DEEP_REDUCTION = 256, FEWEST_WARPS = 8 };

typedef LIST(Candidate) Candidates;

static int step_weight(const Contraction *c) {
    int weight = region_size(c->reduce->regions[1]);
    LIST_EACH (op, c->mixed)
        weight += op->opcode == OP_MULTIPLY && op->attribute == PRODUCT_FOR_A_SUM ? 0 : op_size(op);
    return weight;
}

// How many warps of this shape a multiprocessor's shared memory has room for.
static int resident_warps(const Target *target, const Contraction *c, const TileShape *shape) {
    return target->processor_shared_bytes / shape_shared_bytes(shape, c) * shape_threads(shape) / target->lanes;
}

// Each further register that a total or an operand takes is paid for with a shallower slab and fewer blocks.
static bool adapt(const Target *target, const Contraction *c, Candidate *candidate) {
    TileShape *shape = &candidate->shape;
    int words = words_of(c->reduce->results), operands = words_of(c->left) + words_of(c->right);
    int fetching = region_size(c->reduce->regions[0]),
        kept = c->across ? 4 * words_of(c->across->results) * shape->block[ROWS] : 0;
    LIST_EACH (op, c->mixed) fetching -= op_size(op);
    bool is_plain = words == 1 && operands == 2 && fetching <= 8 && op_space(c->reduce).count == 1;
    if (words > candidate->words || operands > 4 * candidate->words || step_weight(c) > candidate->weight) return false;
    if (op_size(c->map) - op_size(c->reduce) > candidate->rest || fetching > 4 * candidate->rest) return false;
    if (!is_plain && shape->resident_blocks == 1) return false;
    if (!is_plain) shape->resident_blocks = 2, shape->depth = SHALLOWEST;
    while (shape->depth > SHALLOWEST && resident_warps(target, c, shape) < FEWEST_WARPS) shape->depth /= 2;
    return shape_shared_bytes(shape, c) + kept <= target->shared_bytes;
}

// From the largest to the smallest.
static Candidates candidates_for(Arena *arena, const Target *target, const Contraction *c) {
    Candidates fitting = {0};
    int count = c->across ? COUNT_OF(folding_candidates) : COUNT_OF(candidates);
    for (int i = c->map->attribute == ROWS_TILED_PARTS; i < count; i++) {
        Candidate candidate = (c->across ? folding_candidates : candidates)[i];
        if (adapt(target, c, &candidate)) LIST_PUSH(arena, fitting, candidate);
    }
    return fitting;
}

bool contraction_fits(const Target *target, const Contraction *contraction) {
    Candidate smallest = contraction->across ? folding_candidates[COUNT_OF(folding_candidates) - 1]
                                             : candidates[COUNT_OF(candidates) - 1];
    return adapt(target, contraction, &smallest) &&
           (!contraction->across || words_of(contraction->across->results) <= 8);
}

// ---- What becomes of a tile ----

// A row or column past the edge has repeated the last, bit for bit, so it may store there too and needs no guard.
static void store_tile(const Tile *tile, const Values *totals) {
    Kernel *k = tile->k;
    const Op *map = tile->contraction->map;
    Place *results = places_of_results(k, map);
    for (int i = 0; i < map->results.count; i++) results[i].ordering = ORDER_RACING;
    for (int row = 0; row < tile->shape.thread[ROWS]; row++) {
        tile_bind(tile, ROWS, tile_position(tile, ROWS, row));
        for (int column = 0; column < tile->shape.thread[COLUMNS]; column++) {
            tile_bind(tile, COLUMNS, tile_position(tile, COLUMNS, column));
            finish_point(k, map, tile->contraction->reduce, *totals++, aim_point(k, map, results), NULL);
        }
    }
}

// The thread's columns in order, and then the lanes of the row. The row's first lane keeps its running total.
static void fold_row(const Tile *tile, const Slice *element, const Operator *combiner, Values kept, int row,
                     const Values *totals) {
    Kernel *k = tile->k;
    Builder *b = k->b;
    Values total = combiner->neutral;
    tile_bind(tile, ROWS, tile_position(tile, ROWS, row));
    for (int j = 0; j < tile->shape.thread[COLUMNS]; j++) {
        Value *column = tile_position(tile, COLUMNS, j);
        tile_bind(tile, COLUMNS, column);
        Values own = slice_run(k, element, totals[j]);
        total = select_all(b, tile_has(tile, COLUMNS, column), j ? combine(combiner, total, own) : own, total);
    }
    total = warp_reduce(combiner, total, number(b, tile->shape.lanes));
    Value *slot = tile_position(tile, ROWS, row);
    when(b, is(b, tile->sides[COLUMNS].thread, 0));
    store_all(b, kept, slot, combine(combiner, load_all(b, ORDER_PLAIN, kept, slot), total));
    end_when(b);
}

static void fold_tiles(Tile *tile) {
    Kernel *k = tile->k;
    Builder *b = k->b;
    const Contraction *c = tile->contraction;
    Operator combiner = operator_of(k, c->across);
    Slice element = slice_of(k, c->map, c->across->regions[0]->yields, c->reduce->results);
    Values kept = shared_like(k, combiner.neutral, tile->shape.block[ROWS]);
    Value *has_a_row = is_below(b, k->thread, tile->shape.block[ROWS]), *width = number(b, tile->shape.block[COLUMNS]);
    when(b, has_a_row);
    store_all(b, kept, k->thread, combiner.neutral);
    end_when(b);

    tile->sides[COLUMNS].first =
        times(b, open_for(b, over_rounded_up(b, tile->sides[COLUMNS].count, width), NULL), width);
    const Values *totals = tile_compute(tile);
    for (int row = 0; row < tile->shape.thread[ROWS]; row++)
        fold_row(tile, &element, &combiner, kept, row, totals + row * tile->shape.thread[COLUMNS]);
    barrier(b);
    close_for(b, NO_VALUES);

    when(b, tile_has(tile, ROWS, k->thread));
    tile_bind(tile, ROWS, k->thread);
    finish_point(k, c->map, c->across, load_all(b, ORDER_PLAIN, kept, k->thread),
                 aim_point(k, c->map, places_of_results(k, c->map)), NULL);
    end_when(b);
}

// ---- The launch ----

// Blocks along the batch, the rows and the columns.
static Values grid_for(Host *host, const Contraction *c, const TileShape *shape) {
    Builder *b = host->b;
    Value *rows = over_rounded_up(b, host_count_of_indices(host, c->rows), number(b, shape->block[ROWS]));
    Value *columns =
        c->across ? number(b, 1)
                  : over_rounded_up(b, host_count_of_indices(host, c->columns), number(b, shape->block[COLUMNS]));
    return values_join(host->arena, VALUES(host_count_of_indices(host, c->batch), rows, columns), NO_VALUES);
}

static void launch_tiles(Host *host, const Contraction *c, TileShape shape) {
    Builder *b = host->b;
    Values grid = grid_for(host, c, &shape);
    const char *summary = arena_format(host->arena,
                                       "contraction, as each operand serves a whole row or column: %d x %d for a "
                                       "block, %d deep, and %d x %d for a thread%s",
                                       shape.block[ROWS], shape.block[COLUMNS], shape.depth, shape.thread[ROWS],
                                       shape.thread[COLUMNS], c->across ? "; its rows are folded in registers" : "");
    Kernel *k = kernel_open(
        host, c->map,
        (Launch){"contract", summary, product_of(b, grid), shape_threads(&shape), shape.resident_blocks, true});
    Values corner = indices_at(b, grid, k->block);
    bind_position(k, c->batch, corner.items[0]);
    Tile tile = tile_start(k, c, shape);
    tile.sides[ROWS].first = scaled(b, corner.items[1], shape.block[ROWS]);
    tile.sides[COLUMNS].first = scaled(b, corner.items[2], shape.block[COLUMNS]);
    if (c->across)
        fold_tiles(&tile);
    else
        store_tile(&tile, tile_compute(&tile));
    kernel_close(k);
}

// Whether tiles of this shape fill the device, and are themselves mostly full.
static Value *is_worth_it(Host *host, const Contraction *c, const TileShape *shape) {
    Builder *b = host->b;
    Value *worth =
        at_most(b, scaled(b, host_processors(host), 9), scaled(b, product_of(b, grid_for(host, c, shape)), 10));
    for (int side = ROWS; side <= COLUMNS; side++) {
        Values indices = side == ROWS ? c->rows : c->columns;
        if (op_encloses(c->map, index_size(indices.items[0])->region)) continue;
        worth = both(b, worth, below(b, number(b, shape->block[side] / 2), host_count_of_indices(host, indices)));
    }
    if (shape->resident_blocks > 1 || op_encloses(c->map, op_operand(c->reduce, 0)->region)) return worth;
    return both(b, worth, at_most(b, number(b, DEEP_REDUCTION), host_scalar(host, op_operand(c->reduce, 0))));
}

static void choose_tile(Host *host, const Contraction *c, Candidates fitting) {
    Builder *b = host->b;
    LIST_EACH (candidate, fitting) {
        if (fitting.count > 1 && !form_is_forced(host->options, candidate.name)) continue;
        launch_tiles(host, c, candidate.shape);
        return;
    }
    when(b, value_noted(is_worth_it(host, c, &fitting.items[0].shape),
                        arena_format(host->arena, "tiles of %d x %d fill the device",
                                     fitting.items[0].shape.block[ROWS], fitting.items[0].shape.block[COLUMNS])));
    launch_tiles(host, c, fitting.items[0].shape);
    host_otherwise(host);
    choose_tile(host, c, (Candidates){fitting.items + 1, fitting.count - 1});
    host_end_when(host);
}

bool schedule_contraction(Host *host, const Op *map) {
    Contraction contraction;
    if (map->attribute != ROWS_TILED && map->attribute != ROWS_TILED_PARTS) return false;
    if (!contraction_study(host->r.from, map, &contraction) || !contraction_fits(host->target, &contraction))
        return false;
    if (schedule_tensor(host, &contraction)) return true;
    choose_tile(host, &contraction, candidates_for(host->arena, host->target, &contraction));
    return true;
}
