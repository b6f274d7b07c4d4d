#include "analysis/uses.h"

typedef struct {
    Arena *arena;
    Uses uses;
    int count;
} Finder;

static void record(Finder *finder, Values values, const Op *op, const Region *region) {
    for (int i = 0; i < values.count; i++)
        if (!value_is_constant(values.items[i]))
            LIST_PUSH(finder->arena, finder->uses.by_id[values.items[i]->id], (Use){op, region, i});
}

static void find_in(Finder *finder, const Region *region) {
    EACH_OP (op, region) {
        finder->uses.order[op->id] = finder->count++;
        record(finder, op->operands, op, region);
        for (int i = 0; i < op->region_count; i++) find_in(finder, op->regions[i]);
    }
    record(finder, region->yields, NULL, region);
}

Uses uses_find(const Function *function) {
    Arena *arena = function->arena;
    Finder finder = {arena,
                     {ARENA_ARRAY(arena, UseList, function->id_count), ARENA_ARRAY(arena, int, function->id_count)}};
    find_in(&finder, function->body);
    return finder.uses;
}

const Op *use_within(Use use, const Region *region) {
    const Op *op = use.op;
    for (const Region *inner = use.region; inner != region; inner = op->parent) op = inner->owner;
    return op;
}

bool op_is_only_yielded(const Uses *uses, const Op *op) {
    LIST_EACH (result, op->results)
        LIST_EACH (use, uses_of(uses, result))
            if (use.op || use.region != op->parent) return false;
    return true;
}

bool use_overwrites(Use use) { return use.op && (use.op->opcode == OP_UPDATE || use.op->opcode == OP_SCATTER); }

bool use_consumes(Use use) {
    const Op *op = use.op ? use.op : use.region->owner;
    return use_overwrites(use) || (op && (op->opcode == OP_FOR || op->opcode == OP_LOOP || op->opcode == OP_IF));
}

bool use_may_overwrite(Use use) {
    const Op *op = use.op ? use.op : use.region->owner;
    return use_overwrites(use) || (use_consumes(use) && (op_contains(op, OP_UPDATE) || op_contains(op, OP_SCATTER)));
}

// Whether `other` is over before `use` starts, or lies in the branch that `use` is not in.
static bool is_out_of_the_way(const Uses *uses, Use other, Use use) {
    const Region *common = use.region;
    while (!region_encloses(common, other.region)) common = region_parent(common);
    const Op *first = use_within(other, common), *second = use_within(use, common);
    if (!first) return false;
    if (first == second) return first->opcode == OP_IF && other.op != first && use.op != first;
    return !second || uses->order[first->id] < uses->order[second->id];
}

bool use_is_last(const Uses *uses, const Value *value, Use use) {
    for (const Region *region = use.region; region != value->region; region = region_parent(region))
        if (op_has(region->owner, TRAIT_REPEATS)) return false;
    LIST_EACH (other, uses_of(uses, value)) {
        bool is_itself = other.op == use.op && other.region == use.region && other.place == use.place;
        if (!is_itself && !is_out_of_the_way(uses, other, use)) return false;
    }
    return true;
}
