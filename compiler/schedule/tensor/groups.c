// Products by groups of four warps, on Hopper. A block for each multiprocessor loops over tiles. One thread of an
// extra warp asks the copy engine for each stage, and two groups multiply 64 rows each straight from shared memory.
//
// Each stage has two signals: `full` ends a phase when its bytes have come, and `empty` when all warps are done with
// them. Both sides count their uses of the ring, and use u is phase u / STAGES of stage u % STAGES.
#include "schedule/tensor/tensor.h"

enum {
    COLUMNS = 256,
    STAGES = 4,
    STAGE_BYTES = (TILE_ROWS + COLUMNS) * LINE_BYTES,
    GROUP_ROWS = 64,
    GROUP_THREADS = 128,
    WARP_ROWS = 16,
    LANES = 32,
    CONSUMERS = TILE_ROWS / GROUP_ROWS * GROUP_THREADS,
    SIGNAL_BYTES = 8,
};

typedef struct {
    Kernel *k;
    const Product *product;
    Value *left_map, *right_map;
    Value *ring;
} Block;

// ---- The ring ----

static Value *stage_of(const Block *block, Value *use) {
    Builder *b = block->k->b;
    return plus(b, block->ring, scaled(b, modulo_by(b, use, STAGES), STAGE_BYTES));
}

static Value *full(const Block *block, Value *use) {
    Builder *b = block->k->b;
    return shifted(b, plus(b, block->ring, scaled(b, modulo_by(b, use, STAGES), SIGNAL_BYTES)), STAGES * STAGE_BYTES);
}

static Value *empty(const Block *block, Value *use) {
    return shifted(block->k->b, full(block, use), STAGES * SIGNAL_BYTES);
}

static void await(Builder *b, Value *signal, Value *phase) {
    Value *parity = modulo_by(b, phase, 2);
    build_open_loop(b, NO_VALUES, NULL);
    build_close(b, VALUES(is(b, tensor_get(b, OP_SIGNAL_TEST, 0, VALUES(signal, parity), U32, 1).items[0], 0)));
}

static void create_signals(const Block *block) {
    Builder *b = block->k->b;
    when(b, is(b, block->k->thread, 0));
    for (int stage = 0; stage < STAGES; stage++) {
        tensor_do(b, OP_SIGNAL_INIT, 0, VALUES(full(block, word(b, stage)), word(b, 1)));
        tensor_do(b, OP_SIGNAL_INIT, 0, VALUES(empty(block, word(b, stage)), word(b, CONSUMERS / LANES)));
    }
    tensor_do(b, OP_ENGINE_FENCE, 0, NO_VALUES);
    end_when(b);
    barrier(b);
}

// Visits this block's tiles, of which there is at least one, each with the use of the ring at which it starts.
static void each_tile(const Block *block, void (*visit)(const Block *block, Value *tile, Value *use)) {
    Kernel *k = block->k;
    Builder *b = k->b;
    Values carried = build_open_loop(b, VALUES(as_word(b, k->block), word(b, 0)), NULL);
    Value *tile = carried.items[0], *use = carried.items[1];
    visit(block, as_size(b, tile), use);
    tile = plus(b, tile, as_word(b, k->blocks));
    build_close(b, VALUES(below(b, tile, as_word(b, tile_count(b, block->product, COLUMNS))), tile,
                          plus(b, use, as_word(b, tile_stages(b, block->product)))));
}

// ---- The producer ----

// The phase before a signal's first counts as over, so the first round finds every stage empty.
static void produce(const Block *block, Value *tile, Value *first_use) {
    Builder *b = block->k->b;
    const Product *product = block->product;
    Corner corner = tile_corner(b, product, COLUMNS, tile);
    Value *row = as_word(b, plus(b, times(b, corner.batch, product->left.height), corner.row));
    Value *top = as_word(b, times(b, corner.batch, product->right.height)), *column = as_word(b, corner.column);

    Value *turn = as_word(b, open_for(b, tile_stages(b, product), NULL));
    Value *use = plus(b, first_use, turn), *depth = scaled(b, turn, STAGE_DEPTH);
    Value *stage = stage_of(block, use), *signal = full(block, use);
    await(b, empty(block, use), shifted(b, over_by(b, use, STAGES), 1));
    tensor_do(b, OP_SIGNAL_EXPECT, 0, VALUES(signal, word(b, STAGE_BYTES)));
    tensor_do(b, OP_COPY_BOX, 0, VALUES(stage, block->left_map, depth, row, signal));
    for (int panel = 0; panel < COLUMNS / PANEL_COLUMNS; panel++)
        tensor_do(b, OP_COPY_BOX, 0,
                  VALUES(shifted(b, stage, PANELS_START + panel * PANEL_BYTES), block->right_map,
                         shifted(b, column, panel * PANEL_COLUMNS), plus(b, top, depth), signal));
    close_for(b, NO_VALUES);
}

// ---- The consumers ----

// It counts in chunks. After the address come the bytes to the next panel and to the next eight lines, and the swizzle.
static Value *descriptor(Builder *b, Value *address, int leading) {
    enum { ADDRESSES = 1 << 18 };
    int64_t rest = (int64_t)leading / CHUNK_BYTES << 16 | (int64_t)8 * LINE_CHUNKS << 32 | INT64_C(1) << 62;
    Value *start = build_convert(b, U64, over_by(b, modulo_by(b, address, ADDRESSES), CHUNK_BYTES));
    return build_binary(b, OP_OR, start, build_integer(b, U64, rest));
}

// Starts one stage's products, and goes on when those of the stage before are done.
static Values multiply_stage(const Block *block, Value *stage, Values totals) {
    Kernel *k = block->k;
    Builder *b = k->b;
    // The shuffle shows ptxas that all lanes agree, which saves it a few moves.
    Value *group =
        shuffle(b, SHUFFLE_FROM, VALUES(over_by(b, as_word(b, k->thread), GROUP_THREADS)), number(b, 0)).items[0];
    Value *left = descriptor(b, plus(b, stage, scaled(b, group, GROUP_ROWS * LINE_BYTES)), CHUNK_BYTES);
    Value *right = descriptor(b, shifted(b, stage, PANELS_START), PANEL_BYTES);
    tensor_do(b, OP_GROUP_FENCE, 0, NO_VALUES);
    for (int step = 0; step < STAGE_STEPS; step++) {
        Values operands = VALUES(shifted(b, left, step * STEP_DEPTH / CHUNK_ELEMENTS),
                                 shifted(b, right, step * STEP_DEPTH * LINE_CHUNKS));
        totals = tensor_get(b, OP_GROUP_MULTIPLY, block->product->halves, values_join(k->arena, totals, operands), F32,
                            GROUP_TOTALS);
    }
    tensor_do(b, OP_GROUP_COMMIT, 0, NO_VALUES);
    tensor_do(b, OP_GROUP_WAIT, 1, NO_VALUES);
    return totals;
}

static void release(const Block *block, Value *use, Value *condition) {
    Builder *b = block->k->b;
    when(b, both(b, condition, is(b, lane_number(block->k), 0)));
    tensor_do(b, OP_SIGNAL_ARRIVE, 0, VALUES(empty(block, use)));
    end_when(b);
}

static void consume(const Block *block, Value *tile, Value *first_use) {
    enum { FRAGMENTS = COLUMNS / 8 };
    Kernel *k = block->k;
    Builder *b = k->b;
    Value *stages = tile_stages(b, block->product);
    Values totals = patch_zeros(b, FRAGMENTS);
    Value *turn = as_word(b, open_for(b, stages, &totals)), *use = plus(b, first_use, turn);
    await(b, full(block, use), over_by(b, use, STAGES));
    totals = multiply_stage(block, stage_of(block, use), totals);
    release(block, minus(b, use, word(b, 1)), is_not(b, turn, 0));
    totals = tensor_get(b, OP_GROUP_WAIT, 0, close_for(b, totals), F32, GROUP_TOTALS);
    release(block, plus(b, first_use, as_word(b, shifted(b, stages, -1))), build_bool(b, true));

    Corner corner = tile_corner(b, block->product, COLUMNS, tile);
    corner.row = plus(b, corner.row, scaled(b, warp_number(k), WARP_ROWS));
    patch_store(k, block->product, (Patch){corner, NVIDIA_FRAGMENT, 1, FRAGMENTS, totals});
}

// ---- The launch ----

// The batches lie one below another, as one matrix.
static Value *map_operand(Host *host, const Product *product, Operand operand, int box_rows) {
    Builder *b = host->b;
    Value *map = host_allocate(host, U8, VALUES(number(b, TENSOR_MAP_BYTES)));
    build_op(b, (OpParts){OP_MAP_MATRIX,
                          VALUES(map, operand.buffer, times(b, product->batches, operand.height), operand.width),
                          .attribute = (uint64_t)box_rows});
    return map;
}

void launch_group_products(Host *host, const Product *product) {
    Builder *b = host->b;
    Block block = {NULL, product, map_operand(host, product, product->left, TILE_ROWS)};
    block.right_map = map_operand(host, product, product->right, STAGE_DEPTH);
    const char *summary =
        arena_format(host->arena,
                     "contraction on tensor cores, as it sums products of 16-bit floats in f32: by "
                     "wgmma and bulk copies, %d x %d for a block, %d stages %d deep, and %d x %d for four warps",
                     TILE_ROWS, COLUMNS, STAGES, STAGE_DEPTH, GROUP_ROWS, COLUMNS);
    Value *blocks = least(b, tile_count(b, product, COLUMNS), host_processors(host));
    Kernel *k = block.k =
        kernel_open(host, product->contraction->map, (Launch){"wgmma", summary, blocks, CONSUMERS + LANES, 1, true});
    block.ring =
        tensor_get(b, OP_DYNAMIC_SHARED, STAGES * (STAGE_BYTES + 2 * SIGNAL_BYTES), NO_VALUES, U32, 1).items[0];
    create_signals(&block);

    when(b, is(b, k->thread, CONSUMERS));
    tensor_do(b, OP_MAP_FENCE, 0, VALUES(block.left_map));
    tensor_do(b, OP_MAP_FENCE, 0, VALUES(block.right_map));
    each_tile(&block, produce);
    otherwise(b);
    when(b, is_below(b, k->thread, CONSUMERS));
    each_tile(&block, consume);
    end_when(b);
    end_when(b);
    kernel_close(k);
    host_release(host, VALUES(block.left_map, block.right_map));
}
