// Turns small arrays of constant size into scalars, so that a `[3]f32` never touches memory. Ops over such arrays
// are written out, loops and branches carry their elements one by one, and what remains of the array is a `pack`,
// into which the builder folds every constant index.
// analysis/registers.h says what is small.
//
//     %v = map 2 { |%i| yield multiply %i, %k };  index %v, 1   =>   %k
#include "analysis/registers.h"
#include "analysis/stencil.h"
#include "analysis/work.h"
#include "ir/rewrite.h"
#include "passes/passes.h"

#include <limits.h>

enum {
    ALWAYS_WORTH_IT = 256, // the size up to which any constant loop is written out
    WIDEST_WINDOW = 128,   // cells, of a stencil under a loop
    LONGEST_CHAIN = 8,     // of a reduction that one thread does alone
    MOST_FOR_ALL = 100000, // ids in the function, after which nothing grows any more
};

typedef struct {
    Integers *integers;  // of the old function
    Allowance allowance; // at the cursor
} Unroller;

static Allowance allowance(const Rewriter *r) { return ((const Unroller *)r->context)->allowance; }

static bool is_small(const Rewriter *r, Values shape) {
    return sizes_constant_product(shape, allowance(r).scalars) > 0;
}

static Values indices_at(Builder *b, Values shape, int64_t position) {
    Values indices = {ARENA_ARRAY(b->function->arena, Value *, shape.count), shape.count};
    for (int axis = shape.count - 1; axis >= 0; axis--) {
        int64_t size = (int64_t)value_constant(shape.items[axis]).bits;
        indices.items[axis] = build_size(b, position % size);
        position /= size;
    }
    return indices;
}

static int count_of(Values shape) { return (int)sizes_constant_product(shape, INT_MAX); }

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

static bool fits(const Rewriter *r, const Op *op, int64_t turns, int limit) {
    if (turns <= 1) return turns == 1;
    return turns * allowance_turn_size(allowance(r), op) <= limit && r->b->function->id_count < MOST_FOR_ALL;
}

static bool is_in_parallel_op(const Rewriter *r) { return region_outermost(r->b->region, TRAIT_PARALLEL); }

// Outside any parallel op, what is written out runs in sequence, which would be a loss for long work.
static bool would_lose_threads(const Rewriter *r, const Op *op) {
    return !is_in_parallel_op(r) && (op_contains(op, OP_FOR) || op_contains(op, OP_LOOP) || op_contains(op, OP_PRINT));
}

static bool unroll_map(Rewriter *r, const Op *op) {
    Values space = rewrite_values(r, op_space(op));
    LIST_EACH (result, op->results)
        if (!is_small(r, rewrite_values(r, value_shape(result)))) return false;
    if (!fits(r, op, count_of(space), allowance(r).code) || would_lose_threads(r, op)) return false;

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

// The elements from `first` to `end`. Outside any parallel op there is no other thread to run while a step waits for
// the one before, so a long chain is cut in halves.
static Values reduce_range(Rewriter *r, const Op *op, Values space, int first, int end) {
    if (end - first > LONGEST_CHAIN && !is_in_parallel_op(r)) {
        Values left = reduce_range(r, op, space, first, (first + end) / 2);
        return combine(r, op, left, reduce_range(r, op, space, (first + end) / 2, end));
    }
    Values total = rewrite_inline(r, op->regions[0], indices_at(r->b, space, first));
    for (int turn = first + 1; turn < end; turn++)
        total = combine(r, op, total, rewrite_inline(r, op->regions[0], indices_at(r->b, space, turn)));
    return total;
}

// Serves `reduce`, and a `scan` of one axis.
static bool unroll_fold(Rewriter *r, const Op *op) {
    Values space = rewrite_values(r, op_space(op)), total = NO_VALUES;
    bool scans = op->opcode == OP_SCAN;
    int most = stencil_is_window(r->from->arena, op) ? WIDEST_WINDOW : allowance(r).scalars;
    int turns = (int)sizes_constant_product(space, most);
    if (turns == 0 && !scans) {
        rewrite_bind_all(r, op->results, rewrite_values(r, op_neutral(op)));
        return true;
    }
    if ((scans && space.count > 1) || !fits(r, op, turns, allowance(r).code) || would_lose_threads(r, op)) return false;
    if (!scans) {
        rewrite_bind_all(r, op->results, reduce_range(r, op, space, 0, turns));
        return true;
    }

    Values *elements = ARENA_ARRAY(r->from->arena, Values, op->results.count);
    for (int turn = 0; turn < turns; turn++) {
        Values indices = indices_at(r->b, space, turn), element = rewrite_inline(r, op->regions[0], indices);
        total = turn ? combine(r, op, total, element) : element;
        Values items = rewrite_inline(r, op->regions[2], values_join(r->from->arena, indices, total));
        for (int i = 0; i < items.count; i++) LIST_PUSH(r->from->arena, elements[i], items.items[i]);
    }
    LIST_EACH (result, op->results) rewrite_bind(r, result, build_pack(r->b, elements[result->place]));
    return true;
}

static bool reads_a_small_array(const Op *op, void *r) {
    return (op->opcode == OP_INDEX || op->opcode == OP_UPDATE) && is_small(r, value_shape(op_operand(op, 0)));
}

static bool is_wide(const Rewriter *r, const Op *op) {
    const Unroller *unroller = r->context;
    return allowance_is_exceeded(unroller->allowance, unroller->integers, op);
}

static bool unroll_for(Rewriter *r, const Op *op) {
    Values operands = rewrite_values(r, op->operands);
    int turns = (int)sizes_constant_product(values_slice(operands, 0, 1), SMALL_ARRAY);
    if (turns == 0) {
        rewrite_bind_all(r, op->results, values_from(operands, 1));
        return true;
    }
    if (turns < 0 || !value_equals(op->regions[0]->yields.items[0], true) || is_wide(r, op)) return false;
    if (!fits(r, op, turns, op_any(op, reads_a_small_array, r) ? allowance(r).code : ALWAYS_WORTH_IT)) return false;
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
    return is_small(r, value_shape(array)) && (is_in_parallel_op(r) || value_op(array, OP_PACK));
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
    int turns = (int)sizes_constant_product(space, allowance(r).scalars);
    if (op->region_count > 1 || (turns && !fits(r, op, turns, allowance(r).code)) || would_lose_threads(r, op))
        return false;
    for (int turn = 0; turn < turns; turn++) {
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

static bool is_split(const Rewriter *r, const Value *value) {
    return value_is_array(value) && is_small(r, value_shape(value));
}

// The images of `old`, with those that line up with a split one of `like` as their elements. The lists end together.
static Values split_uses(Rewriter *r, Values old, Values like) {
    Values split = {0};
    for (int i = 0, j = like.count - old.count; i < old.count; i++, j++) {
        Value *image = rewrite_value(r, old.items[i]);
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): `j` stays below the count
        if (j >= 0 && is_split(r, like.items[j]))
            explode(r->b, image, rewrite_values(r, value_shape(like.items[j])), &split);
        else
            LIST_PUSH(r->from->arena, split, image);
    }
    return split;
}

// Makes the parameters of the open region, or else the results of `op`.
static void split_definitions(Rewriter *r, Values old, Op *op) {
    LIST_EACH (value, old) {
        for (int i = 0; i < (is_split(r, value) ? count_of(value_shape(value)) : 1); i++) {
            Type type = is_split(r, value) ? type_scalar(value_scalar(value)) : value->type;
            SPARSE_AT(r->images, value->id) = op ? build_result(r->b, op, type) : build_parameter(r->b, type);
        }
    }
    LIST_EACH (value, old)
        if (!is_split(r, value)) SPARSE_AT(r->images, value->id)->type = rewrite_type(r, value->type);
}

static void bind_split(Rewriter *r, Values old, Values split) {
    LIST_EACH (value, old) {
        int count = is_split(r, value) ? count_of(value_shape(value)) : 1;
        Values shape = is_split(r, value) ? rewrite_values(r, value_shape(value)) : NO_VALUES;
        rewrite_bind(r, value, implode(r->b, values_slice(split, 0, count), shape));
        split = values_from(split, count);
    }
}

static bool split_carried(Rewriter *r, const Op *op) {
    bool any = false;
    LIST_EACH (result, op->results) any |= is_split(r, result);
    if (!any || (!is_in_parallel_op(r) && is_wide(r, op))) return false;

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

// Written-out indices decide many branches, whose other side would only use up the allowance.
static bool take_branch(Rewriter *r, const Op *op) {
    Value *condition = rewrite_value(r, op_operand(op, 0));
    if (!value_is_constant(condition)) return false;
    rewrite_bind_all(r, op->results, rewrite_inline(r, op->regions[value_equals(condition, false)], NO_VALUES));
    return true;
}

static bool unroll(Rewriter *r, const Op *op) {
    if (op->opcode == OP_IF && take_branch(r, op)) return true;
    if (op->opcode == OP_MAP) return unroll_map(r, op);
    if (op->opcode == OP_REDUCE || op->opcode == OP_SCAN) return unroll_fold(r, op);
    if (op->opcode == OP_UPDATE) return unroll_update(r, op);
    if (op->opcode == OP_SCATTER) return unroll_scatter(r, op);
    if (op->opcode == OP_FOR && unroll_for(r, op)) return true;
    return (op->opcode == OP_FOR || op->opcode == OP_LOOP || op->opcode == OP_IF) && split_carried(r, op);
}

static bool visit(Rewriter *r, const Op *op) {
    Unroller *unroller = r->context;
    if (unroll(r, op)) return true;
    if (!op_has(op, TRAIT_PARALLEL) || is_in_parallel_op(r)) return false;
    unroller->allowance = allowance_within(r->from->arena, unroller->integers, op);
    rewrite_copy(r, op);
    unroller->allowance = allowance_usual();
    return true;
}

Function *pass_unroll(const Function *function, const PassOptions *options) {
    (void)options;
    return rewrite_function(function, visit, &(Unroller){integers_create(function), allowance_usual()});
}
