// Merges a `map` with the `map` or `scan` that makes its items, so that schedules see one index space. The little
// scalar work between the two is repeated for each element.
//
//     map %m { |%i|  yield map %n { |%j| ... } }   =>   map %m, %n { |%i, %j| ... }
#include "analysis/integers.h"
#include "analysis/uses.h"
#include "analysis/work.h"
#include "ir/rewrite.h"
#include "passes/passes.h"

enum { REPEATED_WEIGHT = 48 }; // the most that is repeated for each element

typedef struct {
    Uses uses;
    Integers *integers; // of the old function
} Flattener;

static bool makes_items(const Flattener *flattener, const Op *op) {
    return (op->opcode == OP_MAP || op->opcode == OP_SCAN) && op_is_only_yielded(&flattener->uses, op);
}

// A check on sizes is not repeated, since it must run even if there are no elements.
static bool cannot_repeat(const Op *op, void *context) {
    (void)context;
    if (op->opcode == OP_CHECK) return op->attribute != CHECK_BOUNDS;
    return op_gives_arrays(op) || op_has(op, TRAIT_REPEATS) || op->opcode == OP_PRINT;
}

// How many axes the items of `op` can give to it.
static int axes_to_take(const Flattener *flattener, const Op *op) {
    const Region *body = op->regions[0];
    int weight = 0, axes = MAX_RANK, own = op_space(op).count;
    EACH_OP (inner, body) {
        if (makes_items(flattener, inner))
            axes = op_space(inner).count < axes ? op_space(inner).count : axes;
        else if (op_any(inner, cannot_repeat, NULL) || (weight += op_size(inner)) > REPEATED_WEIGHT)
            return 0;
    }
    LIST_EACH (item, body->yields) axes = value_shape(item).count < axes ? value_shape(item).count : axes;
    EACH_OP (inner, body)
        if (makes_items(flattener, inner) && op_space(inner).count != axes) return 0;
    LIST_EACH (result, op->results)
        if (!integers_same_all(flattener->integers, values_slice(value_shape(result), own, axes),
                               values_slice(value_shape(op_result(op)), own, axes)))
            return 0;
    return axes;
}

static void repeat_the_rest(Rewriter *r, const Region *body, Values indices) {
    rewrite_bind_all(r, body->parameters, indices);
    EACH_OP (op, body)
        if (!makes_items(r->context, op)) rewrite_op(r, op);
}

static void flatten_maps(Rewriter *r, const Op *op, int axes) {
    const Region *body = op->regions[0];
    int own = op_space(op).count;
    Values indices = build_open_map(r->b, rewrite_values(r, values_slice(value_shape(op_result(op)), 0, own + axes)));
    Values inner_indices = values_from(indices, own), items = {0};
    repeat_the_rest(r, body, indices);
    EACH_OP (inner, body)
        if (makes_items(r->context, inner))
            rewrite_bind_all(r, inner->results, rewrite_inline(r, inner->regions[0], inner_indices));

    Type *types = ARENA_ARRAY(r->from->arena, Type, op->results.count);
    for (int i = 0; i < op->results.count; i++) {
        const Value *item = body->yields.items[i], *result = op->results.items[i];
        Value *image = rewrite_value(r, item);
        LIST_PUSH(r->from->arena, items, item->region == body ? image : build_row(r->b, image, inner_indices));
        types[i] = type_array(value_scalar(result), rewrite_values(r, values_from(value_shape(result), own + axes)));
    }
    rewrite_bind_all(r, op->results, build_close_as(r->b, items, types));
}

static void flatten_scan(Rewriter *r, const Op *op, const Op *scan) {
    const Region *body = op->regions[0];
    int own = op_space(op).count;
    r->b->position = scan->position;
    Values space = rewrite_values(r, value_shape(op_result(op)));
    Values indices = build_open_scan(r->b, space, rewrite_values(r, op_neutral(scan)), own + (int)scan->attribute);
    repeat_the_rest(r, body, indices);
    Values operands = build_next(r->b, rewrite_inline(r, scan->regions[0], values_from(indices, own)));
    Values prefixes = build_next(r->b, rewrite_inline(r, scan->regions[1], operands));
    repeat_the_rest(r, body, prefixes);
    rewrite_bind_all(r, scan->results, rewrite_inline(r, scan->regions[2], values_from(prefixes, own)));
    rewrite_bind_all(r, op->results, build_close(r->b, rewrite_values(r, body->yields)));
}

// The operator has no indices, so neither it nor the neutral element may use anything of the `map`.
static bool can_take_scan(const Op *op, const Op *scan, Arena *arena) {
    LIST_EACH (item, op->regions[0]->yields)
        if (item->op != scan) return false;
    Values needed = values_join(arena, op_neutral(scan), region_captures(arena, scan->regions[1]));
    LIST_EACH (value, needed)
        if (op_encloses(op, value->region)) return false;
    return true;
}

static bool visit(Rewriter *r, const Op *op) {
    const Flattener *flattener = r->context;
    int axes = op->opcode == OP_MAP ? axes_to_take(flattener, op) : 0;
    if (axes == 0) return false;
    EACH_OP (inner, op->regions[0]) {
        if (inner->opcode != OP_SCAN) continue;
        if (!can_take_scan(op, inner, r->from->arena)) return false;
        flatten_scan(r, op, inner);
        return true;
    }
    flatten_maps(r, op, axes);
    return true;
}

Function *pass_flatten(const Function *function, const PassOptions *options) {
    (void)options;
    return rewrite_function(function, visit, &(Flattener){uses_find(function), integers_create(function)});
}
