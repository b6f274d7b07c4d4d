// The primitives that work element by element.
#include "check/elementwise.h"
#include "check/primitive.h"
#include "check/untyped.h"

#include <math.h>

// ---- Numbers and floats. The variant is an opcode. ----

static Datum *of_numbers(Checker *c, const Primitive *primitive, Data arguments) {
    return elementwise_arithmetic(c, (Operation){primitive->variant}, arguments, NUMBERS);
}

static Datum *of_floats(Checker *c, const Primitive *primitive, Data arguments) {
    return elementwise_arithmetic(c, (Operation){primitive->variant}, arguments, FLOATS);
}

static Value *build_sign(Builder *b, const Operation *operation, Values operands) {
    (void)operation;
    Value *x = operands.items[0];
    Scalar scalar = value_scalar(x);
    Value *zero = build_integer(b, scalar, 0), *one = build_integer(b, scalar, 1);
    if (scalar_is_unsigned(scalar)) return build_binary(b, OP_MIN, x, one);
    Value *minus_one = build_integer(b, scalar, -1);
    if (scalar_is_signed(scalar)) return build_binary(b, OP_MAX, build_binary(b, OP_MIN, x, one), minus_one);
    Value *zero_or_nan = build_unary(b, OP_ABS, x);
    Value *unless_positive = build_select(b, build_binary(b, OP_LESS, x, zero), minus_one, zero_or_nan);
    return build_select(b, build_binary(b, OP_LESS, zero, x), one, unless_positive);
}

static Datum *sign(Checker *c, const Primitive *primitive, Data arguments) {
    (void)primitive;
    return elementwise_arithmetic(c, (Operation){OP_SELECT, build_sign}, arguments, NUMBERS);
}

static Value *build_classification(Builder *b, const Operation *operation, Values operands) {
    Value *x = operands.items[0];
    if (operation->opcode == OP_NOT_EQUAL) return build_binary(b, OP_NOT_EQUAL, x, x);
    return build_binary(b, OP_EQUAL, build_unary(b, OP_ABS, x), build_float(b, value_scalar(x), INFINITY));
}

static Datum *classify(Checker *c, const Primitive *primitive, Data arguments) {
    return elementwise_arithmetic(c, (Operation){primitive->variant, build_classification}, arguments, FLOATS);
}

static Datum *where(Checker *c, const Primitive *primitive, Data arguments) {
    (void)primitive;
    Datum *condition = require_elements(c, arguments.items[0], BOOLS);
    Data sides = {arguments.items + 1, 2};
    if (!condition || !untyped_meet(c, sides) || !elementwise_require_alike(c, sides, ALL_SCALARS)) return NULL;
    LIST_EACH (side, sides)
        if (datum_rank(condition) && datum_rank(condition) < datum_rank(side))
            return checker_fail(c, "the condition of `where` must be a scalar or have the result's shape, not %s",
                                datum_describe(c, condition));
    Datum *chosen = elementwise_apply(c, (Operation){OP_SELECT}, arguments);
    if (!chosen) return NULL;
    struct Datum result = *chosen;
    result.untyped = sides.items[0]->untyped;
    return datum_create(c, result);
}

// ---- Bits ----

static Datum *count_bits(Checker *c, const Primitive *primitive, Data arguments) {
    Datum *x = require_elements(c, untyped_settle(c, arguments.items[0]), INTEGERS);
    return elementwise_apply(c, (Operation){primitive->variant}, DATA(x));
}

static Value *build_cast(Builder *b, const Operation *operation, Values operands) {
    return build_bitcast(b, operation->scalar, operands.items[0]);
}

static Datum *to_bits(Checker *c, const Primitive *primitive, Data arguments) {
    (void)primitive;
    Datum *x = require_elements(c, untyped_settle(c, arguments.items[0]), NUMBERS);
    if (!x) return NULL;
    return elementwise_apply(c, (Operation){OP_BITCAST, build_cast, scalar_unsigned(scalar_bytes(x->scalar))}, DATA(x));
}

// The variant is the float type.
static Datum *from_bits(Checker *c, const Primitive *primitive, Data arguments) {
    Scalar word = scalar_unsigned(scalar_bytes(primitive->variant));
    Datum *x = require_elements(c, untyped_give(c, arguments.items[0], datum_scalar_type(c, word)), INTEGERS);
    if (x && x->scalar != word)
        return checker_fail(c, "expected %s values, found %s", scalar_name(word), datum_describe(c, x));
    return elementwise_apply(c, (Operation){OP_BITCAST, build_cast, primitive->variant}, DATA(x));
}

// ---- Element types ----

static Scalar settled_scalar(Datum *leaf) { return leaf->untyped && leaf->scalar == F64 ? F32 : leaf->scalar; }

// The variant is -1 for the lowest value and 1 for the highest.
static Datum *extreme(Checker *c, const Primitive *primitive, Data arguments) {
    Datum *x = require_elements(c, arguments.items[0], NUMBERS);
    if (!x) return NULL;
    Scalar scalar = settled_scalar(x);
    if (scalar_is_float(scalar))
        return datum_constant(c, build_float(c->b, scalar, primitive->variant * (double)INFINITY));
    return datum_constant(
        c, build_integer(c->b, scalar, (primitive->variant < 0 ? scalar_lowest : scalar_highest)(scalar)));
}

// `_floats(x)` and `_bools(x)` are `x`, which must be such. The variant is the Kinds.
static Datum *require(Checker *c, const Primitive *primitive, Data arguments) {
    return require_elements(c, untyped_settle(c, arguments.items[0]), primitive->variant);
}

// `_wide(x)` is `x` in the type that sums of it accumulate in.
static Datum *wide(Checker *c, const Primitive *primitive, Data arguments) {
    Datum *x = require_elements(c, untyped_settle(c, arguments.items[0]), NUMBERS);
    if (!x || scalar_bytes(x->scalar) >= 4) return x;
    if (scalar_is_float(x->scalar)) return elementwise_convert(c, x, F32);
    return checker_fail(c, "`%s` of %s would soon overflow; convert it first, as in `i32(x)`",
                        checker_callee(c, primitive->name), scalar_name(x->scalar));
}

// `_like(model, x)` converts `x` to the element type of `model`. Both are numbers.
static Datum *like(Checker *c, const Primitive *primitive, Data arguments) {
    (void)primitive;
    return elementwise_convert(c, untyped_settle(c, arguments.items[1]), settled_scalar(arguments.items[0]));
}

// ---- A target's own instructions. These ops are not pure, so they vary with any `map` around them. ----

static Datum *native(Checker *c, const Primitive *primitive, Data arguments) {
    Values operands = {0};
    LIST_EACH (argument, arguments) {
        if (!(argument = require_scalar(c, untyped_settle(c, argument), FLOATS))) return NULL;
        LIST_PUSH(c->arena, operands, argument->value);
    }
    return datum_leaf(c, build_scalar(c->b, primitive->variant, operands), (Shape){0});
}

bool primitive_takes_floats(const Primitive *primitive) { return primitive->call == of_floats; }

const Primitive number_primitives[] = {
    {"abs", 1, 1, of_numbers, OP_ABS},
    {"min", 2, 2, of_numbers, OP_MIN},
    {"max", 2, 2, of_numbers, OP_MAX},
    {"sign", 1, 1, sign},
    {"where", 3, 3, where},
    {"sqrt", 1, 1, of_floats, OP_SQRT},
    {"rsqrt", 1, 1, of_floats, OP_RSQRT},
    {"cbrt", 1, 1, of_floats, OP_CBRT},
    {"exp", 1, 1, of_floats, OP_EXP},
    {"exp2", 1, 1, of_floats, OP_EXP2},
    {"expm1", 1, 1, of_floats, OP_EXPM1},
    {"log", 1, 1, of_floats, OP_LOG},
    {"log2", 1, 1, of_floats, OP_LOG2},
    {"log10", 1, 1, of_floats, OP_LOG10},
    {"log1p", 1, 1, of_floats, OP_LOG1P},
    {"pow", 2, 2, of_floats, OP_POW},
    {"sin", 1, 1, of_floats, OP_SIN},
    {"cos", 1, 1, of_floats, OP_COS},
    {"tan", 1, 1, of_floats, OP_TAN},
    {"asin", 1, 1, of_floats, OP_ASIN},
    {"acos", 1, 1, of_floats, OP_ACOS},
    {"atan", 1, 1, of_floats, OP_ATAN},
    {"atan2", 2, 2, of_floats, OP_ATAN2},
    {"sinh", 1, 1, of_floats, OP_SINH},
    {"cosh", 1, 1, of_floats, OP_COSH},
    {"tanh", 1, 1, of_floats, OP_TANH},
    {"erf", 1, 1, of_floats, OP_ERF},
    {"erfc", 1, 1, of_floats, OP_ERFC},
    {"lgamma", 1, 1, of_floats, OP_LGAMMA},
    {"hypot", 2, 2, of_floats, OP_HYPOT},
    {"floor", 1, 1, of_floats, OP_FLOOR},
    {"ceil", 1, 1, of_floats, OP_CEIL},
    {"trunc", 1, 1, of_floats, OP_TRUNC},
    {"round", 1, 1, of_floats, OP_ROUND},
    {"fma", 3, 3, of_floats, OP_FMA},
    {"copysign", 2, 2, of_floats, OP_COPYSIGN},
    {"isnan", 1, 1, classify, OP_NOT_EQUAL},
    {"isinf", 1, 1, classify, OP_EQUAL},
    {"popcount", 1, 1, count_bits, OP_POPCOUNT},
    {"clz", 1, 1, count_bits, OP_CLZ},
    {"ctz", 1, 1, count_bits, OP_CTZ},
    {"to_bits", 1, 1, to_bits},
    {"f32_from_bits", 1, 1, from_bits, F32},
    {"f64_from_bits", 1, 1, from_bits, F64},
    {"lowest", 1, 1, extreme, -1},
    {"highest", 1, 1, extreme, 1},
    {"_floats", 1, 1, require, FLOATS},
    {"_bools", 1, 1, require, BOOLS},
    {"_wide", 1, 1, wide},
    {"_like", 2, 2, like},
    {"_has_native", 0, 0, native, OP_HAS_NATIVE},
    {"_native_exp2", 1, 1, native, OP_NATIVE_EXP2},
    {"_native_log2", 1, 1, native, OP_NATIVE_LOG2},
    {"_native_reciprocal", 1, 1, native, OP_NATIVE_RECIPROCAL},
    {"_native_rsqrt", 1, 1, native, OP_NATIVE_RSQRT},
    {NULL},
};
