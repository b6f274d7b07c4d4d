// A remainder that only wraps an index round an edge needs no division.
//
//     remainder %x, %n   =>   select (less %x, 0), (add %x, %n), %x            where -n <= x < n
//
// The analysis knows the range of a remainder and not that of the selects, so this runs once all checks are settled.
// It runs before scheduling, which blurs the bounds of indices.
#include "analysis/integers.h"
#include "ir/rewrite.h"
#include "passes/passes.h"

typedef struct {
    Integers *integers; // of the new function
} Wrapper;

static bool visit(Rewriter *r, const Op *op) {
    if (op->opcode != OP_REMAINDER || value_scalar(op_result(op)) != I64) return false;
    if (value_is_constant(op_operand(op, 1)) && __builtin_popcountll(value_constant(op_operand(op, 1)).bits) == 1)
        return false; // a mask is cheaper
    Builder *b = r->b;
    Wrapper *wrapper = r->context;
    if (!wrapper->integers) wrapper->integers = integers_create(b->function);
    Value *x = rewrite_value(r, op_operand(op, 0)), *size = rewrite_value(r, op_operand(op, 1));
    Value *zero = build_size(b, 0), *raised = build_binary(b, OP_ADD, x, size);
    Value *twice = build_binary(b, OP_ADD, size, size), *thrice = build_binary(b, OP_ADD, twice, size);
    Point point = point_at_cursor(b);
    Range sizes = integers_range(wrapper->integers, size, point);
    if (sizes.low < 0 || sizes.high > INT64_MAX / 3 || !integers_prove_within(wrapper->integers, raised, thrice, point))
        return false;

    Value *wrapped = x;
    if (!integers_prove_order(wrapper->integers, zero, 0, x, point))
        wrapped = build_select(b, build_binary(b, OP_LESS, x, zero), raised, wrapped);
    if (!integers_prove_order(wrapper->integers, x, 1, size, point))
        wrapped = build_select(b, build_binary(b, OP_LESS, x, size), wrapped, build_binary(b, OP_SUBTRACT, x, size));
    rewrite_bind(r, op_result(op), wrapped);
    return true;
}

Function *pass_wrap(const Function *function, const PassOptions *options) {
    (void)options;
    return rewrite_function(function, visit, &(Wrapper){0});
}
