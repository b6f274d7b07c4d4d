// Brings ops into the forms that can be cut along a size `n`. A reduction gets a `map` of its own, whose results
// the pieces combine, and an assignment to an element or a slice becomes a `map`:
//
//     map j { s = reduce n {..};  t = reduce n {.. s ..};  f(t) }
//         =>   S = map j { reduce n {..} };  T = map j { reduce n {.. S[j] ..} };  map j { f(T[j]) }
//
//     update a, k, x   =>   map i { if i == k { x } else { a[i] } }
#include "schedule/kit/boxes.h"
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

typedef struct {
    Marks growth;
    Integers *integers;
} Preparation;

static Value *as_it_is(Rewriter *r, const Value *value, Values cell) {
    (void)cell;
    return rewrite_value(r, value);
}

static bool visit(Rewriter *r, const Op *op) {
    const Preparation *p = r->context;
    Rewriter plain = *r;
    plain.visit = NULL;
    Interval box[MAX_RANK];
    Ops reductions = map_growing_reductions(r->from->arena, p->growth, op);
    if (reductions.count)
        rewrite_bind_all(r, op->results, fission_store(&plain, op, reductions, ROWS_UNDECIDED));
    else if (any_array_grows(p->growth, op->results) && box_find(p->integers, r->from->arena, op, box))
        rewrite_bind_all(r, op->results, box_as_map(&plain, p->integers, op, box, as_it_is));
    else if (op->region_count > 0 && !op_is_opened(p->growth, op))
        rewrite_copy(&plain, op);
    else
        return false;
    return true;
}

Function *course_prepare(const Function *function, int slot) {
    return rewrite_function(function, visit, &(Preparation){growth_find(function, slot), integers_create(function)});
}
