// Products by waves of 64 lanes, on AMD's matrix cores. Four waves take a quarter of the tile each. Shared memory
// holds one stage, so that two blocks fit, and the next waits in registers while this one is multiplied.
//
// A stage has a line for each row of the tile and then one for each column, with 64 values of k, since the instruction
// wants both operands along k. Which row or column a line stands for is free, and is chosen so that a lane ends up
// with runs of four neighbouring totals: line 4a + b of each 16 is row 4b + a, and line 16a + b of each 64 is column
// 4b + a.
#include "schedule/tensor/tensor.h"

enum {
    THREADS = 256,
    TILE_COLUMNS = 128,
    WAVE_SIDE = 64,
    SQUARE = 16,
    SQUARES = WAVE_SIDE / SQUARE, // along each side of a wave's part
    RUN = 4,
    CHUNK_PAIRS = CHUNK_ELEMENTS / 2,
    PAIR_BYTES = CHUNK_BYTES / CHUNK_PAIRS,
    LINES_AT_ONCE = THREADS / LINE_CHUNKS,
    LEFT_CHUNKS = TILE_ROWS / LINES_AT_ONCE, // for each thread
};

typedef struct {
    Kernel *k;
    const Product *product;
    Corner corner;
    Value *stage;                  // shared, in pairs
    Value *line, *chunk;           // u32; the first that this thread fills
    Value *wave_row, *wave_column; // u32, within the tile
} Block;

static Values load_pairs(Builder *b, Value *pointer, Value *offset, int count) {
    Type pair = type_scalar(U32), types[CHUNK_PAIRS] = {pair, pair, pair, pair};
    return build_op(b, (OpParts){OP_LOAD, VALUES(pointer, offset), types, count});
}

static Value *chunk_offset(Builder *b, Value *line, Value *chunk) {
    return as_size(b, over_by(b, swizzled(b, line, chunk), PAIR_BYTES));
}

// ---- Filling a stage. What lies past an edge is read from the last, and past the end of k is then zeroed. ----

typedef struct {
    Value *along;                 // the first k of this thread's chunks
    Values left[LEFT_CHUNKS];     // chunks
    Values right[CHUNK_ELEMENTS]; // for each k, a run of columns
} Share;

static Values fetch_left(const Block *block, Value *along, int piece) {
    Builder *b = block->k->b;
    const Operand *left = &block->product->left;
    Value *swapped =
        plus(b, scaled(b, modulo_by(b, block->line, RUN), RUN), modulo_by(b, over_by(b, block->line, RUN), RUN));
    Value *in_tile = plus(b, scaled(b, over_by(b, block->line, SQUARE), SQUARE), swapped);
    Value *row = plus(b, block->corner.row, as_size(b, shifted(b, in_tile, piece * LINES_AT_ONCE)));
    row = plus(b, times(b, block->corner.batch, left->height), least(b, row, shifted(b, left->height, -1)));
    along = least(b, along, as_word(b, shifted(b, left->width, -CHUNK_ELEMENTS)));
    return load_pairs(b, left->buffer, plus(b, times(b, row, left->width), as_size(b, along)), CHUNK_PAIRS);
}

static Values fetch_right(const Block *block, Value *along) {
    Builder *b = block->k->b;
    const Operand *right = &block->product->right;
    Value *column = least(b, plus(b, block->corner.column, as_size(b, scaled(b, block->line, RUN))),
                          shifted(b, right->width, -RUN));
    Value *start = plus(b, times(b, times(b, block->corner.batch, right->height), right->width), column);
    along = least(b, along, as_word(b, shifted(b, right->height, -1)));
    return load_pairs(b, right->buffer,
                      plus(b, start, times(b, as_size(b, along), as_size(b, as_word(b, right->width)))), RUN / 2);
}

static Share fetch(const Block *block, Value *depth) {
    Builder *b = block->k->b;
    Share share = {plus(b, depth, scaled(b, block->chunk, CHUNK_ELEMENTS))};
    for (int i = 0; i < LEFT_CHUNKS; i++) share.left[i] = fetch_left(block, share.along, i);
    for (int i = 0; i < CHUNK_ELEMENTS; i++) share.right[i] = fetch_right(block, shifted(b, share.along, i));
    return share;
}

static Values zero_past(Builder *b, Values pairs, Value *along, Value *end) {
    return select_all(b, below(b, along, as_word(b, end)), pairs, zeros_like(b, pairs));
}

// Of runs at neighbouring k, the chunk of one of their columns.
static Values column_of(Kernel *k, const Values *runs, int column) {
    Builder *b = k->b;
    Value *half = word(b, 16);
    Values chunk = {0};
    for (int i = 0; i < CHUNK_ELEMENTS; i += 2) {
        Value *first = runs[i].items[column / 2], *second = runs[i + 1].items[column / 2];
        first = column % 2 ? bits_down(b, first, half) : both(b, first, word(b, 0xffff));
        second = column % 2 ? both(b, second, word(b, 0xffff0000)) : bits_up(b, second, half);
        LIST_PUSH(k->arena, chunk, either(b, first, second));
    }
    return chunk;
}

static void store_chunk(const Block *block, Value *line, Values pairs) {
    Builder *b = block->k->b;
    Values place = VALUES(block->stage, chunk_offset(b, line, block->chunk));
    build_op(b, (OpParts){OP_STORE, values_join(block->k->arena, place, pairs)});
}

static void stash(const Block *block, Share share) {
    Builder *b = block->k->b;
    for (int i = 0; i < LEFT_CHUNKS; i++)
        store_chunk(block, shifted(b, block->line, i * LINES_AT_ONCE),
                    zero_past(b, share.left[i], share.along, block->product->left.width));
    for (int i = 0; i < CHUNK_ELEMENTS; i++)
        share.right[i] = zero_past(b, share.right[i], shifted(b, share.along, i), block->product->right.height);
    Value *line = plus(b, scaled(b, over_by(b, block->line, SQUARE), WAVE_SIDE), modulo_by(b, block->line, SQUARE));
    for (int i = 0; i < RUN; i++)
        store_chunk(block, shifted(b, line, TILE_ROWS + i * SQUARE), column_of(block->k, share.right, i));
}

// ---- Products ----

// A lane reads a whole chunk of each line, for two instructions. That takes k out of order, but alike on both sides.
static void read_squares(const Block *block, Value *first_line, int first_chunk, Values *chunks) {
    Builder *b = block->k->b;
    Value *lane = as_word(b, lane_number(block->k));
    Value *offset = chunk_offset(b, plus(b, first_line, modulo_by(b, lane, SQUARE)),
                                 shifted(b, over_by(b, lane, SQUARE), first_chunk));
    for (int i = 0; i < SQUARES; i++)
        chunks[i] = load_pairs(b, block->stage, shifted(b, offset, i * SQUARE * LINE_BYTES / PAIR_BYTES), CHUNK_PAIRS);
}

// `totals` has four for each square, row by row.
static Values multiply(const Block *block, Values totals, const Values *left, const Values *right, int first_pair) {
    Arena *arena = block->k->arena;
    Values next = {0};
    for (int square = 0; square < SQUARES * SQUARES; square++) {
        Values pairs = values_join(arena, values_slice(left[square / SQUARES], first_pair, 2),
                                   values_slice(right[square % SQUARES], first_pair, 2));
        Values operands = values_join(arena, values_slice(totals, next.count, RUN), pairs);
        next = values_join(arena, next,
                           tensor_get(block->k->b, OP_WAVE_MULTIPLY, block->product->halves, operands, F32, RUN));
    }
    return next;
}

static Values multiply_stage(const Block *block, Values totals) {
    for (int chunk = 0; chunk < LINE_CHUNKS; chunk += warp_width(block->k) / SQUARE) {
        Values left[SQUARES], right[SQUARES];
        read_squares(block, block->wave_row, chunk, left);
        read_squares(block, shifted(block->k->b, block->wave_column, TILE_ROWS), chunk, right);
        for (int pair = 0; pair < CHUNK_PAIRS; pair += 2) totals = multiply(block, totals, left, right, pair);
    }
    return totals;
}

static Values compute_totals(const Block *block) {
    Builder *b = block->k->b;
    stash(block, fetch(block, word(b, 0)));
    Values totals = patch_zeros(b, SQUARES * SQUARES);
    Value *stage = as_word(b, open_for(b, tile_stages(b, block->product), &totals));
    Share next = fetch(block, scaled(b, shifted(b, stage, 1), STAGE_DEPTH));
    barrier(b);
    totals = multiply_stage(block, totals);
    barrier(b);
    stash(block, next);
    return close_for(b, totals);
}

// A lane's run is the same total of the four squares across.
static Patch patch_of(const Block *block, Values totals) {
    Builder *b = block->k->b;
    Values runs = {0};
    for (int down = 0; down < SQUARES * RUN; down++)
        for (int across = 0; across < SQUARES; across++)
            LIST_PUSH(block->k->arena, runs, totals.items[(down / RUN * SQUARES + across) * RUN + down % RUN]);
    Corner corner = {block->corner.batch, plus(b, block->corner.row, as_size(b, block->wave_row)),
                     plus(b, block->corner.column, as_size(b, block->wave_column))};
    return (Patch){corner, {SQUARE / RUN, WAVE_SIDE, RUN}, SQUARES * RUN, 1, runs};
}

void launch_wave_products(Host *host, const Product *product) {
    Builder *b = host->b;
    const char *summary = arena_format(host->arena,
                                       "contraction on matrix cores, as it sums products of 16-bit floats in f32: by "
                                       "mfma, %d x %d for a block, %d deep, and %d x %d for a wave",
                                       TILE_ROWS, TILE_COLUMNS, STAGE_DEPTH, WAVE_SIDE, WAVE_SIDE);
    Kernel *k = kernel_open(host, product->contraction->map,
                            (Launch){"mfma", summary, tile_count(b, product, TILE_COLUMNS), THREADS, 2, true});
    k->info->keeps_loads_in_place = true;
    Value *thread = as_word(b, k->thread), *wave = as_word(b, warp_number(k));
    Block block = {
        .k = k,
        .product = product,
        .corner = tile_corner(b, product, TILE_COLUMNS, k->block),
        .stage = kernel_shared(k, U32, stage_bytes(TILE_COLUMNS) / PAIR_BYTES),
        .line = over_by(b, thread, LINE_CHUNKS),
        .chunk = modulo_by(b, thread, LINE_CHUNKS),
        .wave_row = scaled(b, over_by(b, wave, TILE_COLUMNS / WAVE_SIDE), WAVE_SIDE),
        .wave_column = scaled(b, modulo_by(b, wave, TILE_COLUMNS / WAVE_SIDE), WAVE_SIDE),
    };
    patch_store(k, product, patch_of(&block, compute_totals(&block)));
    kernel_close(k);
}
