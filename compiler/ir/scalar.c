#include "ir/scalar.h"

#include <math.h>
#include <string.h>

static const struct {
    const char *name;
    int bytes;
    int fraction_bits, exponent_bits; // of a float
} scalars[SCALAR_COUNT] = {
    [BOOL] = {"bool", 1},       [I8] = {"i8", 1},          [I16] = {"i16", 2},         [I32] = {"i32", 4},
    [I64] = {"i64", 8},         [U8] = {"u8", 1},          [U16] = {"u16", 2},         [U32] = {"u32", 4},
    [U64] = {"u64", 8},         [F16] = {"f16", 2, 10, 5}, [BF16] = {"bf16", 2, 7, 8}, [F32] = {"f32", 4, 23, 8},
    [F64] = {"f64", 8, 52, 11},
};

const char *scalar_name(Scalar scalar) { return scalars[scalar].name; }

int scalar_bytes(Scalar scalar) { return scalars[scalar].bytes; }

Scalar scalar_unsigned(int bytes) { return bytes == 1 ? U8 : bytes == 2 ? U16 : bytes == 4 ? U32 : U64; }

Wide scalar_highest(Scalar scalar) {
    return scalar == BOOL ? 1 : ((Wide)1 << (8 * scalar_bytes(scalar) - scalar_is_signed(scalar))) - 1;
}

Wide scalar_lowest(Scalar scalar) { return scalar_is_signed(scalar) ? -scalar_highest(scalar) - 1 : 0; }

// A long double holds every 64-bit integer and every double, so each conversion rounds only here.
static Constant round_to_float(Scalar scalar, long double value) {
    int fraction_bits = scalars[scalar].fraction_bits, bias = (1 << (scalars[scalar].exponent_bits - 1)) - 1;
    uint64_t sign = (uint64_t)(signbit(value) != 0) << (8 * scalar_bytes(scalar) - 1);
    uint64_t infinity = (uint64_t)(2 * bias + 1) << fraction_bits;
    if (isnan(value)) return (Constant){scalar, sign | infinity | UINT64_C(1) << (fraction_bits - 1)};
    if (value == 0) return (Constant){scalar, sign};
    if (isinf(value) || ilogbl(value) > bias) return (Constant){scalar, sign | infinity};

    // The significand's leading bit, and a carry out of it, both add to the exponent field.
    int exponent = ilogbl(value) < 1 - bias ? 1 - bias : ilogbl(value);
    uint64_t significand = (uint64_t)nearbyintl(ldexpl(fabsl(value), fraction_bits - exponent));
    return (Constant){scalar, sign | (((uint64_t)(exponent + bias - 1) << fraction_bits) + significand)};
}

Constant constant_of_integer(Scalar scalar, Wide value) {
    if (scalar_is_float(scalar)) return round_to_float(scalar, (long double)value);
    if (scalar == BOOL) return (Constant){BOOL, value != 0};
    return (Constant){scalar, (uint64_t)value & UINT64_MAX >> (64 - 8 * scalar_bytes(scalar))};
}

Constant constant_of_float(Scalar scalar, double value) {
    if (scalar_is_float(scalar)) return round_to_float(scalar, value);
    if (scalar == BOOL) return (Constant){BOOL, value != 0};
    if (isnan(value)) return (Constant){scalar, 0};
    if (value <= (double)scalar_lowest(scalar)) return constant_of_integer(scalar, scalar_lowest(scalar));
    if (value >= (double)scalar_highest(scalar)) return constant_of_integer(scalar, scalar_highest(scalar));
    return constant_of_integer(scalar, (Wide)value);
}

Constant constant_convert(Scalar scalar, Constant value) {
    return scalar_is_float(value.scalar) ? constant_of_float(scalar, constant_float(value))
                                         : constant_of_integer(scalar, constant_integer(value));
}

Wide constant_integer(Constant constant) {
    Wide highest = scalar_highest(constant.scalar);
    return constant.bits > highest ? constant.bits - 2 * (highest + 1) : constant.bits;
}

double constant_float(Constant constant) {
    int fraction_bits = scalars[constant.scalar].fraction_bits,
        ones = (1 << scalars[constant.scalar].exponent_bits) - 1;
    uint64_t leading = UINT64_C(1) << fraction_bits, fraction = constant.bits & (leading - 1);
    int exponent = (int)(constant.bits >> fraction_bits) & ones, scale = -ones / 2 - fraction_bits;
    double size = exponent == ones ? (fraction ? NAN : INFINITY)
                  : exponent       ? ldexp((double)(leading | fraction), exponent + scale)
                                   : ldexp((double)fraction, 1 + scale);
    return constant.bits >> (8 * scalar_bytes(constant.scalar) - 1) ? -size : size;
}
