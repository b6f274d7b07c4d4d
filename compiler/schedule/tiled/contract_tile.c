// One tile of a contraction, for any element function and operator.
//
// The block walks along the reduction in slabs. In each turn a thread loads its share of the next slab into
// registers, waits at the barrier, works through the current slab, and stores its share into the other buffer. A
// thread reads a few rows and columns from the slab and combines every pair, so nearly all that it runs is the
// element itself. The order along the reduction is kept.
//
// Rows and columns past the edge repeat the last. The reduction is not padded, since no operand is harmless to every
// element function: its last, short slab is a loop.
#include "schedule/tiled/contract.h"

#include "analysis/work.h"

enum {
    RUN = 4,     // neighbours in a slab that a thread reads at once
    PADDING = 4, // of a slab's rows, which spreads a transposing store over the banks
    SECTOR = 8,  // neighbours along the reduction that as many lanes load
    WRITTEN_OUT_WEIGHT = 4096,
};

int shape_shared_bytes(const TileShape *shape, const Contraction *contraction) {
    int bytes = 0;
    LIST_EACH (operand, contraction->left)
        bytes += scalar_bytes(value_scalar(operand)) * (shape->block[ROWS] + PADDING);
    LIST_EACH (operand, contraction->right)
        bytes += scalar_bytes(value_scalar(operand)) * (shape->block[COLUMNS] + PADDING);
    return 2 * shape->depth * bytes;
}

static bool lies_along_k(Kernel *k, const Contraction *contraction, const Side *side) {
    Values along = contraction->reduce->regions[0]->parameters;
    int votes = 0;
    LIST_EACH (op, side->operands.ops) {
        Ops reads = op->region_count ? nest_reads(k->arena, op) : (Ops){&op, op->opcode == OP_INDEX};
        LIST_EACH (read, reads) {
            if (nest_stride(k->host->old_integers, k->arena, read, side->indices.items[side->indices.count - 1]) ==
                STRIDE_CONTIGUOUS)
                return false;
            votes +=
                nest_stride(k->host->old_integers, k->arena, read, along.items[along.count - 1]) == STRIDE_CONTIGUOUS;
        }
    }
    return votes;
}

static Side side_start(Kernel *k, const Contraction *contraction, const TileShape *shape, int which) {
    Side side = {which == ROWS ? contraction->rows : contraction->columns};
    side.operands = slice_of(k, contraction->map, which == ROWS ? contraction->left : contraction->right, NO_VALUES);
    side.slabs = shared_like(k, side.operands.outputs, 2 * shape->depth * (shape->block[which] + PADDING));
    side.is_along_k = lies_along_k(k, contraction, &side);
    side.count = product_of(k->b, sizes_of_indices(k, side.indices));
    return side;
}

Tile tile_start(Kernel *k, const Contraction *contraction, TileShape shape) {
    Builder *b = k->b;
    k->info->keeps_loads_in_place = true;
    if (contraction->across) prepare_reduce(k, contraction->map, contraction->across);
    prepare_reduce(k, contraction->map, contraction->reduce);
    Tile tile = {
        k, contraction, shape, {side_start(k, contraction, &shape, ROWS), side_start(k, contraction, &shape, COLUMNS)}};
    tile.element = slice_of(k, contraction->map, contraction->reduce->regions[0]->yields,
                            values_join(k->arena, contraction->left, contraction->right));
    tile.combiner = operator_of(k, contraction->reduce);

    Value *lanes = number(b, shape.lanes), *warps = number(b, shape_threads_along(&shape, COLUMNS) / shape.lanes);
    tile.sides[ROWS].thread =
        plus(b, scaled(b, over(b, warp_number(k), warps), warp_width(k) / shape.lanes), over(b, lane_number(k), lanes));
    tile.sides[COLUMNS].thread =
        plus(b, times(b, modulo(b, warp_number(k), warps), lanes), modulo(b, lane_number(k), lanes));
    return tile;
}

// ---- Places ----

// In a slab, a thread's rows or columns are runs that lie far apart, so that the lanes' wide reads do not conflict.
// Which of the tile's they stand for is free. Columns that are stored alternate among the threads, so that a warp
// writes neighbours; those that are folded lie side by side in one thread, so that it can fold them in order.
static Value *position_in_tile(const Tile *tile, int side, Value *thread, Value *own) {
    Builder *b = tile->k->b;
    int threads = shape_threads_along(&tile->shape, side);
    if (side == ROWS)
        return plus(b, scaled(b, thread, RUN),
                    plus(b, scaled(b, over(b, own, number(b, RUN)), RUN * threads), modulo(b, own, number(b, RUN))));
    return tile->contraction->across ? plus(b, scaled(b, thread, tile->shape.thread[side]), own)
                                     : plus(b, thread, scaled(b, own, threads));
}

static Value *position_of_slot(const Tile *tile, int side, Value *slot) {
    Builder *b = tile->k->b;
    if (side == ROWS) return slot;
    Value *run = number(b, RUN), *threads = number(b, shape_threads_along(&tile->shape, side)),
          *runs = over(b, slot, run);
    return position_in_tile(tile, side, modulo(b, runs, threads),
                            plus(b, times(b, over(b, runs, threads), run), modulo(b, slot, run)));
}

Value *tile_position(const Tile *tile, int side, int own) {
    return position_in_tile(tile, side, tile->sides[side].thread, number(tile->k->b, own));
}

// A position in the tile takes one register, where one in the array would take two.
static Value *last_in_tile(const Tile *tile, int side) {
    Builder *b = tile->k->b;
    Value *left = minus(b, tile->sides[side].count, tile->sides[side].first);
    return build_convert(b, U32, shifted(b, least(b, left, number(b, tile->shape.block[side])), -1));
}

Value *tile_has(const Tile *tile, int side, Value *position) {
    return at_most(tile->k->b, build_convert(tile->k->b, U32, position), last_in_tile(tile, side));
}

void tile_bind(const Tile *tile, int side, Value *position) {
    Builder *b = tile->k->b;
    Value *inside = least(b, build_convert(b, U32, position), last_in_tile(tile, side));
    bind_position(tile->k, tile->sides[side].indices, plus(b, tile->sides[side].first, build_convert(b, I64, inside)));
}

// Where in a slab one of the elements lies that this thread moves.
typedef struct {
    Value *step, *slot;
} Piece;

static int piece_count(const Tile *tile, int side) {
    return tile->shape.block[side] * tile->shape.depth / tile->k->threads;
}

static Piece piece_at(const Tile *tile, int side, int piece) {
    Builder *b = tile->k->b;
    Value *thread = tile->k->thread;
    int skipped = piece * tile->k->threads, width = tile->shape.block[side], layer = SECTOR * width;
    if (!tile->sides[side].is_along_k)
        return (Piece){shifted(b, over(b, thread, number(b, width)), skipped / width),
                       shifted(b, modulo(b, thread, number(b, width)), skipped % width)};
    Value *step = plus(b, modulo(b, thread, number(b, SECTOR)), scaled(b, over(b, thread, number(b, layer)), SECTOR));
    return (Piece){
        shifted(b, step, skipped / layer * SECTOR),
        shifted(b, over(b, modulo(b, thread, number(b, layer)), number(b, SECTOR)), skipped % layer / SECTOR)};
}

static Value *slab_offset(const Tile *tile, int side, Value *buffer, Value *step, Value *slot) {
    Builder *b = tile->k->b;
    Value *offset = plus(
        b, scaled(b, plus(b, scaled(b, buffer, tile->shape.depth), step), tile->shape.block[side] + PADDING), slot);
    return integers_build(tile->k->host->new_integers, b, integers_polynomial(tile->k->host->new_integers, offset));
}

// ---- Slabs ----

typedef struct {
    Values *pieces[2];
} Share;

// Whatever computes an operand runs here. In a short slab, steps past `last` repeat it.
static Share fetch(const Tile *tile, Value *start, Value *last) {
    Kernel *k = tile->k;
    Builder *b = k->b;
    Share share;
    for (int side = ROWS; side <= COLUMNS; side++) {
        share.pieces[side] = ARENA_ARRAY(k->arena, Values, piece_count(tile, side));
        for (int i = 0; i < piece_count(tile, side); i++) {
            Piece piece = piece_at(tile, side, i);
            tile_bind(tile, side, position_of_slot(tile, side, piece.slot));
            bind_position(k, tile->contraction->reduce->regions[0]->parameters,
                          plus(b, start, last ? least(b, piece.step, last) : piece.step));
            share.pieces[side][i] = slice_run(k, &tile->sides[side].operands, NO_VALUES);
        }
    }
    return share;
}

static void stash(const Tile *tile, Share share, Value *buffer) {
    for (int side = ROWS; side <= COLUMNS; side++) {
        for (int i = 0; i < piece_count(tile, side); i++) {
            Piece piece = piece_at(tile, side, i);
            store_all(tile->k->b, tile->sides[side].slabs, slab_offset(tile, side, buffer, piece.step, piece.slot),
                      share.pieces[side][i]);
        }
    }
}

static Values *read_own(const Tile *tile, int side, Value *buffer, Value *step) {
    Builder *b = tile->k->b;
    Values *operands = ARENA_ARRAY(tile->k->arena, Values, tile->shape.thread[side]);
    for (int own = 0; own < tile->shape.thread[side]; own += RUN) {
        Value *slot =
            shifted(b, scaled(b, tile->sides[side].thread, RUN), own * shape_threads_along(&tile->shape, side));
        Values *run =
            load_neighbours(tile->k, tile->sides[side].slabs, slab_offset(tile, side, buffer, step, slot), RUN);
        for (int i = 0; i < RUN; i++) operands[own + i] = run[i];
    }
    return operands;
}

// Whether the rest of the element needs anything but its operands and values from outside the nest.
static bool needs_indices(const Tile *tile) {
    const Region *element = tile->contraction->reduce->regions[0];
    LIST_EACH (op, tile->element.ops) {
        Values inputs = op_inputs(tile->k->arena, op);
        LIST_EACH (input, inputs)
            if (input->region != element && op_encloses(tile->contraction->map, input->region)) return true;
    }
    LIST_EACH (yield, element->yields)
        if (yield->region != element) return true;
    return false;
}

static void bind_own(const Tile *tile, int row, int column) {
    tile_bind(tile, ROWS, tile_position(tile, ROWS, row));
    tile_bind(tile, COLUMNS, tile_position(tile, COLUMNS, column));
}

// `totals` holds all of the thread's, one after another.
static Values take_step(const Tile *tile, Value *buffer, Value *step, Values totals) {
    Kernel *k = tile->k;
    Values *left = read_own(tile, ROWS, buffer, step), *right = read_own(tile, COLUMNS, buffer, step), next = {0};
    bool binds = needs_indices(tile);
    for (int row = 0; row < tile->shape.thread[ROWS]; row++) {
        for (int column = 0; column < tile->shape.thread[COLUMNS]; column++) {
            if (binds) bind_own(tile, row, column);
            Values element = slice_run(k, &tile->element, values_join(k->arena, left[row], right[column]));
            Values total = combine(&tile->combiner, values_slice(totals, next.count, element.count), element);
            LIST_EACH (value, total) LIST_PUSH(k->arena, next, value);
        }
    }
    return next;
}

static Values take_steps(const Tile *tile, Value *buffer, Value *count, Values totals) {
    Builder *b = tile->k->b;
    int64_t steps, weight = slice_weight(&tile->element) + region_size(tile->combiner.region);
    if (value_as_integer(count, &steps) &&
        steps * weight * tile->shape.thread[ROWS] * tile->shape.thread[COLUMNS] <= WRITTEN_OUT_WEIGHT) {
        for (int step = 0; step < steps; step++) totals = take_step(tile, buffer, number(b, step), totals);
        return totals;
    }
    Value *step = open_for(b, count, &totals);
    return close_for(b, take_step(tile, buffer, step, totals));
}

// The loads and their store stand in one turn: LLVM would undo a load that was carried around the loop.
static Values take_whole_slabs(const Tile *tile, Value *slabs, Values totals) {
    Builder *b = tile->k->b;
    Value *zero = number(b, 0), *depth = number(b, tile->shape.depth);
    when(b, below(b, zero, slabs));
    stash(tile, fetch(tile, zero, NULL), zero);
    end_when(b);
    Value *slab = open_for(b, slabs, &totals), *buffer = both(b, slab, number(b, 1));
    Share next = fetch(tile, times(b, least(b, shifted(b, slab, 1), shifted(b, slabs, -1)), depth), NULL);
    barrier(b);
    totals = take_steps(tile, buffer, depth, totals);
    stash(tile, next, minus(b, number(b, 1), buffer));
    totals = close_for(b, totals);
    barrier(b);
    return totals;
}

Values *tile_compute(const Tile *tile) {
    Kernel *k = tile->k;
    Builder *b = k->b;
    const Op *reduce = tile->contraction->reduce;
    int count = tile->shape.thread[ROWS] * tile->shape.thread[COLUMNS], parts = reduce->results.count;
    Values totals = {0};
    for (int i = 0; i < count; i++) {
        LIST_EACH (value, tile->combiner.neutral) LIST_PUSH(k->arena, totals, value);
        if (!needs_indices(tile)) continue;
        bind_own(tile, i / tile->shape.thread[COLUMNS], i % tile->shape.thread[COLUMNS]);
        slice_run_outside(k, &tile->element, reduce->regions[0]);
    }
    Value *length = product_of(b, rewrite_values(&k->r, op_space(reduce))), *depth = number(b, tile->shape.depth);
    Value *slabs = over(b, length, depth), *left = modulo(b, length, depth), *zero = number(b, 0);
    totals = take_whole_slabs(tile, slabs, totals);

    when(b, is_not(b, left, 0));
    stash(tile, fetch(tile, times(b, slabs, depth), shifted(b, left, -1)), zero);
    end_when(b);
    barrier(b);
    Value *step = open_for(b, left, &totals);
    totals = close_for(b, take_step(tile, zero, step, totals));

    Values *each = ARENA_ARRAY(k->arena, Values, count);
    for (int i = 0; i < count; i++) each[i] = values_slice(totals, i * parts, parts);
    return each;
}
