// Makes index arithmetic cheap, once no analysis needs to read it any more. A GPU has no divider, and takes some 70
// instructions for 64 bits.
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

// `0 <= x && x < size` is one comparison without signs.
static bool compare_once(Rewriter *r, const Op *op) {
    for (int i = 0; i < 2; i++) {
        const Op *start = value_op(op_operand(op, i), OP_LESS_EQUAL), *end = value_op(op_operand(op, 1 - i), OP_LESS);
        if (!start || !end || !value_equals(op_operand(start, 0), 0) || op_operand(start, 1) != op_operand(end, 0))
            continue;
        if (value_scalar(op_operand(end, 0)) != I64) continue;
        Values sides = rewrite_values(r, end->operands);
        sides.items[1] = most(r->b, sides.items[1], number(r->b, 0));
        if (region_kernel(sides.items[1]->region)) return false;
        rewrite_bind(r, op_result(op),
                     below(r->b, build_convert(r->b, U64, sides.items[0]), build_convert(r->b, U64, sides.items[1])));
        return true;
    }
    return false;
}

static bool visit(Rewriter *r, const Op *op) {
    if (op->opcode == OP_AND) return compare_once(r, op);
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

Function *pass_cheapen(const Function *function, const PassOptions *options, const Target *target) {
    (void)options, (void)target;
    return rewrite_function(function, visit, NULL);
}
