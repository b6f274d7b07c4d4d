// Joins loads, and stores, of neighbouring elements into accesses of up to 16 bytes, where the integer analysis shows
// that they are aligned. The schedules only lay a thread's elements side by side.
//
//     load %p, 4 * %i;  load %p, 4 * %i + 1;  ...   =>   %a, %b, %c, %d = load %p, 4 * %i
//
// A wide load stands where the first of its parts stood, and a wide store where the last did. So both come from one
// run of ops with nothing in it that could fail, wait, or see the difference.
#include "analysis/nest.h"
#include "ir/rewrite.h"
#include "schedule/schedule.h"

typedef struct {
    Ops parts;        // in the order of their addresses
    const Op *anchor; // where the wide access stands
} Bundle;

typedef struct {
    Arena *arena;
    Integers *integers;
    int widest;
    Bundle **bundles; // by the id of a part
} Widener;

static Polynomial offset_of(const Widener *widener, const Op *op) {
    return integers_polynomial(widener->integers, op_operand(op, 1));
}

static bool distance_between(const Widener *widener, const Op *first, const Op *second, int64_t *distance) {
    return polynomial_as_constant(
        polynomial_subtract(widener->arena, offset_of(widener, second), offset_of(widener, first)), distance);
}

static bool is_aligned(const Widener *widener, const Op *op, int count) {
    Polynomial offset = offset_of(widener, op);
    for (int i = 0; i < offset.count; i++)
        if (offset.terms[i].coefficient % count != 0) return false;
    return true;
}

static bool try_bundle(Widener *widener, Ops run, const Op *first, int count) {
    Bundle bundle = {{ARENA_ARRAY(widener->arena, const Op *, count), count}, first};
    int found = 0;
    int64_t distance;
    LIST_EACH (op, run) {
        if (op_operand(op, 0) != op_operand(first, 0) || widener->bundles[op->id]) continue;
        if (!distance_between(widener, first, op, &distance) || distance < 0 || distance >= count ||
            bundle.parts.items[distance])
            continue;
        bundle.parts.items[distance] = op;
        if (found++ == 0 || op->opcode == OP_STORE) bundle.anchor = op;
    }
    if (found < count) return false;
    Bundle *kept = arena_copy(widener->arena, &bundle, sizeof bundle);
    LIST_EACH (part, bundle.parts) widener->bundles[part->id] = kept;
    return true;
}

static void end_run(Widener *widener, Ops *run) {
    for (int bytes = widener->widest; bytes > 1; bytes /= 2) {
        LIST_EACH (op, *run) {
            int count = bytes / scalar_bytes(value_scalar(op_operand(op, 0)));
            if (count > 1 && !widener->bundles[op->id] && is_aligned(widener, op, count))
                try_bundle(widener, *run, op, count);
        }
    }
    run->count = 0;
}

static bool may_overlap(const Widener *widener, Ops stores, const Op *op) {
    int64_t distance;
    LIST_EACH (other, stores)
        if (op_operand(other, 0) == op_operand(op, 0) &&
            (!distance_between(widener, other, op, &distance) || distance == 0))
            return true;
    return false;
}

static bool is_single(const Op *op, Opcode opcode, Ordering ordering) {
    return op->opcode == opcode && op->attribute == ordering && op->operands.count + op->results.count == 3 &&
           op_operand(op, 0)->type.form == FORM_GLOBAL;
}

static void plan_region(Widener *widener, const Region *region) {
    enum { LONGEST_RUN = 256 };
    Ops loads = {0}, stores = {0};
    EACH_OP (op, region) {
        for (int i = 0; i < op->region_count; i++) plan_region(widener, op->regions[i]);
        if (!region_kernel(region) || op_has(op, TRAIT_REPEATABLE)) continue;
        bool is_load = is_single(op, OP_LOAD, ORDER_CONSTANT), is_store = is_single(op, OP_STORE, ORDER_PLAIN);
        if (op_contains(op, OP_CHECK) || loads.count == LONGEST_RUN) end_run(widener, &loads);
        if (is_store ? stores.count == LONGEST_RUN || may_overlap(widener, stores, op) : !is_load)
            end_run(widener, &stores);
        if (is_load) LIST_PUSH(widener->arena, loads, op);
        if (is_store) LIST_PUSH(widener->arena, stores, op);
    }
    end_run(widener, &loads);
    end_run(widener, &stores);
}

static bool visit(Rewriter *r, const Op *op) {
    const Widener *widener = r->context;
    const Bundle *bundle = widener->bundles[op->id];
    if (!bundle || op != bundle->anchor) return bundle;

    // The lowest part's offset may not be computed yet where a load stands, so it is worked out from the anchor's.
    int own = 0, count = bundle->parts.count;
    while (op->opcode == OP_LOAD && bundle->parts.items[own] != op) own++;
    Values operands = rewrite_values(r, values_slice(bundle->parts.items[own]->operands, 0, 2));
    operands.items[1] = build_binary(r->b, OP_SUBTRACT, operands.items[1], build_size(r->b, own));
    Type *types = ARENA_ARRAY(widener->arena, Type, count);
    for (int i = 0; i < count; i++) {
        types[i] = type_scalar(value_scalar(operands.items[0]));
        if (op->opcode == OP_STORE)
            LIST_PUSH(widener->arena, operands, rewrite_value(r, op_operand(bundle->parts.items[i], 2)));
    }
    Values results =
        build_op(r->b, (OpParts){op->opcode, operands, types, op->opcode == OP_LOAD ? count : 0, op->attribute});
    for (int i = 0; i < results.count; i++) rewrite_bind(r, op_result(bundle->parts.items[i]), results.items[i]);
    return true;
}

Function *pass_widen(const Function *function, const PassOptions *options, const Target *target) {
    (void)options;
    Widener widener = {function->arena, integers_create(function), target->widest_access,
                       ARENA_ARRAY(function->arena, Bundle *, function->id_count)};
    if (widener.widest) plan_region(&widener, function->body);
    return rewrite_function(function, visit, &widener);
}
