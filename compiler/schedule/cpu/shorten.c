// Arithmetic on widened integers is done in the shortest type that its ranges fit, since a CPU's register then holds
// more lanes. It runs before the lanes are counted, and changes nothing for a GPU.
//
//     i32(%byte) + i32(%other) == 3   =>   u16(%byte) + u16(%other) == u16(3)
#include "analysis/integers.h"
#include "ir/rewrite.h"
#include "schedule/schedule.h"

static const Scalar short_types[] = {U8, I8, U16, I16};

static bool keeps_its_meaning(const Op *op) {
    Opcode opcode = op->opcode;
    return opcode == OP_ADD || opcode == OP_SUBTRACT || opcode == OP_MULTIPLY || opcode == OP_MIN || opcode == OP_MAX ||
           opcode == OP_AND || opcode == OP_OR || opcode == OP_XOR || op_has(op, TRAIT_COMPARES);
}

static bool fits(Rewriter *r, const Op *op, const Value *value, Scalar scalar) {
    return range_holds(range_of_type(scalar), integers_range(r->context, value, point_before(op)));
}

static bool comes_from(const Value *value, Scalar scalar) {
    const Op *convert = value_op(value, OP_CONVERT);
    if (!convert) return value_is_constant(value);
    Scalar source = value_scalar(op_operand(convert, 0));
    return !scalar_is_float(source) && scalar_bytes(source) <= scalar_bytes(scalar);
}

static bool can_shorten(Rewriter *r, const Op *op, Scalar scalar) {
    LIST_EACH (operand, op->operands) {
        if (scalar_bytes(value_scalar(operand)) <= scalar_bytes(scalar)) return false;
        if (!comes_from(rewrite_value(r, operand), scalar) || !fits(r, op, operand, scalar)) return false;
    }
    return op_has(op, TRAIT_COMPARES) || fits(r, op, op_result(op), scalar);
}

static bool visit(Rewriter *r, const Op *op) {
    if (!keeps_its_meaning(op) || !scalar_is_integer(value_scalar(op_operand(op, 0)))) return false;
    for (int i = 0; i < COUNT_OF(short_types); i++) {
        if (!can_shorten(r, op, short_types[i])) continue;
        Value *x = build_convert(r->b, short_types[i], rewrite_value(r, op_operand(op, 0)));
        Value *y = build_convert(r->b, short_types[i], rewrite_value(r, op_operand(op, 1)));
        rewrite_bind(r, op_result(op),
                     build_convert(r->b, value_scalar(op_result(op)), build_binary(r->b, op->opcode, x, y)));
        return true;
    }
    return false;
}

Function *pass_shorten(const Function *function, const PassOptions *options, const Target *target) {
    (void)options;
    return rewrite_function(function, target_is_cpu(target) ? visit : NULL, integers_create(function));
}
