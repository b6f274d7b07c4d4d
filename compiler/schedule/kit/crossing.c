#include "schedule/kit/crossing.h"

#include "analysis/work.h"

static bool depends_only_on_indices(const Value *value, const Region *body, int depth) {
    if (value->region != body || !value->op) return true;
    if (!op_has(value->op, TRAIT_PURE) || depth == 0) return false;
    LIST_EACH (operand, value->op->operands)
        if (!depends_only_on_indices(operand, body, depth - 1)) return false;
    return true;
}

static bool can_be_staged(const Host *host, const Op *read, int axis) {
    const Region *body = read->parent;
    Values indices = body->parameters;
    LIST_EACH (operand, read->operands)
        if (!depends_only_on_indices(operand, body, 8)) return false;
    return nest_stride(host->old_integers, host->arena, read, indices.items[axis]) == STRIDE_CONTIGUOUS &&
           nest_stride(host->old_integers, host->arena, read, indices.items[indices.count - 1]) == STRIDE_FAR;
}

bool crossing_study(const Host *host, const Op *map, Crossing *crossing) {
    const Region *body = map->regions[0];
    if (region_makes_arrays(body) || region_contains(body, OP_CHECK) || elements_that_fit(body) < 4) return false;
    *crossing = (Crossing){map, .last = op_space(map).count - 1};
    LIST_EACH (item, body->yields)
        if (value_is_array(item)) return false;
    for (int axis = crossing->last - 1; axis >= 0 && crossing->bytes == 0; axis--) {
        crossing->axis = axis;
        EACH_OP (op, body) {
            if (op->opcode != OP_INDEX || !can_be_staged(host, op, axis)) continue;
            LIST_PUSH(host->arena, crossing->reads, op_result(op));
            crossing->bytes += scalar_bytes(value_scalar(op_result(op)));
        }
    }
    return crossing->bytes;
}

Values crossing_indices(Kernel *k, const Crossing *crossing, Values corner, Value *along_axis, Value *along_last) {
    Values indices = values_join(k->arena, corner, NO_VALUES);
    indices.items[crossing->axis] = plus(k->b, indices.items[crossing->axis], along_axis);
    indices.items[crossing->last] = plus(k->b, indices.items[crossing->last], along_last);
    return indices;
}

static Value *evaluate_alone(Kernel *k, const Value *value, const Region *body) {
    if (value->region == body && value->op) {
        LIST_EACH (operand, value->op->operands)
            if (!value_is_array(operand)) evaluate_alone(k, operand, body);
        rewrite_op(&k->r, value->op);
    }
    return rewrite_value(&k->r, value);
}

Values crossing_read(Kernel *k, const Crossing *crossing, Values indices) {
    const Region *body = crossing->map->regions[0];
    Values values = {0};
    rewrite_bind_all(&k->r, body->parameters, indices);
    LIST_EACH (read, crossing->reads) LIST_PUSH(k->arena, values, evaluate_alone(k, read, body));
    return values;
}
