#include "schedule/kit/boxes.h"

#include "schedule/kit/arithmetic.h"

static bool find_start(Integers *integers, Arena *arena, const Op *op, const Value *place, Interval *along) {
    const Region *region = op->opcode == OP_SCATTER ? op->regions[0] : NULL;
    *along = (Interval){integers_polynomial(integers, place)};
    LIST_EACH (index, region ? region->parameters : NO_VALUES) {
        if (along->index || !polynomial_mentions(along->start, index->id)) continue;
        *along = (Interval){polynomial_subtract(arena, along->start, polynomial_unknown(arena, index->id)), index};
    }
    for (int i = 0; i < along->start.count; i++)
        for (int j = 0; j < along->start.terms[i].degree; j++)
            if (region && op_encloses(op, integers_unknown(integers, along->start.terms[i].unknowns[j])->region))
                return false;
    return !along->start.too_large;
}

bool box_find(Integers *integers, Arena *arena, const Op *op, Interval *box) {
    bool scatters = op->opcode == OP_SCATTER;
    if (!scatters && op->opcode != OP_UPDATE) return false;
    if (scatters && (op->region_count > 1 || op->results.count > 1)) return false;
    Values places = values_from(scatters ? op->regions[0]->yields : op->operands, 1), indices = {0};
    for (int axis = 0; axis < value_shape(op_result(op)).count; axis++) {
        if (!find_start(integers, arena, op, places.items[axis], &box[axis])) return false;
        if (box[axis].index && values_find(indices, box[axis].index) >= 0) return false;
        if (box[axis].index) LIST_PUSH(arena, indices, (Value *)box[axis].index);
    }
    return !scatters || (indices.count == op_space(op).count && value_equals(op->regions[0]->yields.items[0], true));
}

static Value *build_polynomial(Rewriter *r, const Integers *integers, Polynomial polynomial) {
    Value *sum = number(r->b, 0);
    for (int i = 0; i < polynomial.count; i++) {
        Value *product = number(r->b, polynomial.terms[i].coefficient);
        for (int j = 0; j < polynomial.terms[i].degree; j++) {
            Value *factor = rewrite_value(r, integers_unknown(integers, polynomial.terms[i].unknowns[j]));
            product = times(r->b, product, build_convert(r->b, I64, factor));
        }
        sum = plus(r->b, sum, product);
    }
    return sum;
}

Values box_as_map(Rewriter *r, const Integers *integers, const Op *op, const Interval *box, BoxValue *value_at) {
    Builder *b = r->b;
    bool scatters = op->opcode == OP_SCATTER;
    Value *old = rewrite_value(r, scatters ? op_destinations(op).items[0] : op_operand(op, 0));
    Values space = scatters ? rewrite_values(r, op_space(op)) : NO_VALUES;
    Values own = values_join(r->from->arena, space, NO_VALUES), cell = build_open_map(b, value_shape(old));
    Value *is_inside = build_bool(b, true);
    for (int axis = 0; axis < cell.count; axis++) {
        Value *start = build_polynomial(r, integers, box[axis].start), *at = cell.items[axis];
        const Value *index = box[axis].index;
        if (index) own.items[index->place] = minus(b, at, start);
        is_inside =
            both(b, is_inside,
                 index ? both(b, at_most(b, start, at), below(b, own.items[index->place], space.items[index->place]))
                       : equals(b, at, start));
    }
    build_open_if(b, is_inside);
    build_next(b, scatters ? values_from(rewrite_inline(r, op->regions[0], own), 1 + cell.count)
                           : VALUES(value_at(r, op_operand(op, 1 + cell.count), cell)));
    return build_close(b, build_close(b, VALUES(build_index(b, old, cell))));
}
