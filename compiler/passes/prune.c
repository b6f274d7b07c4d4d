// Removes what nothing needs: ops, and single results of ops that have several.
//
// Results are needed from the function's own yields and from effects. A check inside a parallel op keeps nothing
// alive by itself, since an error in a value that is never needed may go unreported.
//
//     %a, %b = map %n { yield %x, %y }   =>   %a = map %n { yield %x }
#include "ir/rewrite.h"
#include "passes/passes.h"

#include <limits.h>

// An op's operands, parameters, yields and results line up in channels: the third thing that a loop carries, say.
// A channel lives or dies as a whole. In each list, the places from `start` on belong to channels, in order from
// `first`, and again after `period` places; those before it are always needed.
typedef struct {
    int start, first, period;
} Layout;

typedef enum { OPERANDS, RESULTS, PARAMETERS, YIELDS } ListKind;

static const Layout always = {INT_MAX};

static Layout from(int start) { return (Layout){start, 0, INT_MAX}; }

static Layout parallel_layout(const Op *op, ListKind kind, int region) {
    int axes = op_space(op).count, state = op->opcode == OP_SCAN ? op_neutral(op).count : op->results.count;
    if (kind == OPERANDS) return (Layout){axes, 0, state};
    if (op->opcode == OP_FILTER) return kind == PARAMETERS ? always : from(1);
    if (op->opcode == OP_SCAN && (kind == RESULTS || (kind == YIELDS && region == 2)))
        return (Layout){0, state, INT_MAX};
    if (kind == PARAMETERS) return region == 1 ? (Layout){0, 0, state} : from(axes);
    if (kind == YIELDS && op->opcode == OP_SORT && region == 1) return always;
    if (kind == YIELDS && op->opcode == OP_SCATTER && region == 0) return from(1 + value_shape(op_result(op)).count);
    return from(0);
}

static Layout layout_of(const Op *op, ListKind kind, int region) {
    if (op->region_count == 0 || op->opcode == OP_KERNEL) return always;
    if (op_has(op, TRAIT_PARALLEL)) return parallel_layout(op, kind, region);
    if (kind == RESULTS || op->opcode == OP_ATTEMPT) return from(0);
    if (op->opcode == OP_IF) return kind == OPERANDS ? always : from(0);
    return from(kind == YIELDS || op->opcode == OP_FOR);
}

static int channel_at(Layout layout, int place) {
    return place < layout.start ? -1 : layout.first + (place - layout.start) % layout.period;
}

typedef struct {
    Arena *arena;
    bool *needed;    // by the id of a value or an op
    bool **channels; // by an op's id
} Pruner;

static void need_value(Pruner *pruner, const Value *value);

static void need_places(Pruner *pruner, Values values, Layout layout, int channel) {
    for (int i = 0; i < values.count; i++)
        if (channel_at(layout, i) == channel) need_value(pruner, values.items[i]);
}

static void need_channel(Pruner *pruner, const Op *op, int channel) {
    if (pruner->channels[op->id][channel + 1]) return;
    pruner->channels[op->id][channel + 1] = true;
    need_places(pruner, op->operands, layout_of(op, OPERANDS, 0), channel);
    need_places(pruner, op->results, layout_of(op, RESULTS, 0), channel);
    for (int i = 0; i < op->region_count; i++) {
        need_places(pruner, op->regions[i]->parameters, layout_of(op, PARAMETERS, i), channel);
        need_places(pruner, op->regions[i]->yields, layout_of(op, YIELDS, i), channel);
    }
}

static bool has_effect(const Op *op) {
    for (int i = 0; i < MAX_REGIONS && op->regions[i] && !op_has(op, TRAIT_PARALLEL); i++)
        EACH_OP (inner, op->regions[i])
            if (has_effect(inner)) return true;
    return op_has(op, TRAIT_EFFECT);
}

static void need_op(Pruner *pruner, const Op *op);

static void need_effects(Pruner *pruner, const Region *region) {
    EACH_OP (op, region)
        if (has_effect(op)) need_op(pruner, op);
}

static void need_op(Pruner *pruner, const Op *op) {
    if (pruner->needed[op->id]) return;
    pruner->needed[op->id] = true;
    pruner->channels[op->id] =
        ARENA_ARRAY(pruner->arena, bool, 1 + op->results.count + (op->region_count ? op->operands.count : 0));
    need_channel(pruner, op, -1);
    if (op->opcode == OP_SCAN) need_channel(pruner, op, 0); // so that it stays a scan of something
    for (int i = 0; i < op->region_count; i++) need_effects(pruner, op->regions[i]);
}

static void need_value(Pruner *pruner, const Value *value) {
    if (pruner->needed[value->id] || value_is_constant(value)) return;
    pruner->needed[value->id] = true;
    LIST_EACH (size, value_shape(value)) need_value(pruner, size);
    const Op *op = value->op ? value->op : value->region->owner;
    need_op(pruner, op);
    Layout layout = value->op ? layout_of(op, RESULTS, 0) : layout_of(op, PARAMETERS, region_number(value->region));
    need_channel(pruner, op, channel_at(layout, value->place));
}

static Values living(const Pruner *pruner, const Op *op, Values values, ListKind kind, int region) {
    Layout layout = layout_of(op, kind, region);
    Values kept = {0};
    for (int i = 0; i < values.count; i++)
        if (pruner->channels[op->id][channel_at(layout, i) + 1]) LIST_PUSH(pruner->arena, kept, values.items[i]);
    return kept;
}

static bool visit(Rewriter *r, const Op *op) {
    const Pruner *pruner = r->context;
    if (!pruner->needed[op->id]) return true;
    if (op->region_count == 0) return false;

    Values operands = rewrite_values(r, living(pruner, op, op->operands, OPERANDS, 0));
    Op *copy = build_begin(r->b, (OpParts){op->opcode, operands, .attribute = op->attribute, .detail = op->detail});
    for (int i = 0; i < op->region_count; i++) {
        const Region *region = op->regions[i];
        build_region(r->b, copy);
        rewrite_definitions(r, living(pruner, op, region->parameters, PARAMETERS, i), NULL);
        EACH_OP (inner, region) rewrite_op(r, inner);
        build_yield(r->b, rewrite_values(r, living(pruner, op, region->yields, YIELDS, i)));
    }
    Values results = living(pruner, op, op->results, RESULTS, 0);
    rewrite_definitions(r, results, copy);
    rewrite_bind_all(r, results, build_end(r->b, copy));
    return true;
}

static bool has_dead_part(const Op *op, void *context) {
    const Pruner *pruner = context;
    LIST_EACH (result, op->results)
        if (!pruner->needed[result->id]) return true;
    for (int i = 0; i < op->region_count; i++)
        LIST_EACH (parameter, op->regions[i]->parameters)
            if (!pruner->needed[parameter->id]) return true;
    return !pruner->needed[op->id];
}

// It runs after every other pass, so it saves the copy where there is nothing to remove.
Function *pass_prune(const Function *function, const PassOptions *options) {
    (void)options;
    Arena *arena = function->arena;
    Pruner pruner = {arena, ARENA_ARRAY(arena, bool, function->id_count),
                     ARENA_ARRAY(arena, bool *, function->id_count)};
    need_effects(&pruner, function->body);
    LIST_EACH (result, function->body->yields) need_value(&pruner, result);
    if (function->stage != STAGE_SOURCE && !region_any(function->body, has_dead_part, &pruner))
        return (Function *)function;
    return rewrite_function(function, visit, &pruner);
}
