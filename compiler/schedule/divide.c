// Makes divisions of indices cheap. A GPU has no divider, and takes some 70 instructions for 64 bits.
//
// Operands that are not negative divide as unsigned ones. Where the divisor is the same for a whole launch, the host
// computes its reciprocal `m = (2^64 - 1) / d`. For `x < 2^63`, the high half of `x * m` is then `x / d` or one less.
#include "ir/rewrite.h"
#include "schedule/arithmetic.h"
#include "schedule/schedule.h"

static Value *divide_by_reciprocal(Builder *b, Opcode opcode, Value *x, Value *divisor) {
    divisor = most(b, divisor, like(b, divisor, 1));
    Value *estimate = build_binary(b, OP_MULTIPLY_HIGH, x, build_binary(b, OP_DIVIDE, like(b, divisor, -1), divisor));
    Value *left = minus(b, x, times(b, estimate, divisor)), *is_short = at_most(b, divisor, left);
    if (opcode == OP_DIVIDE) return plus(b, estimate, build_convert(b, U64, is_short));
    return build_select(b, is_short, minus(b, left, divisor), left);
}

static bool visit(Rewriter *r, const Op *op) {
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

Function *pass_divide(const Function *function, const PassOptions *options, const Target *target) {
    (void)options, (void)target;
    return rewrite_function(function, visit, NULL);
}
