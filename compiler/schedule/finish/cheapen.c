// Makes index arithmetic cheap, once no analysis needs to read it any more. A GPU has no divider, and takes some 70
// instructions for 64 bits.
//
// Operands that are not negative divide as unsigned ones. Where the divisor is the same for a whole launch, the host
// computes its reciprocal `m = (2^64 - 1) / d`. For `x < 2^63`, the high half of `x * m` is then `x / d` or one less.
#include "ir/rewrite.h"
#include "schedule/kit/arithmetic.h"
#include "schedule/schedule.h"

static Value *divide_by_reciprocal(Builder *b, Opcode opcode, Value *x, Value *divisor) {
    divisor = most(b, divisor, like(b, divisor, 1));
    Value *estimate = build_binary(b, OP_MULTIPLY_HIGH, x, build_binary(b, OP_DIVIDE, like(b, divisor, -1), divisor));
    Value *left = minus(b, x, times(b, estimate, divisor)), *is_short = at_most(b, divisor, left);
    if (opcode == OP_DIVIDE) return plus(b, estimate, build_convert(b, U64, is_short));
    return build_select(b, is_short, minus(b, left, divisor), left);
}

// The narrow value that a wider one was made from, or NULL.
static Value *narrow_source(Builder *b, Value *value, Scalar scalar) {
    int64_t constant;
    if (value_as_integer(value, &constant) && constant >= 0 && constant <= scalar_highest(scalar))
        return build_convert(b, scalar, value);
    const Op *convert = value_op(value, OP_CONVERT);
    return convert && value_scalar(op_operand(convert, 0)) == scalar ? op_operand(convert, 0) : NULL;
}

// `0 <= x && x < size` is one comparison without signs, and of 32 bits if `x` has no more.
static bool compare_once(Rewriter *r, const Op *op) {
    Builder *b = r->b;
    for (int i = 0; i < 2; i++) {
        const Op *start = value_op(op_operand(op, i), OP_LESS_EQUAL), *end = value_op(op_operand(op, 1 - i), OP_LESS);
        if (!start || !end || !value_equals(op_operand(start, 0), 0) || op_operand(start, 1) != op_operand(end, 0))
            continue;
        Value *x = rewrite_value(r, op_operand(end, 0)), *size = rewrite_value(r, op_operand(end, 1));
        if (value_scalar(x) != I64 || region_kernel(size->region)) return false;
        Value *narrow = narrow_source(b, x, I32);
        Scalar scalar = narrow ? U32 : U64;
        size = clamped(b, size, 0, narrow ? INT64_C(1) << 31 : INT64_MAX);
        rewrite_bind(r, op_result(op), below(b, build_convert(b, scalar, x), build_convert(b, scalar, size)));
        return true;
    }
    return false;
}

// Either half of the product of two 32-bit values, as hashes and random numbers take them.
static bool multiply_narrow(Rewriter *r, const Op *op) {
    Value *value = rewrite_value(r, op_operand(op, 0));
    const Op *shift = value_op(value, OP_SHIFT_RIGHT);
    bool is_high = shift && value_equals(op_operand(shift, 1), 32);
    const Op *product = value_op(is_high ? op_operand(shift, 0) : value, OP_MULTIPLY);
    if (!product || value_scalar(op_result(op)) != U32 || value_scalar(value) != U64) return false;
    Value *x = narrow_source(r->b, op_operand(product, 0), U32), *y = narrow_source(r->b, op_operand(product, 1), U32);
    if (x && y) rewrite_bind(r, op_result(op), build_binary(r->b, is_high ? OP_MULTIPLY_HIGH : OP_MULTIPLY, x, y));
    return x && y;
}

static bool visit(Rewriter *r, const Op *op) {
    if (op->opcode == OP_AND) return compare_once(r, op);
    if (op->opcode == OP_CONVERT) return multiply_narrow(r, op);
    if ((op->opcode != OP_DIVIDE && op->opcode != OP_REMAINDER) || op->attribute != DIVISION_OF_NATURALS) return false;
    Builder *b = r->b;
    Value *x = build_convert(b, U64, rewrite_value(r, op_operand(op, 0))),
          *divisor = build_convert(b, U64, rewrite_value(r, op_operand(op, 1)));
    bool is_uniform = region_kernel(op->parent) && !value_is_constant(divisor) && !region_kernel(divisor->region);
    Value *result =
        is_uniform ? divide_by_reciprocal(b, op->opcode, x, divisor) : build_binary(b, op->opcode, x, divisor);
    rewrite_bind(r, op_result(op), build_convert(b, value_scalar(op_result(op)), result));
    return true;
}

Function *pass_cheapen(const Function *function, const PassOptions *options) {
    (void)options;
    return rewrite_function(function, visit, NULL);
}
