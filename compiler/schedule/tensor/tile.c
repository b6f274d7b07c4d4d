#include "schedule/tensor/tensor.h"

#include "analysis/work.h"

enum {
    BAND = 8, // rows of tiles that go through the columns together, so that the cache holds both operands
    FRAGMENT_TOTALS = 4,
    FRAGMENTS_AT_ONCE = 4,
    UNROLLED_WEIGHT = 12, // of all around the reduce, up to which each total gets its own copy
    ROLLED_WEIGHT = 48,   // above which a loop takes one fragment at a time
};

void tensor_do(Builder *b, Opcode opcode, int attribute, Values operands) {
    tensor_get(b, opcode, attribute, operands, U32, 0);
}

Values tensor_get(Builder *b, Opcode opcode, int attribute, Values operands, Scalar scalar, int count) {
    Type *types = ARENA_ARRAY(b->function->arena, Type, count);
    for (int i = 0; i < count; i++) types[i] = type_scalar(scalar);
    return build_op(b, (OpParts){opcode, operands, types, count, (uint64_t)attribute});
}

Value *swizzled(Builder *b, Value *line, Value *chunk) {
    return plus(b, scaled(b, line, LINE_BYTES),
                scaled(b, build_binary(b, OP_XOR, chunk, modulo_by(b, line, LINE_CHUNKS)), CHUNK_BYTES));
}

// ---- The order of the tiles ----

static Value *tiles_along(Builder *b, Value *size, int tile) { return over_rounded_up(b, size, number(b, tile)); }

Value *tile_count(Builder *b, const Product *product, int tile_columns) {
    return product_of(b, VALUES(product->batches, tiles_along(b, product->rows, TILE_ROWS),
                                tiles_along(b, product->columns, tile_columns)));
}

Corner tile_corner(Builder *b, const Product *product, int tile_columns, Value *tile) {
    Value *down = tiles_along(b, product->rows, TILE_ROWS), *across = tiles_along(b, product->columns, tile_columns);
    Value *batch = number(b, 0);
    if (product->contraction->batch.count) {
        batch = over(b, tile, times(b, down, across));
        tile = modulo(b, tile, times(b, down, across));
    }
    Value *top = scaled(b, over(b, tile, scaled(b, across, BAND)), BAND);
    Value *rest = as_word(b, minus(b, tile, times(b, top, across)));
    Value *height = as_word(b, least(b, minus(b, down, top), number(b, BAND)));
    return (Corner){batch, scaled(b, plus(b, top, as_size(b, modulo(b, rest, height))), TILE_ROWS),
                    scaled(b, as_size(b, over(b, rest, height)), tile_columns)};
}

Value *tile_stages(Builder *b, const Product *product) { return tiles_along(b, product->left.width, STAGE_DEPTH); }

// ---- Storing a warp's totals ----

Values patch_zeros(Builder *b, int fragments) {
    Values zeros = {0};
    for (int i = 0; i < fragments * FRAGMENT_TOTALS; i++) LIST_PUSH(b->function->arena, zeros, build_float(b, F32, 0));
    return zeros;
}

typedef struct {
    Kernel *k;
    const Product *product;
    Fragment shape;
    int across;
    Value *row, *column; // of this lane's first total
} Storer;

// Of total `i` of a fragment.
static Corner position_of(const Storer *storer, Value *fragment, int i) {
    Builder *b = storer->k->b;
    Fragment shape = storer->shape;
    int runs = FRAGMENT_TOTALS / shape.run;
    Value *down =
        shifted(b, scaled(b, over_by(b, fragment, storer->across), shape.rows), i / shape.run * shape.rows / runs);
    Value *along = shifted(b, scaled(b, modulo_by(b, fragment, storer->across), shape.columns), i % shape.run);
    return (Corner){NULL, plus(b, storer->row, down), plus(b, storer->column, along)};
}

static Values indices_of(const Storer *storer, Corner at) {
    const Contraction *c = storer->product->contraction;
    bind_position(storer->k, c->rows, at.row);
    bind_position(storer->k, c->columns, at.column);
    return rewrite_values(&storer->k->r, c->map->regions[0]->parameters);
}

static Values items_at(const Storer *storer, Values indices, Value *total) {
    Kernel *k = storer->k;
    const Contraction *c = storer->product->contraction;
    k->supplied = c->reduce->results;
    Values items = element_evaluate(k, c->map->regions[0], values_join(k->arena, indices, VALUES(total)), NO_VALUES);
    k->supplied = NO_VALUES;
    return items;
}

// Stores the items of `count` neighbouring totals, each result in as few accesses as can be.
static void store_run(const Storer *storer, Value *fragment, int first, int count, Value **totals) {
    Kernel *k = storer->k;
    const Op *map = storer->product->contraction->map;
    Values items[FRAGMENT_TOTALS], indices[FRAGMENT_TOTALS];
    for (int i = 0; i < count; i++) {
        indices[i] = indices_of(storer, position_of(storer, fragment, first + i));
        items[i] = items_at(storer, indices[i], totals[first + i]);
    }
    LIST_EACH (result, map->results) {
        Place at = place_within(k, place_of_result(k, result), kernel_values(k, op_space(map)), indices[0]);
        int widest = k->host->target->widest_access / scalar_bytes(value_scalar(result));
        for (int start = 0; start < count; start += widest) {
            Values operands = VALUES(at.pointer, shifted(k->b, at.offset, start));
            for (int i = start; i < count && i < start + widest; i++)
                LIST_PUSH(k->arena, operands, items[i].items[result->place]);
            build_op(k->b, (OpParts){OP_STORE, operands});
        }
    }
}

static void store_runs(const Storer *storer, Value *fragment, Value **totals) {
    for (int i = 0; i < FRAGMENT_TOTALS; i += storer->shape.run)
        store_run(storer, fragment, i, storer->shape.run, totals);
}

static void store_guarded(const Storer *storer, Value *fragment, Value **totals) {
    Builder *b = storer->k->b;
    for (int i = 0; i < FRAGMENT_TOTALS; i++) {
        Corner at = position_of(storer, fragment, i);
        when(b, both(b, below(b, at.row, storer->product->rows), below(b, at.column, storer->product->columns)));
        store_run(storer, fragment, i, 1, totals);
        end_when(b);
    }
}

typedef void (*FragmentStorer)(const Storer *storer, Value *fragment, Value **totals);

// Registers cannot be indexed, so a loop takes the first totals and moves the others up.
static void each_fragment(const Storer *storer, Values totals, int at_once, FragmentStorer visit) {
    Builder *b = storer->k->b;
    int taken = at_once * FRAGMENT_TOTALS, turns = totals.count / taken;
    Value *turn = turns > 1 ? open_for(b, number(b, turns), &totals) : number(b, 0);
    for (int i = 0; i < at_once; i++)
        visit(storer, shifted(b, scaled(b, turn, at_once), i), totals.items + i * FRAGMENT_TOTALS);
    if (turns > 1)
        close_for(b,
                  values_join(storer->k->arena, values_from(totals, taken), values_from(totals, totals.count - taken)));
}

// Whether the whole patch is inside, and neighbouring columns are aligned runs in memory.
static Value *is_plain(Kernel *k, const Product *product, Patch patch) {
    Builder *b = k->b;
    const Contraction *c = product->contraction;
    const Value *last = c->columns.items[c->columns.count - 1];
    if (last->place != op_space(c->map).count - 1) return build_bool(b, false);
    return both(
        b, is(b, modulo_by(b, kernel_scalar(k, index_size(last)), patch.fragment.run), 0),
        both(b, at_most(b, shifted(b, patch.corner.row, patch.down * patch.fragment.rows), product->rows),
             at_most(b, shifted(b, patch.corner.column, patch.across * patch.fragment.columns), product->columns)));
}

void patch_store(Kernel *k, const Product *product, Patch patch) {
    Builder *b = k->b;
    const Contraction *c = product->contraction;
    // Added as u32, the lane's share cannot be split off each address and kept in registers through the products.
    Value *lane = as_word(b, lane_number(k));
    int in_a_row = patch.fragment.columns / patch.fragment.run;
    Value *row = plus(b, as_word(b, patch.corner.row), over_by(b, lane, in_a_row));
    Value *column =
        plus(b, as_word(b, patch.corner.column), scaled(b, modulo_by(b, lane, in_a_row), patch.fragment.run));
    Storer storer = {k, product, patch.fragment, patch.across, as_size(b, row), as_size(b, column)};
    int weight = op_size(c->map) - op_size(c->reduce), in_a_loop = weight > ROLLED_WEIGHT ? 1 : FRAGMENTS_AT_ONCE;
    // A division is a call on its rare path, and all the totals beside many of those would spill.
    bool is_light =
        weight <= UNROLLED_WEIGHT && !op_contains(c->map, OP_DIVIDE) && c->rows.count == 1 && c->columns.count == 1;
    bind_position(k, c->batch, patch.corner.batch);
    when(b, is_plain(k, product, patch));
    each_fragment(&storer, patch.totals, is_light ? patch.down * patch.across : in_a_loop, store_runs);
    otherwise(b);
    each_fragment(&storer, patch.totals, in_a_loop, store_guarded);
    end_when(b);
}
