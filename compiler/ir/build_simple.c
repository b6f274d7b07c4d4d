// The builder's calls for ops without regions.
#include "ir/builder.h"

static Value *build_one(Builder *b, Opcode opcode, Type type, Values operands) {
    return build_op(b, (OpParts){opcode, operands, &type, 1}).items[0];
}

Value *build_integer(Builder *b, Scalar scalar, Wide number) {
    return build_constant(b, constant_of_integer(scalar, number));
}

Value *build_float(Builder *b, Scalar scalar, double number) {
    return build_constant(b, constant_of_float(scalar, number));
}

Value *build_size(Builder *b, int64_t number) { return build_integer(b, I64, number); }

Value *build_bool(Builder *b, bool truth) { return build_integer(b, BOOL, truth); }

static Value *build_through_f32(Builder *b, Opcode opcode, Values operands) {
    Scalar narrow = value_scalar(operands.items[0]);
    Value *widened[3];
    for (int i = 0; i < operands.count; i++)
        widened[i] =
            value_scalar(operands.items[i]) == narrow ? build_convert(b, F32, operands.items[i]) : operands.items[i];
    Value *result = build_scalar(b, opcode, (Values){widened, operands.count});
    return value_scalar(result) == BOOL ? result : build_convert(b, narrow, result);
}

Value *build_scalar(Builder *b, Opcode opcode, Values operands) {
    if (operands.count == 0) return build_one(b, opcode, type_scalar(BOOL), operands);
    if (opcode == OP_SELECT) return build_one(b, opcode, operands.items[operands.count - 1]->type, operands);
    Scalar scalar = value_scalar(operands.items[0]);
    if (scalar_is_narrow_float(scalar)) return build_through_f32(b, opcode, operands);
    return build_one(b, opcode, type_scalar(op_infos[opcode].traits & TRAIT_COMPARES ? BOOL : scalar), operands);
}

Value *build_unary(Builder *b, Opcode opcode, Value *x) { return build_scalar(b, opcode, VALUES(x)); }

Value *build_binary(Builder *b, Opcode opcode, Value *x, Value *y) { return build_scalar(b, opcode, VALUES(x, y)); }

Value *build_select(Builder *b, Value *condition, Value *yes, Value *no) {
    return build_scalar(b, OP_SELECT, VALUES(condition, yes, no));
}

Value *build_convert(Builder *b, Scalar scalar, Value *x) {
    return value_scalar(x) == scalar ? x : build_one(b, OP_CONVERT, type_scalar(scalar), VALUES(x));
}

Value *build_bitcast(Builder *b, Scalar scalar, Value *x) {
    return value_scalar(x) == scalar ? x : build_one(b, OP_BITCAST, type_scalar(scalar), VALUES(x));
}

Value *build_lookup(Builder *b, Scalar scalar, const Table *table, Value *index) {
    return build_op(b, (OpParts){OP_LOOKUP, VALUES(index), (Type[]){type_scalar(scalar)}, 1, .detail = table}).items[0];
}

Value *build_argument(Builder *b, int slot, Type type) {
    return build_op(b, (OpParts){OP_ARGUMENT, NO_VALUES, &type, 1, (uint64_t)slot}).items[0];
}

Value *build_size_argument(Builder *b, int slot) {
    return build_op(b, (OpParts){OP_SIZE_ARGUMENT, NO_VALUES, (Type[]){type_scalar(I64)}, 1, (uint64_t)slot}).items[0];
}

Value *build_processors(Builder *b) { return build_one(b, OP_PROCESSORS, type_scalar(I64), NO_VALUES); }

void build_check(Builder *b, CheckKind kind, Value *condition, const char *message, Values values) {
    Values operands = values_join(b->function->arena, VALUES(condition), values);
    build_op(b, (OpParts){OP_CHECK, operands, .attribute = kind, .detail = message});
}

void build_print(Builder *b, const char *message, Values values) {
    build_op(b, (OpParts){OP_PRINT, values, .detail = message});
}

Value *build_checked_index(Builder *b, Value *index, Value *size) {
    Value *wide = build_convert(b, I64, index);
    Value *from_start = build_binary(b, OP_LESS_EQUAL, build_size(b, 0), wide);
    Value *inside = build_binary(b, OP_AND, from_start, build_binary(b, OP_LESS, wide, size));
    build_check(b, CHECK_BOUNDS, inside, "index {} is out of bounds for size {}", VALUES(index, size));
    return wide;
}

Value *build_index(Builder *b, Value *array, Values indices) {
    if (indices.count == 0 && !value_is_array(array)) return array;
    return build_one(b, OP_INDEX, type_scalar(value_scalar(array)),
                     values_join(b->function->arena, VALUES(array), indices));
}

Value *build_update(Builder *b, Value *array, Values indices, Value *scalar) {
    Values operands = values_join(b->function->arena, VALUES(array), indices);
    LIST_PUSH(b->function->arena, operands, scalar);
    return build_one(b, OP_UPDATE, array->type, operands);
}

Value *build_pack(Builder *b, Values items) {
    Values shape = values_join(b->function->arena, VALUES(build_size(b, items.count)), value_shape(items.items[0]));
    return build_one(b, OP_PACK, type_array(value_scalar(items.items[0]), shape), items);
}

Value *build_empty(Builder *b, Type type) { return build_one(b, OP_EMPTY, type, NO_VALUES); }
