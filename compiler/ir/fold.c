// Identities that hold by an op's operands alone. Whatever needs a range or a fact is in the `simplify` pass.
#include "ir/internal.h"

static Value *fold_constants(Builder *b, const OpParts *parts) {
    unsigned traits = op_infos[parts->opcode].traits;
    // The C library's bits differ from the device's, which matters only once a value may have copies.
    if (!(traits & TRAIT_HARMLESS) || (traits & TRAIT_MATH && b->function->stage != STAGE_SOURCE)) return NULL;
    Constant operands[3];
    for (int i = 0; i < parts->operands.count; i++) {
        if (!value_is_constant(parts->operands.items[i])) return NULL;
        operands[i] = value_constant(parts->operands.items[i]);
    }
    return build_constant(b, constant_evaluate(parts->opcode, parts->types[0].scalar, operands));
}

static bool is_all_ones(const Value *value) {
    return value_is_constant(value) && value_constant(value).bits == constant_of_integer(value_scalar(value), -1).bits;
}

static Value *fold_same_operands(Builder *b, Opcode opcode, Value *x) {
    if (opcode == OP_AND || opcode == OP_OR || opcode == OP_MIN || opcode == OP_MAX) return x;
    if (opcode == OP_SUBTRACT || opcode == OP_XOR) return build_integer(b, value_scalar(x), 0);
    if (opcode == OP_EQUAL || opcode == OP_LESS_EQUAL) return build_bool(b, true);
    if (opcode == OP_NOT_EQUAL || opcode == OP_LESS) return build_bool(b, false);
    return NULL;
}

static Value *fold_integers(Builder *b, Opcode opcode, Value *x, Value *y) {
    if (x == y) return fold_same_operands(b, opcode, x);
    if (!value_is_constant(y)) return NULL;
    bool zero = value_equals(y, 0), one = value_equals(y, 1);
    if (opcode == OP_SUBTRACT) return build_binary(b, OP_ADD, x, build_unary(b, OP_NEGATE, y));
    if (opcode == OP_XOR || opcode == OP_SHIFT_LEFT || opcode == OP_SHIFT_RIGHT) return zero ? x : NULL;
    if (opcode == OP_AND) return zero ? y : is_all_ones(y) ? x : NULL;
    if (opcode == OP_OR) return zero ? x : is_all_ones(y) ? y : NULL;
    if (opcode == OP_DIVIDE) return one ? x : NULL;
    if (opcode == OP_REMAINDER) return one ? build_integer(b, value_scalar(x), 0) : NULL;
    if (opcode == OP_ADD && zero) return x;
    if (opcode == OP_MULTIPLY && (zero || one)) return zero ? y : x;
    Op *inner = value_op(x, opcode);
    bool associates = opcode == OP_ADD || opcode == OP_MULTIPLY || opcode == OP_MIN || opcode == OP_MAX;
    if (!associates || !inner || !value_is_constant(op_operand(inner, 1))) return NULL;
    return build_binary(b, opcode, op_operand(inner, 0), build_binary(b, opcode, op_operand(inner, 1), y));
}

static Value *fold_floats(Opcode opcode, Value *x, Value *y) {
    bool by_one = value_is_constant(y) && constant_float(value_constant(y)) == 1;
    return by_one && (opcode == OP_MULTIPLY || opcode == OP_DIVIDE) ? x : NULL;
}

static Value *fold_not(Builder *b, const Value *value) {
    const Op *op = value->op;
    if (!op) return NULL;
    if (op->opcode == OP_NOT) return op_operand(op, 0);
    if (!op_has(op, TRAIT_COMPARES)) return NULL;
    Value *x = op_operand(op, 0), *y = op_operand(op, 1);
    if (op_has(op, TRAIT_COMMUTES)) return build_binary(b, op->opcode == OP_EQUAL ? OP_NOT_EQUAL : OP_EQUAL, x, y);
    if (scalar_is_float(value_scalar(x))) return NULL;
    return build_binary(b, op->opcode == OP_LESS ? OP_LESS_EQUAL : OP_LESS, y, x);
}

static Value *fold_select(Builder *b, Value *condition, Value *yes, Value *no) {
    if (value_is_constant(condition)) return value_equals(condition, true) ? yes : no;
    if (yes == no) return yes;
    if (value_scalar(yes) != BOOL) return NULL;
    if (value_equals(no, false)) return build_binary(b, OP_AND, condition, yes);
    if (value_equals(yes, true)) return build_binary(b, OP_OR, condition, no);
    if (value_equals(yes, false)) return build_binary(b, OP_AND, build_unary(b, OP_NOT, condition), no);
    if (value_equals(no, true)) return build_binary(b, OP_OR, build_unary(b, OP_NOT, condition), yes);
    return NULL;
}

static bool keeps_every_value(Scalar from, Scalar to) {
    if (scalar_is_float(from) != scalar_is_float(to)) return false;
    if (scalar_is_float(from)) return scalar_bytes(from) < scalar_bytes(to);
    return scalar_lowest(to) <= scalar_lowest(from) && scalar_highest(from) <= scalar_highest(to);
}

static bool is_chosen_among_constants(const Value *value, int depth) {
    const Op *select = value_op(value, OP_SELECT);
    if (!select || depth == 0) return value_is_constant(value);
    return is_chosen_among_constants(op_operand(select, 1), depth - 1) &&
           is_chosen_among_constants(op_operand(select, 2), depth - 1);
}

static Value *fold_convert(Builder *b, Scalar to, const Value *value) {
    if (is_chosen_among_constants(value, 5)) { // as untyped constants are, which would bring f64 into f32 code
        Value *yes = build_convert(b, to, op_operand(value->op, 1)),
              *no = build_convert(b, to, op_operand(value->op, 2));
        return build_select(b, op_operand(value->op, 0), yes, no);
    }
    const Op *inner = value_op(value, OP_CONVERT);
    if (!inner) return NULL;
    Scalar from = value_scalar(op_operand(inner, 0)), through = value_scalar(value);
    bool keeps_the_low_bits = scalar_is_integer(from) && scalar_is_integer(through) && scalar_is_integer(to) &&
                              scalar_bytes(through) >= scalar_bytes(to);
    return keeps_the_low_bits || keeps_every_value(from, through) ? build_convert(b, to, op_operand(inner, 0)) : NULL;
}

// An index out of bounds may stand behind a check that always fails, so it is left alone.
static Value *fold_index(Builder *b, Values operands) {
    const Op *pack = value_op(operands.items[0], OP_PACK), *update = value_op(operands.items[0], OP_UPDATE);
    Values indices = values_from(operands, 1);
    int64_t item;
    if (pack && value_as_integer(indices.items[0], &item) && item >= 0 && item < pack->operands.count)
        return build_index(b, op_operand(pack, (int)item), values_from(indices, 1));
    if (update && values_equal(indices, values_slice(update->operands, 1, indices.count)))
        return op_operand(update, 1 + indices.count);
    return NULL;
}

static Value *fold_lookup(Builder *b, const OpParts *parts) {
    const Table *table = parts->detail;
    int64_t index;
    if (!value_as_integer(parts->operands.items[0], &index) || index < 0 || index >= table->count) return NULL;
    return build_constant(b, (Constant){parts->types[0].scalar, table->bits[index]});
}

Value *fold_op(Builder *b, const OpParts *parts) {
    Opcode opcode = parts->opcode;
    Value **operands = parts->operands.items;
    if (opcode == OP_INDEX) return fold_index(b, parts->operands);
    if (opcode == OP_LOOKUP) return fold_lookup(b, parts);
    if (!(op_infos[opcode].traits & TRAIT_HARMLESS)) return NULL;

    Value *constant = fold_constants(b, parts);
    if (constant) return constant;
    if (opcode == OP_SELECT) return fold_select(b, operands[0], operands[1], operands[2]);
    if (opcode == OP_NOT) return fold_not(b, operands[0]);
    if (opcode == OP_CONVERT) return fold_convert(b, parts->types[0].scalar, operands[0]);
    if (opcode == OP_BITCAST && value_op(operands[0], OP_BITCAST))
        return build_bitcast(b, parts->types[0].scalar, op_operand(operands[0]->op, 0));
    if (parts->operands.count != 2) return NULL;
    if (scalar_is_float(value_scalar(operands[0]))) return fold_floats(opcode, operands[0], operands[1]);
    return fold_integers(b, opcode, operands[0], operands[1]);
}
