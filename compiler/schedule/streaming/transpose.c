// A `map` with reads that are contiguous along another axis than its writes. Those reads go through a square tile in
// shared memory: a block loads it along their axis, and then runs the body along the last one. A column of padding
// keeps the lanes in different banks both ways.
#include "schedule/schedules.h"

#include "analysis/work.h"

enum { LARGEST_SIDE = 64, SMALLEST_SIDE = 32, THINNEST = 16, ROWS_AT_ONCE = 8 };

typedef struct {
    const Op *map;
    int axis, last; // along which the staged reads, and the writes, are contiguous
    Values staged;  // the results of those reads
    int side;
    Values tiles;  // shared, one for each
    Values corner; // the indices of the tile's first element
} Transposer;

static bool depends_only_on_indices(const Value *value, const Region *body, int depth) {
    if (value->region != body || !value->op) return true;
    if (!op_has(value->op, TRAIT_PURE) || depth == 0) return false;
    LIST_EACH (operand, value->op->operands)
        if (!depends_only_on_indices(operand, body, depth - 1)) return false;
    return true;
}

static bool can_be_staged(const Host *host, const Op *read, int axis) {
    const Region *body = read->parent;
    Values indices = body->parameters;
    LIST_EACH (operand, read->operands)
        if (!depends_only_on_indices(operand, body, 8)) return false;
    return nest_stride(host->old_integers, host->arena, read, indices.items[axis]) == STRIDE_CONTIGUOUS &&
           nest_stride(host->old_integers, host->arena, read, indices.items[indices.count - 1]) == STRIDE_FAR;
}

static bool study(const Host *host, const Op *map, Transposer *transposer) {
    const Region *body = map->regions[0];
    if (region_makes_arrays(body) || region_contains(body, OP_CHECK) || elements_that_fit(body) < 4) return false;
    *transposer = (Transposer){map, .last = op_space(map).count - 1, .side = LARGEST_SIDE};
    LIST_EACH (item, body->yields)
        if (value_is_array(item)) return false;
    int bytes = 0;
    for (int axis = transposer->last - 1; axis >= 0 && bytes == 0; axis--) {
        transposer->axis = axis;
        EACH_OP (op, body) {
            if (op->opcode != OP_INDEX || !can_be_staged(host, op, axis)) continue;
            LIST_PUSH(host->arena, transposer->staged, op_result(op));
            bytes += scalar_bytes(value_scalar(op_result(op)));
        }
    }
    if (bytes > 4) transposer->side = SMALLEST_SIDE;
    return bytes && bytes * transposer->side * (transposer->side + 1) <= host->target->shared_bytes;
}

static Values indices_in_tile(Kernel *k, const Transposer *transposer, Value *along_axis, Value *along_last) {
    Values indices = values_join(k->arena, transposer->corner, NO_VALUES);
    indices.items[transposer->axis] = plus(k->b, indices.items[transposer->axis], along_axis);
    indices.items[transposer->last] = plus(k->b, indices.items[transposer->last], along_last);
    return indices;
}

static Value *is_inside(Kernel *k, const Transposer *transposer, Values indices) {
    Values space = kernel_values(k, op_space(transposer->map));
    return both(k->b, below(k->b, indices.items[transposer->axis], space.items[transposer->axis]),
                below(k->b, indices.items[transposer->last], space.items[transposer->last]));
}

static Value *evaluate_alone(Kernel *k, const Value *value, const Region *body) {
    if (value->region == body && value->op) {
        LIST_EACH (operand, value->op->operands)
            if (!value_is_array(operand)) evaluate_alone(k, operand, body);
        rewrite_op(&k->r, value->op);
    }
    return rewrite_value(&k->r, value);
}

// A thread keeps its column of the tile, and takes each of `rows`.
typedef void (*Mover)(Kernel *k, const Transposer *transposer, Value *column, Values rows, bool is_whole);

static void fill_tile(Kernel *k, const Transposer *transposer, Value *column, Values rows, bool is_whole) {
    Builder *b = k->b;
    const Region *body = transposer->map->regions[0];
    Values *values = ARENA_ARRAY(k->arena, Values, rows.count);
    if (!is_whole) when(b, is_inside(k, transposer, indices_in_tile(k, transposer, column, rows.items[0])));
    for (int i = 0; i < rows.count; i++) {
        rewrite_bind_all(&k->r, body->parameters, indices_in_tile(k, transposer, column, rows.items[i]));
        LIST_EACH (read, transposer->staged) LIST_PUSH(k->arena, values[i], evaluate_alone(k, read, body));
    }
    for (int i = 0; i < rows.count; i++)
        store_all(b, transposer->tiles, plus(b, scaled(b, rows.items[i], transposer->side + 1), column), values[i]);
    if (!is_whole) end_when(b);
}

static void drain_tile(Kernel *k, const Transposer *transposer, Value *column, Values rows, bool is_whole) {
    Builder *b = k->b;
    const Op *map = transposer->map;
    Values *arguments = ARENA_ARRAY(k->arena, Values, rows.count), space = kernel_values(k, op_space(map));
    if (!is_whole) when(b, is_inside(k, transposer, indices_in_tile(k, transposer, rows.items[0], column)));
    for (int i = 0; i < rows.count; i++) {
        Values staged = load_all(b, ORDER_PLAIN, transposer->tiles,
                                 plus(b, scaled(b, column, transposer->side + 1), rows.items[i]));
        arguments[i] = values_join(k->arena, indices_in_tile(k, transposer, rows.items[i], column), staged);
    }
    k->supplied = transposer->staged;
    Values *elements = elements_evaluate(k, map->regions[0], arguments, rows.count, NO_VALUES);
    k->supplied = NO_VALUES;
    for (int i = 0; i < rows.count; i++) {
        LIST_EACH (result, map->results) {
            Place at = place_within(k, place_of_result(k, result), space, values_slice(arguments[i], 0, space.count));
            store(b, at.pointer, at.offset, elements[i].items[result->place]);
        }
    }
    if (!is_whole) end_when(b);
}

static void sweep_tile(Kernel *k, const Transposer *transposer, Mover move, int at_once, bool is_whole) {
    Builder *b = k->b;
    int step = k->threads / transposer->side, each = transposer->side / step;
    if (at_once > each) at_once = each;
    Value *side = number(b, transposer->side);
    Value *first =
        plus(b, over(b, k->thread, side), scaled(b, open_for(b, number(b, each / at_once), NULL), step * at_once));
    Values rows = {0};
    for (int i = 0; i < at_once; i++) LIST_PUSH(k->arena, rows, shifted(b, first, i * step));
    move(k, transposer, modulo(b, k->thread, side), rows, is_whole);
    close_for(b, NO_VALUES);
}

static void move_tile(Kernel *k, const Transposer *transposer, bool is_whole) {
    sweep_tile(k, transposer, fill_tile, is_whole ? LARGEST_SIDE : 1, is_whole);
    barrier(k->b);
    sweep_tile(k, transposer, drain_tile, is_whole ? elements_that_fit(transposer->map->regions[0]) : 1, is_whole);
}

static void launch_tiles(Host *host, Transposer *transposer) {
    Builder *b = host->b;
    Values grid = host_scalars(host, op_space(transposer->map));
    int axes[] = {transposer->axis, transposer->last}, side = transposer->side;
    for (int i = 0; i < 2; i++) grid.items[axes[i]] = over_rounded_up(b, grid.items[axes[i]], number(b, side));
    const char *summary =
        arena_format(host->arena, "transposing: a tile of %d x %d in shared memory for each block", side, side);
    Kernel *k =
        kernel_open(host, transposer->map,
                    (Launch){"transpose", summary, product_of(b, grid), side * ROWS_AT_ONCE, .cooperates = true});
    transposer->tiles = shared_like(k, transposer->staged, side * (side + 1));
    transposer->corner = indices_at(b, grid, k->block);
    for (int i = 0; i < 2; i++) transposer->corner.items[axes[i]] = scaled(b, transposer->corner.items[axes[i]], side);

    when(b, is_inside(k, transposer, indices_in_tile(k, transposer, number(b, side - 1), number(b, side - 1))));
    move_tile(k, transposer, true);
    otherwise(b);
    move_tile(k, transposer, false);
    end_when(b);
    kernel_close(k);
}

// A thin array would leave most of each tile empty, and the caches serve it well enough.
bool schedule_transposed(Host *host, const Op *map) {
    Builder *b = host->b;
    Transposer transposer;
    if (!study(host, map, &transposer)) return false;
    Values space = host_scalars(host, op_space(map));
    Value *is_thick =
        at_most(b, number(b, THINNEST), least(b, space.items[transposer.axis], space.items[transposer.last]));
    value_noted(is_thick, arena_format(host->arena, "both sides are at least %d long", THINNEST));
    when(b, choose_form(b, host->options, is_thick, "tiles", "thin"));
    launch_tiles(host, &transposer);
    host_otherwise(host);
    schedule_elementwise(host, map);
    host_end_when(host);
    return true;
}
