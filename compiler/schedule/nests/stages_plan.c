// Whether a nest can run in stages, and which slot each of its arrays takes.
#include "schedule/nests/stages.h"

#include "analysis/work.h"
#include "schedule/kit/arithmetic.h"
#include "schedule/nests/rows.h"

enum {
    FEWEST_LANES = 8, // which read a whole sector together
    MOST_LANES = 256,
    FAR_TOO_LONG = 1 << 20,
};

typedef struct {
    Arena *arena;
    Integers *integers;
    const Uses *uses;
    Stages *stages;
} Planner;

// ---- What a team can run ----

static bool is_from_outside(const Planner *planner, const Value *value) {
    return !op_encloses(planner->stages->map, value->region);
}

static bool host_knows(const Planner *planner, Values sizes) {
    LIST_EACH (size, sizes)
        if (!is_from_outside(planner, size)) return false;
    return true;
}

// Whether all rows have the same value, so that the teams of a block meet at the same barriers.
static bool is_uniform(const Planner *planner, const Value *value, int depth) {
    if (is_from_outside(planner, value)) return true;
    if (depth == 0) return false;
    const Op *loop = value->region->owner;
    if (!value->op)
        return loop->opcode == OP_FOR && value->place == 0 && is_uniform(planner, op_operand(loop, 0), depth - 1);
    LIST_EACH (operand, value->op->operands)
        if (!is_uniform(planner, operand, depth - 1)) return false;
    return op_has(value->op, TRAIT_PURE);
}

static bool is_steered_by_data(const Op *op, void *planner) {
    enum { DEPTH = 6 };
    bool has_one_count = op->opcode == OP_FOR || (op->opcode == OP_IF && op_is_phase(op));
    Values counts = op_has(op, TRAIT_PARALLEL) ? op_space(op) : values_slice(op->operands, 0, has_one_count);
    LIST_EACH (count, counts)
        if (!is_uniform(planner, count, DEPTH)) return true;
    return op->opcode == OP_LOOP;
}

// Such work is done better by tiles, or by a team for each element.
static bool reduces_global_memory(const Op *op, void *context) {
    const Planner *planner = context;
    Ops reads = op->opcode == OP_REDUCE ? nest_reads(planner->arena, op) : (Ops){0};
    LIST_EACH (read, reads)
        if (is_from_outside(planner, op_operand(read, 0))) return true;
    return false;
}

static bool admit_region(Planner *planner, const Region *region);

static bool admit_map(Planner *planner, const Op *map) {
    const Region *body = map->regions[0];
    LIST_EACH (item, body->yields)
        if (value_is_array(item) && (item->region != body || !array_is_made_of_scalars(item))) return false;
    LIST_PUSH(planner->arena, planner->stages->maps, map);
    return !op_needs_memory(map, map) && !region_any(body, reduces_global_memory, planner);
}

static bool admit_phase(Planner *planner, const Op *op) {
    LIST_EACH (result, op->results)
        if (!host_knows(planner, value_shape(result))) return false;
    if (op->opcode == OP_MAP) return admit_map(planner, op);
    if (op->opcode == OP_REDUCE) {
        if (host_knows(planner, op_space(op))) LIST_PUSH(planner->arena, planner->stages->reductions, op);
        planner->stages->totals += op->results.count;
        return !op_needs_memory(op, NULL);
    }
    if (op->opcode == OP_IF)
        return !is_steered_by_data(op, planner) && admit_region(planner, op->regions[0]) &&
               admit_region(planner, op->regions[1]);
    if (op->opcode != OP_FOR) return op->opcode == OP_UPDATE;
    return op_contains_trait(op, TRAIT_PARALLEL) && !is_steered_by_data(op, planner) &&
           value_equals(op->regions[0]->yields.items[0], true) && admit_region(planner, op->regions[0]);
}

static bool admit_region(Planner *planner, const Region *region) {
    EACH_OP (op, region)
        if (op_is_phase(op) && !admit_phase(planner, op)) return false;
    return true;
}

// ---- Slots ----

static int slot_of(const Planner *planner, const Value *array) {
    return SPARSE_AT(planner->stages->slot_of, array->id) - 1;
}

static void give_slot(Planner *planner, const Value *array, int slot) {
    planner->stages->slots.items[slot].holder = array;
    SPARSE_AT(planner->stages->slot_of, array->id) = slot + 1;
    LIST_PUSH(planner->arena, planner->stages->arrays, (Value *)array);
}

// Whether `op` is done with each element that the use reads before it writes anything in that place.
static bool reads_before_writing(const Planner *planner, const Op *op, Use use) {
    if (op->opcode != OP_MAP) return use.op == op; // a loop's first value, or the array of an `update`
    if (stages_take_one_turn(planner->stages, op)) return true;
    LIST_EACH (item, op->regions[0]->yields)
        if (value_is_array(item)) return false;
    return use.op && use.op->opcode == OP_INDEX && nest_is_identity(planner->integers, use.op, op);
}

// Whether a result of `op` may overwrite `array`.
static bool is_spent(const Planner *planner, const Value *array, const Op *op) {
    if (!region_encloses(array->region, op->parent)) return true;
    LIST_EACH (use, uses_of(planner->uses, array)) {
        const Op *user = use_within(use, array->region);
        if (!user) return false;
        bool is_earlier = planner->uses->order[user->id] < planner->uses->order[op->id];
        if (user == op ? !reads_before_writing(planner, op, use) : !is_earlier || op_encloses(user, op->parent))
            return false;
    }
    return true;
}

static bool is_free(const Planner *planner, int slot, const Value *result) {
    Slot taken = planner->stages->slots.items[slot];
    return taken.scalar == value_scalar(result) && taken.holder->op != result->op &&
           is_spent(planner, taken.holder, result->op);
}

// The array into whose slot `result` will be copied when its region ends; or NULL.
static const Value *successor(const Value *result) {
    const Op *owner = result->region->owner;
    int place = values_find(result->region->yields, result);
    return place < 0 ? NULL : owner->results.items[place - (owner->opcode == OP_FOR)];
}

// Takes the slot of `wish` if it can, which saves a copy.
static void find_slot(Planner *planner, const Value *result, const Value *wish) {
    Stages *stages = planner->stages;
    int slot = wish ? slot_of(planner, wish) : -1;
    if (slot < 0 || !is_free(planner, slot, result))
        for (slot = 0; slot < stages->slots.count && !is_free(planner, slot, result);) slot++;
    if (slot == stages->slots.count) LIST_PUSH(planner->arena, stages->slots, (Slot){value_scalar(result)});
    give_slot(planner, result, slot);
}

static bool goes_straight_to_the_result(const Planner *planner, const Value *array) {
    UseList uses = uses_of(planner->uses, array);
    return value_op(array, OP_MAP) && array->region->owner == planner->stages->map && uses.count == 1 &&
           uses.items[0].region == array->region && !uses.items[0].op;
}

static void plan_region(Planner *planner, const Region *region);

// Inside a loop or a branch, the slots of its results serve for other arrays too.
static void plan_inside(Planner *planner, const Op *op) {
    for (int i = 0; i < op->region_count; i++) {
        LIST_EACH (result, op->results) {
            if (!value_is_array(result)) continue;
            if (op->opcode == OP_FOR)
                give_slot(planner, op->regions[0]->parameters.items[1 + result->place], slot_of(planner, result));
        }
        plan_region(planner, op->regions[i]);
    }
    LIST_EACH (result, op->results)
        if (value_is_array(result)) planner->stages->slots.items[slot_of(planner, result)].holder = result;
}

static void plan_region(Planner *planner, const Region *region) {
    EACH_OP (op, region) {
        if (!op_is_phase(op)) continue;
        LIST_EACH (result, op->results) {
            if (!value_is_array(result) || goes_straight_to_the_result(planner, result)) continue;
            find_slot(planner, result,
                      op->opcode == OP_UPDATE ? op_operand(op, 0)
                      : op->opcode == OP_FOR  ? op_operand(op, 1 + result->place)
                                              : successor(result));
        }
        if (op->opcode == OP_FOR || op->opcode == OP_IF) plan_inside(planner, op);
    }
}

// ---- Sizes ----

// Where all sizes are constants, a team is as wide as the narrowest phase.
static int fewest_lanes(const Stages *stages) {
    int lanes = MOST_LANES;
    LIST_EACH (map, stages->maps) {
        int64_t count = sizes_constant_product(op_space(map), FAR_TOO_LONG);
        while (lanes > FEWEST_LANES && count <= lanes / 2) lanes /= 2;
    }
    return lanes;
}

bool stages_take_one_turn(const Stages *stages, const Op *phase) {
    return sizes_constant_product(op_space(phase), stages->fewest_lanes) >= 0;
}

bool stages_plan(const Function *function, Integers *integers, const Uses *uses, const Op *map, Stages *stages) {
    *stages = (Stages){map, .slot_of = {sparse_create(function->arena)}};
    Planner planner = {function->arena, integers, uses, stages};
    const Region *body = map->regions[0];
    // After a failed check a team goes on with zeros, on which a loop might never end.
    if (op_contains(map, OP_PRINT) || (op_contains(map, OP_CHECK) && region_any(body, is_steered_by_data, &planner)))
        return false;
    if (!admit_region(&planner, body) || stages->maps.count == 0) return false;
    stages->fewest_lanes = fewest_lanes(stages);
    plan_region(&planner, body);
    return stages->slots.count > 0;
}

int stages_longest_allowed(const Stages *stages, const Target *target) {
    enum { ALIGNMENT = 16 };
    int for_totals = stages->totals * (MOST_LANES / target->lanes * 8 + ALIGNMENT), element = 0;
    int bytes = target->shared_bytes - for_totals - ALIGNMENT * stages->slots.count;
    LIST_EACH (slot, stages->slots) element += scalar_bytes(slot.scalar);
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a plan has a slot
    return bytes > 0 ? bytes / element / (BANKS + 1) * BANKS : 0;
}

static Value *count_of(Rewriter *r, Values old_sizes) {
    Value *count = number(r->b, 1);
    LIST_EACH (size, old_sizes)
        count =
            clamped(r->b, times(r->b, count, clamped(r->b, rewrite_value(r, size), 0, FAR_TOO_LONG)), 0, FAR_TOO_LONG);
    return count;
}

Extents stages_extents(const Stages *stages, Rewriter *r) {
    Builder *b = r->b;
    Extents extents = {number(b, 0), number(b, FAR_TOO_LONG)};
    LIST_EACH (array, stages->arrays) extents.longest = most(b, extents.longest, count_of(r, value_shape(array)));
    LIST_EACH (op, stages->reductions) extents.longest = most(b, extents.longest, count_of(r, op_space(op)));
    LIST_EACH (map, stages->maps) {
        extents.longest = most(b, extents.longest, count_of(r, op_space(map)));
        extents.narrowest = least(b, extents.narrowest, count_of(r, op_space(map)));
    }
    return extents;
}
