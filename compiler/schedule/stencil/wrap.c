// A wrapped neighbour costs an addition and a choice. The host divides, once for the launch.
//
//     map %n { |%i|  remainder %i - 1, %n }   =>   %d = remainder -1, %n;  %i + %d < %n ? %i + %d : %i + %d - %n
#include "schedule/stencil/stencil.h"

// Whether `x` is `index + *distance`, give or take a few times `size`, without wrapping as an i64.
static bool is_beside(Kernel *k, const Value *x, const Value *index, const Value *size, int64_t *distance) {
    Integers *integers = k->host->old_integers;
    Polynomial rest =
        polynomial_subtract(k->arena, integers_polynomial(integers, x), integers_polynomial(integers, index));
    if (integers_range(integers, size, point_before(index->region->owner)).high > INT64_MAX / 4) return false;
    for (int turns = 0; turns <= 2; turns++) {
        if (polynomial_as_constant(rest, distance)) return *distance >= INT32_MIN && *distance <= INT32_MAX;
        rest = polynomial_subtract(k->arena, rest, integers_polynomial(integers, size));
    }
    return false;
}

bool thread_wrap_index(Kernel *k, const Op *op) {
    Builder *b = k->b;
    if (op->opcode != OP_REMAINDER || value_scalar(op_result(op)) != I64) return false;
    const Value *divisor = op_operand(op, 1);
    for (const Region *region = op->parent; region->owner; region = region_parent(region)) {
        const Op *owner = region->owner;
        Values space = op_has(owner, TRAIT_PARALLEL) && region == owner->regions[0] ? op_space(owner) : NO_VALUES;
        for (int axis = 0; axis < space.count; axis++) {
            const Value *index = region->parameters.items[axis];
            int64_t distance;
            if (!SPARSE_AT(k->r.images, index->id) ||
                !integers_same(k->host->old_integers, space.items[axis], divisor) ||
                !is_beside(k, op_operand(op, 0), index, divisor, &distance))
                continue;
            Value *size = rewrite_value(&k->r, divisor);
            Value *beside = shifted(b, rewrite_value(&k->r, index), distance);
            if (integers_prove_within(k->host->new_integers, beside, size, point_at_cursor(b))) {
                rewrite_bind(&k->r, op_result(op), beside);
                return true;
            }
            Value *sum = plus(b, rewrite_value(&k->r, index), build_binary(b, OP_REMAINDER, number(b, distance), size));
            rewrite_bind(&k->r, op_result(op), build_select(b, below(b, sum, size), sum, minus(b, sum, size)));
            return true;
        }
    }
    return false;
}
