// Contractions, for any element function and operator. A block takes a tile of the result, and walks along the
// reduction in slabs. For each, it packs the operands of the wide side, which lies across the lanes, to stay in its
// second-level cache. Then it packs a few rows of the tall side at a time, for the first level, and runs them against
// each panel of the wide side with all totals in registers. Whatever computes an operand runs as it is packed.
//
// The columns are the wide side. But where a second `reduce` folds them, they are the tall one, so that each lane folds
// its own row in order.
#include "schedule/cpu/cpu.h"

#include "analysis/work.h"
#include "schedule/nests/rows.h"

enum {
    DEPTH = 256,         // of a slab
    ROW_PADDING = 16,    // keeps the packed rows in different sets of the cache
    WIDEST_BYTES = 2048, // of a step of the packed slab
    TALLEST = 1024,
    SHORTEST = 48, // tile, which still repays packing the wide side
    TILES_FOR_A_CORE = 2,
    TILE_WORK = 1 << 20, // steps that are worth a block
    MOST_WORDS = 6,
    MOST_WEIGHT = 200,
};

typedef struct {
    Values indices, operands;
    Value *count, *each, *tiles; // of all positions; for a tile; of tiles
    Slice slice;
    Values packed;
    Value *first, *length; // of the tile at hand
} Side;

typedef struct {
    const Contraction *c;
    int lanes, rows; // of the totals in registers
    Side wide, tall;
    Slice element;
    Values totals, folded;          // for the tile, in memory; of the second `reduce`, for each lane of it
    Value *panels, *own_totals;     // where this core's parts of `wide.packed` and `totals` start
    Value *step, *depth, *is_first; // of the slab at hand
    Value *row, *row_totals;        // in the tile: the first of the rows at hand, and where their totals are
} Tiler;

static int step_weight(const Contraction *c) {
    int weight = region_size(c->reduce->regions[1]);
    LIST_EACH (op, c->mixed) weight += op_size(op);
    return weight;
}

bool cpu_contraction_fits(const Contraction *c) {
    return words_of(c->reduce->results) <= MOST_WORDS && words_of(c->left) + words_of(c->right) <= 4 * MOST_WORDS &&
           step_weight(c) <= MOST_WEIGHT;
}

// Positions past the tile's end repeat the last, since no other operand is known to be harmless.
static void bind_side(Kernel *k, const Side *side, Value *position) {
    bind_position(k, side->indices, plus(k->b, side->first, least(k->b, position, shifted(k->b, side->length, -1))));
}

static void bind_step(Kernel *k, const Tiler *t, Value *step) {
    bind_position(k, t->c->reduce->regions[0]->parameters, plus(k->b, t->step, step));
}

// ---- Packing ----

// Lanes past the tile's end get those of the first lane.
static Values wide_operands(Kernel *k, const Tiler *t, Value *inside) {
    Builder *b = k->b;
    if (value_equals(inside, true)) return slice_run(k, &t->wide.slice, NO_VALUES);
    build_open_if(b, inside);
    Values operands = slice_run(k, &t->wide.slice, NO_VALUES);
    build_next(b, operands);
    operands = build_close(b, zeros_like(b, operands));
    return select_all(b, inside, operands, shuffle(b, SHUFFLE_FROM, operands, number(b, 0)));
}

static Values pack_panel(Kernel *k, void *context, Value *column, Value *inside, Values step) {
    const Tiler *t = context;
    Builder *b = k->b;
    bind_position(k, t->wide.indices, plus(b, t->wide.first, column));
    Value *panel = integers_build(k->host->new_integers, b,
                                  integers_polynomial(k->host->new_integers, minus(b, column, k->thread)));
    Value *start = plus(b, t->panels, scaled(b, panel, DEPTH));
    Value *own = plus(b, step.items[0], open_for(b, step.items[1], NULL));
    bind_step(k, t, own);
    store_all(b, t->wide.packed, plus(b, plus(b, start, scaled(b, own, t->lanes)), k->thread),
              wide_operands(k, t, inside));
    close_for(b, NO_VALUES);
    return step;
}

// Sixteen steps of each panel at a time use whole cache lines, whichever way the operands lie in memory.
static void pack_wide(Kernel *k, Tiler *t) {
    enum { STEPS = 16 };
    Builder *b = k->b;
    Value *first = scaled(b, open_for(b, over_rounded_up(b, t->depth, number(b, STEPS)), NULL), STEPS);
    Values steps = VALUES(first, least(b, minus(b, t->depth, first), number(b, STEPS)));
    lanes_each_vector(k, (Sweep){0}, number(b, 0), t->wide.length, steps, pack_panel, t);
    close_for(b, NO_VALUES);
}

static Value *packed_row(Builder *b, Value *row, Value *step) {
    return plus(b, scaled(b, row, DEPTH + ROW_PADDING), step);
}

static Values pack_step(Kernel *k, void *context, Values indices, Values carried) {
    const Tiler *t = context;
    bind_step(k, t, indices.items[1]);
    store_all(k->b, t->tall.packed, packed_row(k->b, indices.items[0], indices.items[1]),
              slice_run(k, &t->tall.slice, NO_VALUES));
    return carried;
}

static void pack_rows(Kernel *k, Tiler *t) {
    Builder *b = k->b;
    Value *row = open_for(b, number(b, t->rows), NULL);
    bind_side(k, &t->tall, plus(b, t->row, row));
    lanes_along_row(k, (Sweep){0}, (Row){VALUES(row), number(b, 0), t->depth}, NO_VALUES, pack_step, t);
    close_for(b, NO_VALUES);
}

// ---- Registers ----

static void bind_own(Kernel *k, const Tiler *t, int row, Value *column) {
    bind_side(k, &t->tall, shifted(k->b, t->row, row));
    bind_side(k, &t->wide, column);
}

static Value *place_of_total(Builder *b, const Tiler *t, Value *row, Value *column) {
    return plus(b, plus(b, t->row_totals, times(b, row, t->wide.each)), column);
}

static void run_panel(Kernel *k, const Tiler *t, Value *panel) {
    Builder *b = k->b;
    Operator combiner = operator_of(k, t->c->reduce);
    Value *column = plus(b, panel, k->thread);
    Values totals = {0}, next = {0};
    for (int row = 0; row < t->rows; row++) {
        totals = values_join(k->arena, totals, combiner.neutral);
        bind_own(k, t, row, column);
        slice_run_outside(k, &t->element, t->c->reduce->regions[0]);
    }
    Value *start = plus(b, t->panels, scaled(b, panel, DEPTH)), *step = open_for(b, t->depth, &totals);
    Values wide =
        load_all(b, ORDER_PLAIN, t->wide.packed, plus(b, plus(b, start, scaled(b, step, t->lanes)), k->thread));
    int parts = combiner.neutral.count;
    for (int row = 0; row < t->rows; row++) {
        Values tall = load_all(b, ORDER_PLAIN, t->tall.packed, packed_row(b, number(b, row), step));
        bind_own(k, t, row, column);
        Values element = slice_run(k, &t->element, values_join(k->arena, tall, wide));
        next = values_join(k->arena, next, combine(&combiner, values_slice(totals, row * parts, parts), element));
    }
    totals = close_for(b, next);

    when(b, t->is_first);
    for (int pass = 0; pass < 2; pass++) {
        for (int row = 0; row < t->rows; row++) {
            Value *at = place_of_total(b, t, number(b, row), column);
            Values own = values_slice(totals, row * parts, parts);
            store_all(b, t->totals, at, pass ? combine(&combiner, load_all(b, ORDER_PLAIN, t->totals, at), own) : own);
        }
        (pass ? end_when : otherwise)(b);
    }
}

// ---- What becomes of the totals ----

static void write_point(Kernel *k, const Tiler *t, const Op *reduce, Values total) {
    const Op *map = t->c->map;
    finish_point(k, map, reduce, total, aim_point(k, map, streamed_results(k, map)), NULL);
}

static Values finish_total(Kernel *k, void *context, Values indices, Values carried) {
    const Tiler *t = context;
    const Contraction *c = t->c;
    Builder *b = k->b;
    Value *column = indices.items[1];
    bind_position(k, t->wide.indices, plus(b, t->wide.first, column));
    Values total = load_all(b, ORDER_PLAIN, t->totals, place_of_total(b, t, indices.items[0], column));
    if (!c->across) {
        write_point(k, t, c->reduce, total);
        return carried;
    }
    Operator combiner = operator_of(k, c->across);
    Slice element = slice_of(k, c->map, c->across->regions[0]->yields, c->reduce->results);
    store_all(b, t->folded, column,
              combine(&combiner, load_all(b, ORDER_PLAIN, t->folded, column), slice_run(k, &element, total)));
    return carried;
}

static void finish_rows(Kernel *k, Tiler *t) {
    Builder *b = k->b;
    Value *row = open_for(b, least(b, minus(b, t->tall.length, t->row), number(b, t->rows)), NULL);
    bind_side(k, &t->tall, plus(b, t->row, row));
    lanes_along_row(k, (Sweep){0}, (Row){VALUES(row), number(b, 0), t->wide.length}, NO_VALUES, finish_total, t);
    close_for(b, NO_VALUES);
}

static Values start_fold(Kernel *k, void *context, Values column, Values carried) {
    const Tiler *t = context;
    store_all(k->b, t->folded, column.items[0], operator_of(k, t->c->across).neutral);
    return carried;
}

static Values finish_fold(Kernel *k, void *context, Values column, Values carried) {
    const Tiler *t = context;
    bind_position(k, t->wide.indices, plus(k->b, t->wide.first, column.items[0]));
    write_point(k, t, t->c->across, load_all(k->b, ORDER_PLAIN, t->folded, column.items[0]));
    return carried;
}

// ---- Tiles ----

static void enter_tile(Builder *b, Side *side, Value *tile) {
    side->first = times(b, tile, side->each);
    side->length = least(b, side->each, minus(b, side->count, side->first));
}

// With one slab, the rows' totals are finished at once, and the next rows can have the same room.
static void run_tile(Kernel *k, Tiler *t) {
    Builder *b = k->b;
    Value *length = product_of(b, rewrite_values(&k->r, op_space(t->c->reduce))), *depth = number(b, DEPTH);
    Value *slabs = most(b, over_rounded_up(b, length, depth), number(b, 1)), *slab = open_for(b, slabs, NULL);
    t->step = times(b, slab, depth);
    t->depth = clamped(b, minus(b, length, t->step), 0, DEPTH);
    t->is_first = is(b, slab, 0);
    pack_wide(k, t);

    t->row = scaled(b, open_for(b, over_rounded_up(b, t->tall.length, number(b, t->rows)), NULL), t->rows);
    t->row_totals =
        plus(b, t->own_totals, build_select(b, is(b, slabs, 1), number(b, 0), times(b, t->row, t->wide.each)));
    pack_rows(k, t);
    run_panel(k, t, scaled(b, open_for(b, over_rounded_up(b, t->wide.length, number(b, t->lanes)), NULL), t->lanes));
    close_for(b, NO_VALUES);
    when(b, equals(b, shifted(b, slab, 1), slabs));
    finish_rows(k, t);
    end_when(b);
    close_for(b, NO_VALUES);
    close_for(b, NO_VALUES);
}

static void fold_tiles(Kernel *k, Tiler *t, int widest) {
    Builder *b = k->b;
    Row row = {NO_VALUES, number(b, 0), t->wide.length};
    t->folded = shared_like(k, t->c->across->results, widest);
    lanes_along_row(k, (Sweep){.is_long = true}, row, NO_VALUES, start_fold, t);
    enter_tile(b, &t->tall, open_for(b, t->tall.tiles, NULL));
    run_tile(k, t);
    close_for(b, NO_VALUES);
    lanes_along_row(k, (Sweep){.is_long = true}, row, NO_VALUES, finish_fold, t);
}

// ---- The launch ----

// The totals take three quarters of the registers, and the rest holds operands.
static void shape_registers(const Host *host, Tiler *t) {
    const Contraction *c = t->c;
    int registers = host->target->host->vector_registers, parts = c->reduce->results.count;
    int vectors = registers / 8 / (step_weight(c) > 8 || parts > 2 ? 2 : 1);
    t->lanes = vectors * lanes_for_values(host, values_join(host->arena, c->reduce->results, t->wide.operands));
    if (t->lanes > 64) t->lanes = 64;
    t->rows = registers * 3 / 4 / vectors / parts;
    if (step_weight(c) > 2) t->rows = t->rows * 2 / 3;
    t->rows = t->rows > 6 ? 6 : t->rows < 2 ? 2 : t->rows;
}

// Into about so many tiles of even length, each a multiple of `multiple`.
static void cut_side(Builder *b, Side *side, Value *tiles, int multiple) {
    Value *each = over_rounded_up(b, side->count, most(b, tiles, number(b, 1)));
    side->each = scaled(b, most(b, over_rounded_up(b, each, number(b, multiple)), number(b, 1)), multiple);
    side->tiles = over_rounded_up(b, side->count, side->each);
}

// No bit of a total depends on the tiles, so they may follow the number of cores.
static void cut_sides(Host *host, Tiler *t, Value *batch, int widest) {
    Builder *b = host->b;
    Value *work = times(b, work_of_a_point(host, t->c->map), build_convert(b, F64, host_count(host, t->c->map)));
    Value *worthwhile = build_convert(b, I64, times(b, work, build_float(b, F64, 0.25 / TILE_WORK)));
    Value *wanted = over_rounded_up(
        b, least(b, most(b, worthwhile, number(b, 1)), scaled(b, host_processors(host), TILES_FOR_A_CORE)), batch);
    Value *tall = over_rounded_up(b, t->tall.count, number(b, TALLEST)),
          *wide = over_rounded_up(b, t->wide.count, number(b, widest));
    if (!t->c->across)
        tall = most(b, tall, least(b, over_rounded_up(b, wanted, wide), over(b, t->tall.count, number(b, SHORTEST))));
    cut_side(b, &t->tall, tall, t->rows);
    cut_side(b, &t->wide, most(b, wide, t->c->across ? wanted : over(b, wanted, t->tall.tiles)), t->lanes);
}

static void launch_tiles(Host *host, Tiler *t) {
    Builder *b = host->b;
    const Contraction *c = t->c;
    int widest = t->lanes;
    while (2 * widest * 4 * words_of(t->wide.operands) <= WIDEST_BYTES) widest *= 2;
    Value *batch = host_count_of_indices(host, c->batch);
    cut_sides(host, t, batch, widest);
    Values grid = VALUES(batch, c->across ? number(b, 1) : t->tall.tiles, t->wide.tiles);
    Value *blocks = product_of(b, grid), *cores = least(b, blocks, host_processors(host));
    Value *slab = scaled(b, t->wide.each, DEPTH), *tile = times(b, t->tall.each, t->wide.each);
    t->wide.packed = temporaries_like(host, t->wide.operands, times(b, cores, slab), "a packed slab for each core");
    t->totals = temporaries_like(host, c->reduce->results, times(b, cores, tile), "the totals of each core's tile");

    const char *summary = arena_format(host->arena,
                                       "contraction, as each operand serves a whole row or column: packed slabs %d "
                                       "deep, and %d x %d totals in registers",
                                       DEPTH, t->rows, t->lanes);
    Kernel *k = kernel_open(host, c->map, (Launch){"contract", summary, blocks, t->lanes});
    k->has_free_lanes = false;
    Values corner = indices_at(b, grid, k->block);
    bind_position(k, c->batch, corner.items[0]);
    if (c->across) prepare_reduce(k, c->map, c->across);
    prepare_reduce(k, c->map, c->reduce);
    t->wide.slice = slice_of(k, c->map, t->wide.operands, NO_VALUES);
    t->tall.slice = slice_of(k, c->map, t->tall.operands, NO_VALUES);
    t->element =
        slice_of(k, c->map, c->reduce->regions[0]->yields, values_join(k->arena, t->tall.operands, t->wide.operands));
    t->tall.packed = shared_like(k, t->tall.operands, t->rows * (DEPTH + ROW_PADDING));
    t->panels = times(b, k->slot, slab), t->own_totals = times(b, k->slot, tile);
    enter_tile(b, &t->wide, corner.items[2]);
    enter_tile(b, &t->tall, corner.items[1]);
    if (c->across)
        fold_tiles(k, t, widest);
    else
        run_tile(k, t);
    kernel_close(k);
}

bool cpu_schedule_contraction(Host *host, const Op *map) {
    Contraction c;
    if (map->attribute != ROWS_TILED && map->attribute != ROWS_TILED_PARTS) return false;
    if (!contraction_study(host->r.from, map, &c) || !cpu_contraction_fits(&c)) return false;
    Side rows = {c.rows, c.left, host_count_of_indices(host, c.rows)};
    Side columns = {c.columns, c.right, host_count_of_indices(host, c.columns)};
    Tiler tiler = {&c, .wide = c.across ? rows : columns, .tall = c.across ? columns : rows};
    shape_registers(host, &tiler);
    launch_tiles(host, &tiler);
    return true;
}
