// Fusion side by side: parallel ops over one space become one op, so that they read their input once.
//
//   - Reductions join reductions that they do not depend on.
//   - A `map` joins a `map` that shares an input with it, or whose results it reads at its own index.
//   - A `map` that reads a `scan` at its own index joins the scan's last region.
//
// The merged op stands where the last member stood. Ops in between that need an earlier member follow it.
//
//     %s = reduce %n { a[i] } { + };  %m = reduce %n { a[i] } { max }
//       =>   %s, %m = reduce %n { a[i], a[i] } { +, max }
#include "analysis/nest.h"
#include "analysis/work.h"
#include "ir/rewrite.h"
#include "passes/fusion_plan.h"
#include "passes/passes.h"

#include <limits.h>

enum {
    REACH = 400,        // ops past a member in which the next is looked for
    MOST_WEIGHT = 3000, // of a merged op
    MOST_RESULTS = 32,
};

typedef struct {
    Ops members, followers;
    bool is_being_merged;
} Group;

// An op is looked at for each of the REACH ops before it, so what takes a walk through it is kept.
typedef struct {
    bool is_studied;
    Values inputs;
    int deadline;
    const Op *member_with, *follower_of; // the first op of the last group that took it so
} Study;

typedef struct {
    Arena *arena;
    Uses uses;
    Integers *integers;
    bool takes_maps;
    Group **groups; // by the id of a member or follower
    Study *studies; // by the id of an op
} Merger;

static Study *study_of(const Merger *merger, const Op *op) {
    Study *study = &merger->studies[op->id];
    if (!study->is_studied)
        *study = (Study){true, op_inputs(merger->arena, op), fusion_deadline(merger->arena, &merger->uses, op)};
    return study;
}

static bool uses_a_member(const Merger *merger, const Group *group, Values inputs) {
    LIST_EACH (input, inputs)
        if (input->op && merger->studies[input->op->id].member_with == group->members.items[0]) return true;
    return false;
}

static bool uses_a_follower(const Merger *merger, const Group *group, Values inputs) {
    LIST_EACH (input, inputs)
        if (input->op && merger->studies[input->op->id].follower_of == group->members.items[0]) return true;
    return false;
}

static bool reads_only_in_step(const Merger *merger, const Op *member, const Op *op) {
    Values indices = op->regions[0]->parameters;
    LIST_EACH (result, member->results) {
        LIST_EACH (use, uses_of(&merger->uses, result)) {
            if (!region_encloses(op->parent, use.region) || use_within(use, op->parent) != op) continue;
            if (!use.op || use.op->opcode != OP_INDEX ||
                !values_equal(values_slice(use.op->operands, 1, indices.count), indices))
                return false;
        }
    }
    return true;
}

static bool shares_an_array(const Merger *merger, const Group *group, Values inputs) {
    LIST_EACH (member, group->members) {
        Values others = study_of(merger, member)->inputs;
        LIST_EACH (input, inputs)
            if (value_is_array(input) && values_find(others, input) >= 0) return true;
    }
    return false;
}

static bool is_nested(const Op *op) { return region_contains_trait(op->regions[0], TRAIT_PARALLEL); }

static bool can_finish_a_scan(const Region *body) {
    LIST_EACH (item, body->yields)
        if (value_is_array(item)) return false;
    return !region_contains_trait(body, TRAIT_REPEATS) && !region_makes_arrays(body);
}

static bool map_can_join(const Merger *merger, const Group *group, const Op *op, Values inputs) {
    const Op *first = group->members.items[0];
    bool is_consumer = uses_a_member(merger, group, inputs);
    LIST_EACH (member, group->members)
        if (!reads_only_in_step(merger, member, op)) return false;
    if (op_needs_memory(op, op) || op_needs_memory(first, first)) return false;
    if (first->opcode == OP_SCAN) return is_consumer && can_finish_a_scan(op->regions[0]);
    return is_consumer || (is_nested(op) == is_nested(first) && shares_an_array(merger, group, inputs));
}

static bool can_join(const Merger *merger, const Group *group, const Op *op, Values inputs) {
    const Op *first = group->members.items[0];
    if (op->opcode != (first->opcode == OP_REDUCE ? OP_REDUCE : OP_MAP) || uses_a_follower(merger, group, inputs))
        return false;
    if (!integers_same_all(merger->integers, op_space(first), op_space(op))) return false;
    int weight = op_size(op), results = op->results.count;
    LIST_EACH (member, group->members) weight += op_size(member), results += member->results.count;
    if (weight > MOST_WEIGHT || results > MOST_RESULTS) return false;
    return op->opcode == OP_REDUCE ? !uses_a_member(merger, group, inputs) : map_can_join(merger, group, op, inputs);
}

// The ops after a check rely on it, so it cannot be put off, and the group ends there.
static Group gather(const Merger *merger, const Op *first) {
    Group group = {0};
    int deadline = INT_MAX, reach = REACH, settled = 0;
    for (const Op *op = first; op && reach-- > 0 && merger->uses.order[op->id] < deadline; op = op->next) {
        Study *study = study_of(merger, op);
        Values inputs = study->inputs;
        if (op == first || can_join(merger, &group, op, inputs)) {
            LIST_PUSH(merger->arena, group.members, op);
            study->member_with = first;
            settled = group.followers.count;
            reach = REACH;
        } else if (uses_a_member(merger, &group, inputs) || uses_a_follower(merger, &group, inputs)) {
            if (!op_has(op, TRAIT_PARALLEL) && op_contains_trait(op, TRAIT_EFFECT)) break;
            LIST_PUSH(merger->arena, group.followers, op);
            study->follower_of = first;
        } else {
            continue;
        }
        if (study->deadline < deadline) deadline = study->deadline;
    }
    group.followers.count = settled;
    return group;
}

static void plan_region(Merger *merger, const Region *region) {
    EACH_OP (op, region)
        for (int i = 0; i < op->region_count; i++) plan_region(merger, op->regions[i]);
    EACH_OP (op, region) {
        if (op->opcode != OP_REDUCE && !(merger->takes_maps && (op->opcode == OP_MAP || op->opcode == OP_SCAN)))
            continue;
        Group found = gather(merger, op);
        if (found.members.count < 2) continue;
        Group *group = arena_copy(merger->arena, &found, sizeof found);
        LIST_EACH (member, found.members) merger->groups[member->id] = group;
        LIST_EACH (follower, found.followers) merger->groups[follower->id] = group;
        op = (Op *)found.members.items[found.members.count - 1]; // groups that overlap wait for the next run
    }
}

// ---- Rewriting ----

// Inside the merged op, a member's result stands for its item there.
static Values inline_maps(Rewriter *r, Ops maps, Values indices, Values items) {
    LIST_EACH (map, maps) {
        Values own = rewrite_inline(r, map->regions[0], indices);
        rewrite_bind_all(r, map->results, own);
        items = values_join(r->from->arena, items, own);
    }
    return items;
}

static Values merge_maps(Rewriter *r, Ops members) {
    LIST(Type) types = {0};
    int axes = op_space(members.items[0]).count;
    LIST_EACH (member, members)
        LIST_EACH (result, member->results)
            LIST_PUSH(r->from->arena, types,
                      type_array(value_scalar(result), rewrite_values(r, values_from(value_shape(result), axes))));
    Values indices = build_open_map(r->b, rewrite_values(r, op_space(members.items[0])));
    return build_close_as(r->b, inline_maps(r, members, indices, NO_VALUES), types.items);
}

static Values merge_into_scan(Rewriter *r, Ops members) {
    const Op *scan = members.items[0];
    Values indices = build_open_scan(r->b, rewrite_values(r, op_space(scan)), rewrite_values(r, op_neutral(scan)),
                                     (int)scan->attribute);
    Values operands = build_next(r->b, rewrite_inline(r, scan->regions[0], indices));
    Values prefixes = build_next(r->b, rewrite_inline(r, scan->regions[1], operands));
    Values items = rewrite_inline(r, scan->regions[2], prefixes);
    rewrite_bind_all(r, scan->results, items);
    return build_close(r->b, inline_maps(r, (Ops){members.items + 1, members.count - 1}, prefixes, items));
}

static Values merge_reductions(Rewriter *r, Ops members) {
    Arena *arena = r->from->arena;
    Values neutral = {0}, elements = {0}, combined = {0};
    LIST_EACH (member, members) neutral = values_join(arena, neutral, rewrite_values(r, op_neutral(member)));
    Values indices = build_open_reduce(r->b, rewrite_values(r, op_space(members.items[0])), neutral);
    LIST_EACH (member, members) elements = values_join(arena, elements, rewrite_inline(r, member->regions[0], indices));
    Values operands = build_next(r->b, elements);
    LIST_EACH (member, members) {
        Values left = values_slice(operands, combined.count, member->results.count);
        Values right = values_slice(operands, neutral.count + combined.count, member->results.count);
        combined = values_join(arena, combined, rewrite_inline(r, member->regions[1], values_join(arena, left, right)));
    }
    return build_close(r->b, combined);
}

static void merge(Rewriter *r, Group *group) {
    const Op *first = group->members.items[0];
    r->b->position = first->position;
    group->is_being_merged = true;
    Values results = first->opcode == OP_MAP    ? merge_maps(r, group->members)
                     : first->opcode == OP_SCAN ? merge_into_scan(r, group->members)
                                                : merge_reductions(r, group->members);
    group->is_being_merged = false;
    LIST_EACH (member, group->members) {
        rewrite_bind_all(r, member->results, results);
        results = values_from(results, member->results.count);
    }
    LIST_EACH (follower, group->followers) {
        r->b->position = follower->position;
        rewrite_copy(r, follower);
    }
}

static bool visit(Rewriter *r, const Op *op) {
    const Merger *merger = r->context;
    Group *group = merger->groups[op->id];
    if (group) {
        if (op == group->members.items[group->members.count - 1]) merge(r, group);
        return true;
    }
    const Op *source = op->opcode == OP_INDEX ? op_operand(op, 0)->op : NULL;
    if (!source || !merger->groups[source->id] || !merger->groups[source->id]->is_being_merged) return false;
    Values rest = rewrite_values(r, values_from(op->operands, 1 + op_space(source).count));
    rewrite_bind(r, op_result(op), build_index(r->b, rewrite_value(r, op_operand(op, 0)), rest));
    return true;
}

static Function *run(const Function *function, const PassOptions *options, bool takes_maps) {
    Arena *arena = function->arena;
    Merger merger = {arena,
                     uses_find(function),
                     integers_create(function),
                     takes_maps,
                     ARENA_ARRAY(arena, Group *, function->id_count),
                     ARENA_ARRAY(arena, Study, function->id_count)};
    if (!options->no_fuse) plan_region(&merger, function->body);
    return rewrite_function(function, visit, &merger);
}

Function *pass_merge_reductions(const Function *function, const PassOptions *options) {
    return run(function, options, false);
}

Function *pass_merge(const Function *function, const PassOptions *options) { return run(function, options, true); }
