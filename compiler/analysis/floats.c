#include "analysis/floats.h"

#include <float.h>
#include <math.h>

static double lowest(const Value *value, int depth);

static double lowest_product(const Op *op, int depth) {
    const Value *x = op_operand(op, 0), *y = op_operand(op, 1);
    return x == y || (lowest(x, depth) >= 0 && lowest(y, depth) >= 0) ? 0 : -INFINITY;
}

// Rounding never takes a sum of terms that are not negative below one of them.
static double lowest_sum(double x, double y) { return x >= 0 && y >= 0 ? fmax(x, y) : -INFINITY; }

// A bound on the value unless it is NaN.
static double lowest(const Value *value, int depth) {
    const Op *op = value->op;
    if (!op || depth-- == 0) return -INFINITY;
    if (op->opcode == OP_CONSTANT) return constant_float(value_constant(value));
    if (op->opcode == OP_ABS) return 0;
    if (op->opcode == OP_MULTIPLY) return lowest_product(op, depth);
    if (op->opcode == OP_FMA) return lowest_sum(lowest_product(op, depth), lowest(op_operand(op, 2), depth));
    if (op->opcode == OP_ADD) return lowest_sum(lowest(op_operand(op, 0), depth), lowest(op_operand(op, 1), depth));
    if (op->opcode == OP_MAX) return fmax(lowest(op_operand(op, 0), depth), lowest(op_operand(op, 1), depth));
    return -INFINITY;
}

bool float_is_never_small(const Value *value) {
    enum { DEPTH = 10 };
    return lowest(value, DEPTH) >= FLT_MIN;
}
