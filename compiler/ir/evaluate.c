// The pure ops on constants. Code generation must agree with this file, bit for bit outside the math functions.
#include "ir/scalar.h"

#include "support/diagnostic.h"
#include <math.h>

static Wide floor_quotient(Wide x, Wide y) {
    if (y == 0) return x;
    return x / y - (x % y != 0 && (x < 0) != (y < 0));
}

static Wide count_zeros(Constant x, bool leading) {
    int width = 8 * scalar_bytes(x.scalar);
    if (x.bits == 0) return width;
    return leading ? __builtin_clzll(x.bits) - (64 - width) : __builtin_ctzll(x.bits);
}

static Wide evaluate_integers(Opcode opcode, const Constant *operands) {
    Wide x = constant_integer(operands[0]), y = op_infos[opcode].operand_count > 1 ? constant_integer(operands[1]) : 0;
    unsigned width = 8 * (unsigned)scalar_bytes(operands[0].scalar), count = y < 0 || y > width ? width : (unsigned)y;
    if (opcode == OP_ADD) return x + y;
    if (opcode == OP_SUBTRACT) return x - y;
    if (opcode == OP_MULTIPLY) return (uint64_t)x * (uint64_t)y;
    if (opcode == OP_MULTIPLY_HIGH) return (Wide)((__uint128_t)x * (__uint128_t)y >> width);
    if (opcode == OP_DIVIDE) return floor_quotient(x, y);
    if (opcode == OP_REMAINDER) return y ? x - floor_quotient(x, y) * y : 0;
    if (opcode == OP_NEGATE) return -x;
    if (opcode == OP_ABS) return x < 0 ? -x : x;
    if (opcode == OP_MIN) return x < y ? x : y;
    if (opcode == OP_MAX) return x < y ? y : x;
    if (opcode == OP_AND) return x & y;
    if (opcode == OP_OR) return x | y;
    if (opcode == OP_XOR) return x ^ y;
    if (opcode == OP_NOT) return operands[0].scalar == BOOL ? !x : ~x;
    if (opcode == OP_SHIFT_LEFT) return count == width ? 0 : operands[0].bits << count;
    if (opcode == OP_SHIFT_RIGHT) return x >> count;
    if (opcode == OP_POPCOUNT) return __builtin_popcountll(operands[0].bits);
    if (opcode == OP_CLZ || opcode == OP_CTZ) return count_zeros(operands[0], opcode == OP_CLZ);
    if (opcode == OP_EQUAL) return x == y;
    if (opcode == OP_NOT_EQUAL) return x != y;
    if (opcode == OP_LESS) return x < y;
    if (opcode == OP_LESS_EQUAL) return x <= y;
    compiler_bug(NULL, "`%s` has no value on integers", op_infos[opcode].name);
}

static double add(double x, double y) { return x + y; }
static double subtract(double x, double y) { return x - y; }
static double multiply(double x, double y) { return x * y; }
static double divide(double x, double y) { return x / y; }
static double negate(double x) { return -x; }
static double smaller(double x, double y) {
    return isnan(x) || isnan(y) ? NAN : x < y || (x == y && signbit(x)) ? x : y;
}
static double larger(double x, double y) {
    return isnan(x) || isnan(y) ? NAN : x > y || (x == y && signbit(y)) ? x : y;
}
static double equal(double x, double y) { return x == y; }
static double not_equal(double x, double y) { return x != y; }
static double less(double x, double y) { return x < y; }
static double less_equal(double x, double y) { return x <= y; }
static double reciprocal_root(double x) { return 1 / sqrt(x); }

static double floor_remainder(double x, double y) {
    double rest = fmod(x, y);
    return rest == 0 ? copysign(0, y) : (rest < 0) != (y < 0) ? rest + y : rest;
}

// Rounding these a second time, from f64 to f32, is harmless: f64 has more than twice the digits.
static double (*const unary[OPCODE_COUNT])(double) = {
    [OP_NEGATE] = negate, [OP_ABS] = fabs,    [OP_SQRT] = sqrt,       [OP_FLOOR] = floor,
    [OP_CEIL] = ceil,     [OP_TRUNC] = trunc, [OP_ROUND] = nearbyint, [OP_RSQRT] = reciprocal_root,
    [OP_CBRT] = cbrt,     [OP_EXP] = exp,     [OP_EXP2] = exp2,       [OP_EXPM1] = expm1,
    [OP_LOG] = log,       [OP_LOG2] = log2,   [OP_LOG10] = log10,     [OP_LOG1P] = log1p,
    [OP_SIN] = sin,       [OP_COS] = cos,     [OP_TAN] = tan,         [OP_ASIN] = asin,
    [OP_ACOS] = acos,     [OP_ATAN] = atan,   [OP_SINH] = sinh,       [OP_COSH] = cosh,
    [OP_TANH] = tanh,     [OP_ERF] = erf,     [OP_ERFC] = erfc,       [OP_LGAMMA] = lgamma,
};

static double (*const binary[OPCODE_COUNT])(double, double) = {
    [OP_ADD] = add,
    [OP_SUBTRACT] = subtract,
    [OP_MULTIPLY] = multiply,
    [OP_DIVIDE] = divide,
    [OP_MIN] = smaller,
    [OP_MAX] = larger,
    [OP_EQUAL] = equal,
    [OP_NOT_EQUAL] = not_equal,
    [OP_LESS] = less,
    [OP_LESS_EQUAL] = less_equal,
    [OP_COPYSIGN] = copysign,
    [OP_POW] = pow,
    [OP_ATAN2] = atan2,
    [OP_HYPOT] = hypot,
    [OP_FLOAT_REMAINDER] = floor_remainder,
};

static double evaluate_floats(Opcode opcode, const Constant *operands) {
    double x = constant_float(operands[0]);
    if (unary[opcode]) return unary[opcode](x);
    if (opcode == OP_POW_INTEGER) return (double)powl(x, (long double)constant_integer(operands[1]));
    double y = constant_float(operands[1]);
    if (binary[opcode]) return binary[opcode](x, y);
    if (opcode != OP_FMA) compiler_bug(NULL, "`%s` has no value on floats", op_infos[opcode].name);
    double z = constant_float(operands[2]);
    return operands[0].scalar == F64 ? fma(x, y, z) : fmaf((float)x, (float)y, (float)z);
}

Constant constant_evaluate(Opcode opcode, Scalar scalar, const Constant *operands) {
    if (opcode == OP_SELECT) return operands[operands[0].bits ? 1 : 2];
    if (opcode == OP_CONVERT) return constant_convert(scalar, operands[0]);
    if (opcode == OP_BITCAST) return (Constant){scalar, operands[0].bits};
    if (scalar_is_float(operands[0].scalar)) return constant_of_float(scalar, evaluate_floats(opcode, operands));
    return constant_of_integer(scalar, evaluate_integers(opcode, operands));
}
