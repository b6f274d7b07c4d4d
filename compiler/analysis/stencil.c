// The outline of a stencil loop: its fields, its stages, and how far they reach.
#include "analysis/stencil.h"

#include "analysis/work.h"
#include <stdlib.h>

enum { MOST_AXES = 3 };

static bool has_shape(Integers *integers, const Value *array, Values space) {
    return value_shape(array).count == space.count && integers_same_all(integers, value_shape(array), space);
}

static bool is_beside(const Op *read, const Op *map, int axis) {
    return op_operand(read, 1 + axis) != map->regions[0]->parameters.items[axis];
}

static const Op *first_stencil_map(Integers *integers, Arena *arena, const Op *loop) {
    EACH_OP (map, loop->regions[0]) {
        Ops reads = map->opcode == OP_MAP ? nest_reads(arena, map) : (Ops){0};
        LIST_EACH (read, reads) {
            const Value *array = op_operand(read, 0);
            if (!op_encloses(loop, array->region) || !has_shape(integers, array, op_space(map))) continue;
            for (int axis = 0; axis < op_space(map).count; axis++)
                if (is_beside(read, map, axis) &&
                    value_depends_on(arena, op_operand(read, 1 + axis), map->regions[0]->parameters.items[axis]))
                    return map;
        }
    }
    return NULL;
}

static const char *study_fields(Stencil *stencil, Integers *integers, Arena *arena) {
    const Region *body = stencil->loop->regions[0];
    if (!value_equals(body->yields.items[0], true)) return "it may end early";
    LIST_EACH (carried, values_from(body->parameters, 1)) {
        LIST_PUSH(arena, *(value_is_array(carried) ? &stencil->fields : &stencil->counters), carried);
        if (!value_is_array(carried)) continue;
        if (!has_shape(integers, carried, stencil->space)) return "its arrays differ in shape";
        if (body->yields.items[carried->place]->region != body) return "it carries an array from outside";
    }
    if (stencil->fields.count == 0) return "it carries no array";
    LIST_EACH (size, stencil->space)
        if (op_encloses(stencil->loop, size->region)) return "its sizes change";
    return NULL;
}

static const char *study_stages(Stencil *stencil, Integers *integers, Arena *arena) {
    EACH_OP (op, stencil->loop->regions[0]) {
        if (op_has(op, TRAIT_PURE) || op->opcode == OP_CHECK) continue;
        if (op->opcode == OP_INDEX && !op_encloses(stencil->loop, op_operand(op, 0)->region)) continue;
        if (op->opcode != OP_MAP) return arena_format(arena, "a step also holds `%s`", op_infos[op->opcode].name);
        LIST_EACH (result, op->results)
            if (op_space(op).count != stencil->space.count || !has_shape(integers, result, stencil->space))
                return "its arrays differ in shape";
        if (region_contains_trait(op->regions[0], TRAIT_REPEATS)) return "each cell runs a loop";
        if (region_makes_arrays(op->regions[0])) return "each cell makes an array";
        if (region_contains(op->regions[0], OP_PRINT)) return "it prints";
        LIST_PUSH(arena, stencil->stages, op);
    }
    return NULL;
}

// Finds the arrays that may be `sides`, and the axes along which anything of the fields' shape is read beside the cell.
static const char *study_reads(Stencil *stencil, Integers *integers, Arena *arena) {
    bool moves[MAX_RANK] = {0};
    LIST_EACH (stage, stencil->stages) {
        Ops reads = nest_reads(arena, stage);
        LIST_EACH (read, reads) {
            Value *array = op_operand(read, 0);
            if (!has_shape(integers, array, stencil->space)) continue;
            if (!op_encloses(stencil->loop, array->region) && values_find(stencil->sides, array) < 0)
                LIST_PUSH(arena, stencil->sides, array);
            for (int axis = 0; axis < stencil->space.count; axis++) moves[axis] |= is_beside(read, stage, axis);
        }
    }
    int last = stencil->space.count - 1, count = 1;
    for (int axis = 0; axis < last; axis++) count += moves[axis];
    for (int axis = 0; axis <= last; axis++)
        if (moves[axis]) stencil->axes[axis].studied = count < MOST_AXES ? FARTHEST_PLACE : FARTHEST_PLACE / 2;
    return count > MOST_AXES ? "it spans more than three axes" : NULL;
}

Range stencil_offsets(const Stencil *stencil, Arena *arena, const Op *stage, const Value *array, int axis) {
    Range range = {0, 0};
    Ops reads = nest_reads(arena, stage);
    LIST_EACH (read, reads) {
        if (!SPARSE_AT(stencil->outcomes, read->id) || op_operand(read, 0) != array) continue;
        for (int place = -FARTHEST_PLACE; place <= FARTHEST_PLACE; place++) {
            int offset = outcome_at(SPARSE_AT(stencil->outcomes, read->id), axis, place);
            if (offset == OUTCOME_UNREACHED) continue;
            range = (Range){offset < range.low ? offset : range.low, offset > range.high ? offset : range.high};
        }
    }
    return range;
}

static int farthest(int distance, int offset) {
    return offset != OUTCOME_UNREACHED && abs(offset) > distance ? abs(offset) : distance;
}

static void add_reach(Stencil *stencil, Arena *arena, const Op *stage, int axis) {
    int reach = 0, drift = 0;
    Ops reads = nest_reads(arena, stage);
    LIST_EACH (read, reads) {
        const Outcomes *offsets = SPARSE_AT(stencil->outcomes, read->id);
        for (int place = -FARTHEST_PLACE; offsets && place <= FARTHEST_PLACE; place++)
            reach = farthest(reach, outcome_at(offsets, axis, place));
        if (offsets) drift = farthest(drift, outcome_at(offsets, axis, INTERIOR));
    }
    stencil->axes[axis].reach += reach;
    stencil->axes[axis].drift += drift;
}

static void widen_margins(Stencil *stencil, const Outcomes *outcomes) {
    for (int axis = 0; axis < stencil->space.count; axis++) {
        for (int place = -FARTHEST_PLACE; place <= FARTHEST_PLACE; place++) {
            int outcome = outcome_at(outcomes, axis, place);
            bool differs = outcome != OUTCOME_UNREACHED && outcome != outcome_at(outcomes, axis, INTERIOR);
            if (differs && abs(place) > stencil->axes[axis].margin) stencil->axes[axis].margin = abs(place);
        }
    }
}

static bool summarise(const Op *op, void *context) {
    Stencil *stencil = context;
    bool is_data = op->opcode == OP_INDEX || op->opcode == OP_IF;
    LIST_EACH (operand, op->operands) is_data |= SPARSE_AT(stencil->is_data, operand->id);
    LIST_EACH (result, op->results) SPARSE_AT(stencil->is_data, result->id) = is_data;
    if (SPARSE_AT(stencil->outcomes, op->id))
        widen_margins(stencil, SPARSE_AT(stencil->outcomes, op->id));
    else
        stencil->reads_others |= op->opcode == OP_INDEX || op->opcode == OP_LOOKUP;
    return false;
}

Stencil *stencil_study(Integers *integers, const Function *function, const Op *loop) {
    Arena *arena = function->arena;
    const Op *map = loop->opcode == OP_FOR ? first_stencil_map(integers, arena, loop) : NULL;
    if (!map) return NULL;
    Stencil *stencil = ARENA_NEW(arena, Stencil);
    *stencil = (Stencil){
        .function = function,
        .integers = integers,
        .loop = loop,
        .space = op_space(map),
        .outcomes = {sparse_create(arena)},
        .is_data = {sparse_create(arena)},
    };
    if ((stencil->obstacle = study_stages(stencil, integers, arena)) ||
        (stencil->obstacle = study_fields(stencil, integers, arena)) ||
        (stencil->obstacle = study_reads(stencil, integers, arena)) || (stencil->obstacle = stencil_trace(stencil)))
        return stencil;
    region_any(loop->regions[0], summarise, stencil);
    LIST_EACH (stage, stencil->stages)
        for (int axis = 0; axis < stencil->space.count; axis++) add_reach(stencil, arena, stage, axis);
    LIST_EACH (counter, stencil->counters)
        if (SPARSE_AT(stencil->is_data, loop->regions[0]->yields.items[counter->place]->id))
            stencil->obstacle = "it carries a scalar that comes from an array";
    return stencil;
}

bool stencil_is_window(Arena *arena, const Op *reduce) {
    const Op *map = region_outermost(reduce->parent, TRAIT_PARALLEL), *loop = map ? map->parent->owner : NULL;
    if (reduce->opcode != OP_REDUCE || !loop || loop->opcode != OP_FOR || map->opcode != OP_MAP) return false;
    Values cell = map->regions[0]->parameters;
    Ops reads = nest_reads(arena, reduce);
    LIST_EACH (read, reads) {
        if (op_operand(read, 0)->region != map->parent || read->operands.count != 1 + cell.count) continue;
        LIST_EACH (index, cell)
            LIST_EACH (offset, reduce->regions[0]->parameters)
                if (value_depends_on(arena, op_operand(read, 1 + index->place), index) &&
                    value_depends_on(arena, op_operand(read, 1 + index->place), offset))
                    return true;
    }
    return false;
}
