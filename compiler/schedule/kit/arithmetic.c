#include "schedule/kit/arithmetic.h"

static Value *divide_naturals(Builder *b, Opcode opcode, Value *x, Value *divisor) {
    return build_op(b, (OpParts){opcode, VALUES(x, divisor), &x->type, 1, DIVISION_OF_NATURALS}).items[0];
}

Value *over(Builder *b, Value *x, Value *divisor) { return divide_naturals(b, OP_DIVIDE, x, divisor); }

Value *modulo(Builder *b, Value *x, Value *divisor) { return divide_naturals(b, OP_REMAINDER, x, divisor); }

// Adding first could overflow.
Value *over_rounded_up(Builder *b, Value *x, Value *divisor) {
    return plus(b, over(b, x, divisor), build_convert(b, I64, is_not(b, modulo(b, x, divisor), 0)));
}

Value *power_of_two_from(Builder *b, Value *x) {
    Value *zeros = build_unary(b, OP_CLZ, shifted(b, clamped(b, x, 1, INT64_C(1) << 62), -1));
    return bits_up(b, number(b, 1), minus(b, number(b, 64), zeros));
}

Value *clamped(Builder *b, Value *x, int64_t low, int64_t high) {
    return least(b, most(b, x, number(b, low)), number(b, high));
}

Value *product_of(Builder *b, Values sizes) {
    Value *product = number(b, 1);
    LIST_EACH (size, sizes) product = times(b, product, size);
    return product;
}

Values indices_at(Builder *b, Values space, Value *position) {
    Values indices = values_join(b->function->arena, space, NO_VALUES);
    for (int axis = space.count - 1; axis > 0; axis--) {
        indices.items[axis] = modulo(b, position, space.items[axis]);
        position = over(b, position, space.items[axis]);
    }
    if (space.count) indices.items[0] = position;
    return indices;
}

Values select_all(Builder *b, Value *condition, Values yes, Values no) {
    Values chosen = {0};
    for (int i = 0; i < yes.count; i++)
        LIST_PUSH(b->function->arena, chosen, build_select(b, condition, yes.items[i], no.items[i]));
    return chosen;
}

Values zeros_like(Builder *b, Values values) {
    Values zeros = {0};
    LIST_EACH (value, values) LIST_PUSH(b->function->arena, zeros, like(b, value, 0));
    return zeros;
}

void when(Builder *b, Value *condition) { build_open_if(b, condition); }

void otherwise(Builder *b) { build_next(b, NO_VALUES); }

void end_when(Builder *b) { build_close(b, NO_VALUES); }

Value *open_for(Builder *b, Value *count, Values *carried) {
    Values parameters = build_open_for(b, count, carried ? *carried : NO_VALUES, NULL);
    b->region->owner->attribute = LOOP_AS_WRITTEN;
    if (carried) *carried = values_from(parameters, 1);
    return parameters.items[0];
}

void allow_unrolling(Builder *b) { b->region->owner->attribute = 0; }

Values close_for(Builder *b, Values next) {
    return build_close(b, values_join(b->function->arena, VALUES(build_bool(b, true)), next));
}

Values open_rows(Builder *b, Values space, Value **first, Value **end, Values *carried) {
    if (space.count == 1) return NO_VALUES;
    Value *width = space.items[space.count - 1], *first_row = over(b, *first, width);
    Value *row = plus(b, first_row, open_for(b, minus(b, over_rounded_up(b, *end, width), first_row), carried));
    *first = most(b, minus(b, *first, times(b, row, width)), number(b, 0));
    *end = least(b, minus(b, *end, times(b, row, width)), width);
    return indices_at(b, values_slice(space, 0, space.count - 1), row);
}

Values close_rows(Builder *b, Values space, Values next) { return space.count == 1 ? next : close_for(b, next); }
