// Products by warps, from sm_80 on. All threads copy two stages ahead, and each warp reads the fragments of its next
// step while it multiplies those of this one.
#include "schedule/tensor/tensor.h"

enum { THREADS = 256, STAGES = 3, WARP_ROWS = 64, WARPS_ACROSS = 4, SQUARE = 16, DOWN = WARP_ROWS / SQUARE };

typedef struct {
    Kernel *k;
    const Product *product;
    int columns; // of the block's tile
    Corner corner;
    Value *thread, *warp_row, *warp_column; // u32; the last two within the tile
} Block;

static int squares_across(const Block *block) { return block->columns / WARPS_ACROSS / SQUARE; }

// For a chunk that counts across all panels.
static Value *in_panels(Builder *b, Value *line, Value *chunk) {
    return plus(b, shifted(b, scaled(b, over_by(b, chunk, LINE_CHUNKS), PANEL_BYTES), PANELS_START),
                swizzled(b, line, modulo_by(b, chunk, LINE_CHUNKS)));
}

// ---- Copies. Rows and columns past an edge are read from the last, and past the end of k there are zeros. ----

enum { LEFT_PIECES = TILE_ROWS * LINE_CHUNKS / THREADS };

static int piece_count(const Block *block) { return stage_bytes(block->columns) / CHUNK_BYTES / THREADS; }

static void start_copy(Builder *b, Value *buffer, Value *offset, Value *address, Value *is_inside) {
    tensor_do(b, OP_COPY_ASYNC, 0,
              VALUES(buffer, offset, address, build_select(b, is_inside, word(b, CHUNK_BYTES), word(b, 0))));
}

static void copy_left(const Block *block, Value *depth, Value *stage, int piece) {
    Builder *b = block->k->b;
    const Operand *left = &block->product->left;
    Value *line = over_by(b, block->thread, LINE_CHUNKS), *chunk = modulo_by(b, block->thread, LINE_CHUNKS);
    Value *row = plus(b, block->corner.row, as_size(b, shifted(b, line, piece * THREADS / LINE_CHUNKS)));
    row = plus(b, times(b, block->corner.batch, left->height), least(b, row, shifted(b, left->height, -1)));
    Value *along = plus(b, depth, scaled(b, chunk, CHUNK_ELEMENTS));
    start_copy(b, left->buffer, plus(b, times(b, row, left->width), as_size(b, along)),
               shifted(b, plus(b, stage, swizzled(b, line, chunk)), piece * THREADS * CHUNK_BYTES),
               below(b, along, as_word(b, left->width)));
}

static void copy_right(const Block *block, Value *depth, Value *stage, int piece) {
    Builder *b = block->k->b;
    const Operand *right = &block->product->right;
    int chunks = block->columns / CHUNK_ELEMENTS, skipped = piece * THREADS / chunks;
    Value *line = over_by(b, block->thread, chunks), *chunk = modulo_by(b, block->thread, chunks);
    Value *column = least(b, plus(b, block->corner.column, as_size(b, scaled(b, chunk, CHUNK_ELEMENTS))),
                          shifted(b, right->width, -CHUNK_ELEMENTS));
    Value *start = plus(b, times(b, times(b, block->corner.batch, right->height), right->width), column);
    Value *along = shifted(b, plus(b, depth, line), skipped);
    start_copy(b, right->buffer, plus(b, start, times(b, as_size(b, along), as_size(b, as_word(b, right->width)))),
               shifted(b, plus(b, stage, in_panels(b, line, chunk)), skipped * LINE_BYTES),
               below(b, along, as_word(b, right->height)));
}

static void copy_piece(const Block *block, Value *depth, Value *stage, int piece) {
    if (piece < LEFT_PIECES)
        copy_left(block, depth, stage, piece);
    else
        copy_right(block, depth, stage, piece - LEFT_PIECES);
}

static void await_stage(Builder *b) {
    tensor_do(b, OP_COPY_WAIT, STAGES - 2, NO_VALUES);
    barrier(b);
}

// ---- Products ----

static Values with_square(Kernel *k, Values fragments, Value *address, bool is_transposed) {
    return values_join(k->arena, fragments, tensor_get(k->b, OP_LOAD_MATRICES, is_transposed, VALUES(address), U32, 4));
}

// Four words for each square of 16 x 16: first those of the left operand, and then those of the right.
static Values read_fragments(const Block *block, Value *stage, int step) {
    Builder *b = block->k->b;
    Value *line = modulo_by(b, block->thread, SQUARE), *side = modulo_by(b, over_by(b, block->thread, SQUARE), 2);
    Value *left = plus(b, scaled(b, block->warp_row, LINE_BYTES), swizzled(b, line, shifted(b, side, 2 * step)));
    Values fragments = {0};
    for (int i = 0; i < DOWN; i++)
        fragments = with_square(block->k, fragments, shifted(b, plus(b, stage, left), i * SQUARE * LINE_BYTES), false);
    for (int j = 0; j < squares_across(block); j++) {
        Value *chunk = shifted(b, plus(b, over_by(b, block->warp_column, CHUNK_ELEMENTS), side), 2 * j);
        Value *address = shifted(b, plus(b, stage, in_panels(b, line, chunk)), step * STEP_DEPTH * LINE_BYTES);
        fragments = with_square(block->k, fragments, address, true);
    }
    return fragments;
}

static Values multiply(const Block *block, Values totals, Values fragments) {
    Arena *arena = block->k->arena;
    Values next = {0};
    for (int i = 0; i < DOWN; i++) {
        for (int j = 0; j < 2 * squares_across(block); j++) {
            Values operands =
                values_join(arena, values_slice(totals, next.count, 4), values_slice(fragments, 4 * i, 4));
            operands = values_join(arena, operands, values_slice(fragments, 4 * DOWN + 2 * j, 2));
            next = values_join(arena, next,
                               tensor_get(block->k->b, OP_WARP_MULTIPLY, block->product->halves, operands, F32, 4));
        }
    }
    return next;
}

// What the loop over k carries.
typedef struct {
    Value *stage, *spare; // addresses: of the stage at hand, and of the one being filled
    Values fragments, totals;
} State;

static Values flatten_state(Arena *arena, State state) {
    return values_join(arena, VALUES(state.stage, state.spare), values_join(arena, state.fragments, state.totals));
}

static State state_like(State shape, Values values) {
    return (State){values.items[0], values.items[1], values_slice(values, 2, shape.fragments.count),
                   values_from(values, 2 + shape.fragments.count)};
}

// The stage changes one step early, so that the last products hide the first reads of the next.
static State run_stage(const Block *block, Value *ring, Value *depth, State state) {
    Builder *b = block->k->b;
    int bytes = stage_bytes(block->columns), pieces = piece_count(block);
    for (int step = 0; step < STAGE_STEPS; step++) {
        if (step == STAGE_STEPS - 1) {
            state.spare = state.stage;
            state.stage = build_select(b, equals(b, state.stage, shifted(b, ring, (STAGES - 1) * bytes)), ring,
                                       shifted(b, state.stage, bytes));
            tensor_do(b, OP_COPY_COMMIT, 0, NO_VALUES);
            await_stage(b);
        }
        Values next = read_fragments(block, state.stage, (step + 1) % STAGE_STEPS);
        for (int piece = 0; piece < pieces; piece++)
            if (step == piece * (STAGE_STEPS - 1) / pieces)
                copy_piece(block, shifted(b, depth, (STAGES - 1) * STAGE_DEPTH), state.spare, piece);
        state.totals = multiply(block, state.totals, state.fragments);
        state.fragments = next;
    }
    return state;
}

static Values compute_totals(const Block *block) {
    Builder *b = block->k->b;
    int bytes = stage_bytes(block->columns);
    Value *ring = tensor_get(b, OP_DYNAMIC_SHARED, STAGES * bytes, NO_VALUES, U32, 1).items[0];
    for (int stage = 0; stage < STAGES - 1; stage++) {
        for (int piece = 0; piece < piece_count(block); piece++)
            copy_piece(block, word(b, stage * STAGE_DEPTH), shifted(b, ring, stage * bytes), piece);
        tensor_do(b, OP_COPY_COMMIT, 0, NO_VALUES);
    }
    await_stage(b);
    State first = {ring, shifted(b, ring, (STAGES - 1) * bytes), read_fragments(block, ring, 0),
                   patch_zeros(b, DOWN * 2 * squares_across(block))};
    Values carried = flatten_state(block->k->arena, first);
    Value *depth = scaled(b, as_word(b, open_for(b, tile_stages(b, block->product), &carried)), STAGE_DEPTH);
    State next = run_stage(block, ring, depth, state_like(first, carried));
    return state_like(first, close_for(b, flatten_state(block->k->arena, next))).totals;
}

static void launch(Host *host, const Product *product, int columns) {
    Builder *b = host->b;
    const char *summary = arena_format(host->arena,
                                       "contraction on tensor cores, as it sums products of 16-bit floats in f32: by "
                                       "mma.sync, %d x %d for a block, %d stages %d deep, and %d x %d for a warp",
                                       TILE_ROWS, columns, STAGES, STAGE_DEPTH, WARP_ROWS, columns / WARPS_ACROSS);
    Kernel *k = kernel_open(host, product->contraction->map,
                            (Launch){"mma", summary, tile_count(b, product, columns), THREADS, 1, true});
    Value *warp = as_word(b, warp_number(k));
    Block block = {k,
                   product,
                   columns,
                   tile_corner(b, product, columns, k->block),
                   as_word(b, k->thread),
                   scaled(b, over_by(b, warp, WARPS_ACROSS), WARP_ROWS),
                   scaled(b, modulo_by(b, warp, WARPS_ACROSS), columns / WARPS_ACROSS)};
    Values totals = compute_totals(&block);
    Corner own = {block.corner.batch, plus(b, block.corner.row, as_size(b, block.warp_row)),
                  plus(b, block.corner.column, as_size(b, block.warp_column))};
    patch_store(k, product, (Patch){own, NVIDIA_FRAGMENT, DOWN, 2 * squares_across(&block), totals});
    kernel_close(k);
}

// PTX runs on later cards too, and many of those have no room for the wide tile's stages.
void launch_warp_products(Host *host, const Product *product) {
    enum { WIDE = 256, NARROW = 128 };
    Builder *b = host->b;
    Value *limit = build_op(b, (OpParts){OP_SHARED_LIMIT, NO_VALUES, (Type[]){type_scalar(I64)}, 1}).items[0];
    Value *is_wide = both(b, at_most(b, number(b, STAGES * stage_bytes(WIDE)), limit),
                          below(b, number(b, NARROW), product->columns));
    if (product->is_in_parts) is_wide = build_bool(b, false);
    is_wide = choose_form(b, host->options, is_wide, "mma", "narrow-mma");
    when(b, is_wide);
    if (!value_equals(is_wide, false)) launch(host, product, WIDE);
    otherwise(b);
    if (!value_equals(is_wide, true)) launch(host, product, NARROW);
    end_when(b);
}
