// Turns small arrays of constant size into scalars, so that a `[3]f32` never touches memory. Ops over such arrays
// are written out, loops and branches carry their elements one by one, and what remains of the array is a `pack`,
// into which the builder folds every constant index.
//
//     %v = map 2 { |%i| yield multiply %i, %k };  index %v, 1   =>   %k
#include "analysis/stencil.h"
#include "analysis/work.h"
#include "ir/rewrite.h"
#include "passes/passes.h"

enum {
    ALWAYS_WORTH_IT = 256, // the size up to which any constant loop is written out
    MOST_FOR_ONE = 4096,   // and a loop over small arrays
    WIDEST_WINDOW = 128,   // cells, of a stencil under a loop
    MOST_FOR_ALL = 100000, // ids in the function, after which nothing grows any more
};

static Values indices_at(Builder *b, Values shape, int64_t position) {
    Values indices = {ARENA_ARRAY(b->function->arena, Value *, shape.count), shape.count};
    for (int axis = shape.count - 1; axis >= 0; axis--) {
        int64_t size = (int64_t)value_constant(shape.items[axis]).bits;
        indices.items[axis] = build_size(b, position % size);
        position /= size;
    }
    return indices;
}

static int count_of(Values shape) { return (int)sizes_constant_product(shape, SMALL_ARRAY); }

// Appends the elements of `array`, taken to have this shape, in row-major order.
static void explode(Builder *b, Value *array, Values shape, Values *elements) {
    for (int i = 0; i < count_of(shape); i++)
        LIST_PUSH(b->function->arena, *elements, build_index(b, array, indices_at(b, shape, i)));
}

static Value *implode(Builder *b, Values elements, Values shape) {
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a small array is never empty
    if (shape.count == 0) return elements.items[0];
    int each = count_of(values_from(shape, 1));
    Values items = {0};
    for (int start = 0; start < elements.count; start += each)
        LIST_PUSH(b->function->arena, items, implode(b, values_slice(elements, start, each), values_from(shape, 1)));
    return build_pack(b, items);
}

static Values turns_of(const Op *op) { return op->opcode == OP_FOR ? values_slice(op->operands, 0, 1) : op_space(op); }

// The size of one turn, with the constant loops in it written out.
static int64_t turn_size(const Op *op) {
    int64_t size = op_weight(op);
    for (int i = 0; i < op->region_count; i++) {
        EACH_OP (inner, op->regions[i]) {
            int turns = op_has(inner, TRAIT_REPEATS) && inner->opcode != OP_LOOP ? count_of(turns_of(inner)) : 1;
            int64_t each = turn_size(inner);
            size += turns > 0 && turns * each <= MOST_FOR_ONE ? turns * each : each;
        }
    }
    return size;
}

static bool fits(const Rewriter *r, const Op *op, int turns, int limit) {
    return turns > 0 && (turns == 1 || (turns * turn_size(op) <= limit && r->b->function->id_count < MOST_FOR_ALL));
}

static bool is_in_parallel_op(const Rewriter *r) { return region_outermost(r->b->region, TRAIT_PARALLEL); }

// Outside any parallel op, what is written out runs in sequence, which would be a loss for long work.
static bool would_lose_threads(const Rewriter *r, const Op *op) {
    return !is_in_parallel_op(r) && (op_contains(op, OP_FOR) || op_contains(op, OP_LOOP) || op_contains(op, OP_PRINT));
}

static bool unroll_map(Rewriter *r, const Op *op) {
    Values space = rewrite_values(r, op_space(op));
    LIST_EACH (result, op->results)
        if (!sizes_are_small(rewrite_values(r, value_shape(result)))) return false;
    if (!fits(r, op, count_of(space), MOST_FOR_ONE) || would_lose_threads(r, op)) return false;

    Values *elements = ARENA_ARRAY(r->from->arena, Values, op->results.count);
    for (int turn = 0; turn < count_of(space); turn++) {
        Values items = rewrite_inline(r, op->regions[0], indices_at(r->b, space, turn));
        for (int i = 0; i < items.count; i++)
            explode(r->b, items.items[i],
                    rewrite_values(r, values_from(value_shape(op->results.items[i]), space.count)), &elements[i]);
    }
    LIST_EACH (result, op->results)
        rewrite_bind(r, result, implode(r->b, elements[result->place], rewrite_values(r, value_shape(result))));
    return true;
}

static Values combine(Rewriter *r, const Op *op, Values left, Values right) {
    return rewrite_inline(r, op->regions[1], values_join(r->from->arena, left, right));
}

// Serves `reduce`, and a `scan` of one axis.
static bool unroll_fold(Rewriter *r, const Op *op) {
    Values space = rewrite_values(r, op_space(op)), total = NO_VALUES;
    bool scans = op->opcode == OP_SCAN;
    int turns = (int)sizes_constant_product(space, stencil_is_window(r->from->arena, op) ? WIDEST_WINDOW : SMALL_ARRAY);
    if ((scans && space.count > 1) || !fits(r, op, turns, MOST_FOR_ONE) || would_lose_threads(r, op)) return false;

    Values *elements = ARENA_ARRAY(r->from->arena, Values, op->results.count);
    for (int turn = 0; turn < turns; turn++) {
        Values indices = indices_at(r->b, space, turn), element = rewrite_inline(r, op->regions[0], indices);
        total = turn ? combine(r, op, total, element) : element;
        Values items =
            scans ? rewrite_inline(r, op->regions[2], values_join(r->from->arena, indices, total)) : NO_VALUES;
        for (int i = 0; i < items.count; i++) LIST_PUSH(r->from->arena, elements[i], items.items[i]);
    }
    LIST_EACH (result, op->results)
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): there was at least one turn
        rewrite_bind(r, result, scans ? build_pack(r->b, elements[result->place]) : total.items[result->place]);
    return true;
}

static bool reads_a_small_array(const Op *op, void *context) {
    (void)context;
    return (op->opcode == OP_INDEX || op->opcode == OP_UPDATE) && sizes_are_small(value_shape(op_operand(op, 0)));
}

static bool is_wide(const Op *op, void *context) {
    (void)context;
    return op_has(op, TRAIT_PARALLEL) && !sizes_are_small(op_space(op));
}

static bool unroll_for(Rewriter *r, const Op *op) {
    Values operands = rewrite_values(r, op->operands);
    int turns = count_of(values_slice(operands, 0, 1));
    if (!value_equals(op->regions[0]->yields.items[0], true) || op_any(op, is_wide, NULL)) return false;
    if (!fits(r, op, turns, op_any(op, reads_a_small_array, NULL) ? MOST_FOR_ONE : ALWAYS_WORTH_IT)) return false;
    for (int turn = 0; turn < turns; turn++) {
        operands.items[0] = build_size(r->b, turn);
        operands = rewrite_inline(r, op->regions[0], operands);
    }
    rewrite_bind_all(r, op->results, values_from(operands, 1));
    return true;
}

static Value *replace_element(Builder *b, Value *array, Value *active, Values place, Value *value) {
    Values shape = value_shape(array), elements = {0};
    explode(b, array, shape, &elements);
    for (int i = 0; i < elements.count; i++) {
        Value *is_here = active;
        Values indices = indices_at(b, shape, i);
        for (int axis = 0; axis < shape.count; axis++)
            is_here =
                build_binary(b, OP_AND, is_here, build_binary(b, OP_EQUAL, place.items[axis], indices.items[axis]));
        elements.items[i] = build_select(b, is_here, value, elements.items[i]);
    }
    return implode(b, elements, shape);
}

static bool lives_in_registers(const Rewriter *r, const Value *array) {
    return sizes_are_small(value_shape(array)) && (is_in_parallel_op(r) || value_op(array, OP_PACK));
}

static bool unroll_update(Rewriter *r, const Op *op) {
    Values operands = rewrite_values(r, op->operands);
    Value *array = operands.items[0], *value = operands.items[operands.count - 1];
    if (!lives_in_registers(r, array)) return false;
    rewrite_bind(r, op_result(op),
                 replace_element(r->b, array, build_bool(r->b, true), values_from(operands, 1), value));
    return true;
}

static bool unroll_scatter(Rewriter *r, const Op *op) {
    Values space = rewrite_values(r, op_space(op)), arrays = rewrite_values(r, op_destinations(op));
    LIST_EACH (array, arrays)
        if (!lives_in_registers(r, array)) return false;
    if (op->region_count > 1 || !fits(r, op, count_of(space), MOST_FOR_ONE) || would_lose_threads(r, op)) return false;
    for (int turn = 0; turn < count_of(space); turn++) {
        Values yields = rewrite_inline(r, op->regions[0], indices_at(r->b, space, turn));
        Values values = values_from(yields, yields.count - arrays.count);
        for (int i = 0; i < arrays.count; i++)
            arrays.items[i] =
                replace_element(r->b, arrays.items[i], yields.items[0], values_from(yields, 1), values.items[i]);
    }
    rewrite_bind_all(r, op->results, arrays);
    return true;
}

// ---- Small arrays that a loop or a branch passes on ----

static bool is_split(const Value *value) { return value_is_array(value) && sizes_are_small(value_shape(value)); }

// The images of `old`, with those that line up with a split one of `like` as their elements. The lists end together.
static Values split_uses(Rewriter *r, Values old, Values like) {
    Values split = {0};
    for (int i = 0, j = like.count - old.count; i < old.count; i++, j++) {
        Value *image = rewrite_value(r, old.items[i]);
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): `j` stays below the count
        if (j >= 0 && is_split(like.items[j]))
            explode(r->b, image, rewrite_values(r, value_shape(like.items[j])), &split);
        else
            LIST_PUSH(r->from->arena, split, image);
    }
    return split;
}

// Makes the parameters of the open region, or else the results of `op`.
static void split_definitions(Rewriter *r, Values old, Op *op) {
    LIST_EACH (value, old) {
        for (int i = 0; i < (is_split(value) ? count_of(value_shape(value)) : 1); i++) {
            Type type = is_split(value) ? type_scalar(value_scalar(value)) : value->type;
            SPARSE_AT(r->images, value->id) = op ? build_result(r->b, op, type) : build_parameter(r->b, type);
        }
    }
    LIST_EACH (value, old)
        if (!is_split(value)) SPARSE_AT(r->images, value->id)->type = rewrite_type(r, value->type);
}

static void bind_split(Rewriter *r, Values old, Values split) {
    LIST_EACH (value, old) {
        int count = is_split(value) ? count_of(value_shape(value)) : 1;
        Values shape = is_split(value) ? rewrite_values(r, value_shape(value)) : NO_VALUES;
        rewrite_bind(r, value, implode(r->b, values_slice(split, 0, count), shape));
        split = values_from(split, count);
    }
}

static bool split_carried(Rewriter *r, const Op *op) {
    bool any = false;
    LIST_EACH (result, op->results) any |= is_split(result);
    if (!any || (!is_in_parallel_op(r) && op_any(op, is_wide, NULL))) return false;

    Values operands = split_uses(r, op->operands, op->opcode == OP_IF ? NO_VALUES : op->results);
    Op *copy = build_begin(r->b, (OpParts){op->opcode, operands});
    for (int i = 0; i < op->region_count; i++) {
        const Region *region = op->regions[i], *new_region = build_region(r->b, copy);
        split_definitions(r, region->parameters, NULL);
        bind_split(r, region->parameters, new_region->parameters);
        EACH_OP (inner, region) rewrite_op(r, inner);
        build_yield(r->b, split_uses(r, region->yields, op->results));
    }
    split_definitions(r, op->results, copy);
    bind_split(r, op->results, build_end(r->b, copy));
    return true;
}

static bool visit(Rewriter *r, const Op *op) {
    if (op->opcode == OP_MAP) return unroll_map(r, op);
    if (op->opcode == OP_REDUCE || op->opcode == OP_SCAN) return unroll_fold(r, op);
    if (op->opcode == OP_UPDATE) return unroll_update(r, op);
    if (op->opcode == OP_SCATTER) return unroll_scatter(r, op);
    if (op->opcode == OP_FOR && unroll_for(r, op)) return true;
    return (op->opcode == OP_FOR || op->opcode == OP_LOOP || op->opcode == OP_IF) && split_carried(r, op);
}

Function *pass_unroll(const Function *function, const PassOptions *options) {
    (void)options;
    return rewrite_function(function, visit, NULL);
}
