// Brings ops into the forms that can be cut along a size `n`. A reduction gets a `map` of its own, whose results
// the pieces combine, and an update becomes a `map`:
//
//     map j { s = reduce n {..};  t = reduce n {.. s ..};  f(t) }
//         =>   S = map j { reduce n {..} };  T = map j { reduce n {.. S[j] ..} };  map j { f(T[j]) }
//
//     update a, k, x   =>   map i { select i == k, x, a[i] }
#include "schedule/kit/arithmetic.h"
#include "schedule/nests/fission.h"
#include "split/course.h"

static bool any_array_grows(Marks growth, Values values) {
    LIST_EACH (value, values)
        if (value_is_array(value) && value_grows(growth, value)) return true;
    return false;
}

static bool touches_growing_arrays(const Op *op, void *context) {
    Marks growth = *(Marks *)context;
    return any_array_grows(growth, op->operands) || any_array_grows(growth, op->results);
}

bool op_is_opened(Marks growth, const Op *op) {
    if (op->opcode == OP_IF) return work_grows(growth, op) || op_any(op, touches_growing_arrays, &growth);
    if (op->opcode == OP_FOR && value_grows(growth, op_operand(op, 0))) return false;
    return (op->opcode == OP_FOR || op->opcode == OP_LOOP) && work_grows(growth, op);
}

Ops map_growing_reductions(Arena *arena, Marks growth, const Op *map) {
    Ops found = {0};
    if (map->opcode != OP_MAP || growing_axis(growth, op_space(map)) >= 0) return found;
    EACH_OP (op, map->regions[0])
        if (op->opcode == OP_REDUCE && growing_axis(growth, op_space(op)) >= 0) LIST_PUSH(arena, found, op);
    return found;
}

static Values update_as_map(Rewriter *r, const Op *update) {
    Builder *b = r->b;
    Values operands = rewrite_values(r, update->operands);
    Values indices = build_open_map(b, value_shape(operands.items[0]));
    Value *is_there = build_bool(b, true);
    for (int axis = 0; axis < indices.count; axis++)
        is_there = both(b, is_there, equals(b, indices.items[axis], operands.items[1 + axis]));
    Value *old = build_index(b, operands.items[0], indices);
    return build_close(b, VALUES(build_select(b, is_there, operands.items[operands.count - 1], old)));
}

static bool visit(Rewriter *r, const Op *op) {
    Marks growth = *(Marks *)r->context;
    Ops reductions = map_growing_reductions(r->from->arena, growth, op);
    bool is_update = op->opcode == OP_UPDATE && value_grows(growth, op_result(op));
    if (reductions.count || is_update) {
        Rewriter plain = *r;
        plain.visit = NULL;
        rewrite_bind_all(r, op->results,
                         is_update ? update_as_map(&plain, op) : fission_store(&plain, op, reductions, ROWS_UNDECIDED));
        return true;
    }
    if (op->region_count == 0 || op_is_opened(growth, op)) return false;
    Rewriter plain = *r;
    plain.visit = NULL;
    rewrite_copy(&plain, op);
    return true;
}

Function *course_prepare(const Function *function, int slot) {
    Marks growth = growth_find(function, slot);
    return rewrite_function(function, visit, &growth);
}
