#include "formats/number.h"
#include <errno.h>
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(LDBL_MANT_DIG >= 64, "a Number must hold every 64-bit integer");

// ---- Types ----

bool type_is_float(gpk_type type) { return type == GPK_F16 || type == GPK_BF16 || type == GPK_F32 || type == GPK_F64; }

static bool type_is_signed(gpk_type type) {
    return type == GPK_I8 || type == GPK_I16 || type == GPK_I32 || type == GPK_I64;
}

Number type_lowest(gpk_type type) { return type_is_signed(type) ? -type_highest(type) - 1 : 0; }

Number type_highest(gpk_type type) {
    if (type == GPK_BOOL) return 1;
    return UINT64_MAX >> (64 - 8 * gpk_type_size(type) + type_is_signed(type));
}

// ---- Floats of 16 bits, which differ only in how many of those are the fraction's ----

enum { F16_FRACTION = 10, BF16_FRACTION = 7, HALF_SIGN = 0x8000 };

static int half_bias(int fraction_bits) { return (1 << (14 - fraction_bits)) - 1; }
static int half_infinity(int fraction_bits) { return HALF_SIGN - (1 << fraction_bits); }

static Number half_decode(uint16_t bits, int fraction_bits) {
    int magnitude = bits & ~HALF_SIGN, infinity = half_infinity(fraction_bits);
    int field = magnitude >> fraction_bits ? magnitude >> fraction_bits : 1;
    int significand = magnitude - ((field - 1) << fraction_bits);
    double value = magnitude > infinity    ? NAN
                   : magnitude == infinity ? INFINITY
                                           : ldexp(significand, field - half_bias(fraction_bits) - fraction_bits);
    return bits & HALF_SIGN ? -value : value;
}

static uint16_t half_encode(Number number, int fraction_bits) {
    int sign = signbit(number) ? HALF_SIGN : 0, bias = half_bias(fraction_bits);
    if (isnan(number)) return sign | half_infinity(fraction_bits) | 1 << (fraction_bits - 1);
    int exponent = ilogbl(number);
    if (exponent > bias) return sign | half_infinity(fraction_bits);
    if (exponent < 1 - bias) exponent = 1 - bias;
    // The leading 1 is added into the exponent's field, so rounding up carries into the next binade, or to infinity.
    int significand = (int)lrintl(scalbnl(fabsl(number), fraction_bits - exponent));
    return sign | (((exponent + bias - 1) << fraction_bits) + significand);
}

// ---- Elements ----

#define LOAD(Type) (*(Type *)memcpy(&(Type){0}, element, sizeof(Type)))
#define STORE(Type, value) memcpy(element, &(Type){(Type)(value)}, sizeof(Type))

Number number_load(gpk_type type, const void *element) {
    switch (type) {
    case GPK_BOOL: return LOAD(uint8_t) != 0;
    case GPK_I8: return LOAD(int8_t);
    case GPK_I16: return LOAD(int16_t);
    case GPK_I32: return LOAD(int32_t);
    case GPK_I64: return LOAD(int64_t);
    case GPK_U8: return LOAD(uint8_t);
    case GPK_U16: return LOAD(uint16_t);
    case GPK_U32: return LOAD(uint32_t);
    case GPK_U64: return LOAD(uint64_t);
    case GPK_F16: return half_decode(LOAD(uint16_t), F16_FRACTION);
    case GPK_BF16: return half_decode(LOAD(uint16_t), BF16_FRACTION);
    case GPK_F32: return LOAD(float);
    case GPK_F64: return LOAD(double);
    }
    abort();
}

bool number_store(gpk_type type, Number number, void *element) {
    bool is_float = type_is_float(type);
    if (!is_float && !(number >= type_lowest(type) && number <= type_highest(type))) return false;
    switch (type) {
    case GPK_I8: STORE(int8_t, number); break;
    case GPK_I16: STORE(int16_t, number); break;
    case GPK_I32: STORE(int32_t, number); break;
    case GPK_I64: STORE(int64_t, number); break;
    case GPK_BOOL:
    case GPK_U8: STORE(uint8_t, number); break;
    case GPK_U16: STORE(uint16_t, number); break;
    case GPK_U32: STORE(uint32_t, number); break;
    case GPK_U64: STORE(uint64_t, number); break;
    case GPK_F16: STORE(uint16_t, half_encode(number, F16_FRACTION)); break;
    case GPK_BF16: STORE(uint16_t, half_encode(number, BF16_FRACTION)); break;
    case GPK_F32: STORE(float, number); break;
    case GPK_F64: STORE(double, number); break;
    }
    return is_float || number_load(type, element) == number;
}

bool integer_store(gpk_type type, int64_t value, void *element) {
    switch (type) {
    case GPK_BOOL: return STORE(uint8_t, value), value == 0 || value == 1;
    case GPK_I8: return STORE(int8_t, value), LOAD(int8_t) == value;
    case GPK_I16: return STORE(int16_t, value), LOAD(int16_t) == value;
    case GPK_I32: return STORE(int32_t, value), LOAD(int32_t) == value;
    case GPK_I64: return STORE(int64_t, value), true;
    case GPK_U8: return STORE(uint8_t, value), LOAD(uint8_t) == value;
    case GPK_U16: return STORE(uint16_t, value), LOAD(uint16_t) == value;
    case GPK_U32: return STORE(uint32_t, value), LOAD(uint32_t) == value;
    case GPK_U64: return STORE(uint64_t, value), value >= 0;
    case GPK_F16:
    case GPK_BF16:
    case GPK_F32:
    case GPK_F64: break;
    }
    abort();
}

// ---- Text ----

static void remove_underscores(char *text) {
    char *to = text;
    for (const char *from = text; *from; from++)
        if (*from != '_' || to == text) *to++ = *from;
    *to = '\0';
}

static Number read_toward(int direction, const char *text, char **end) {
    fesetround(direction);
    volatile Number number = strtold(text, end);
    fesetround(FE_TONEAREST);
    return number;
}

static bool is_odd(Number number) {
    int exponent;
    return fmodl(scalbnl(frexpl(number, &exponent), LDBL_MANT_DIG), 2) != 0;
}

static Parsed parse_binary(const char *digits, bool negative, Number *number) {
    if (!*digits || digits[strspn(digits, "01")]) return PARSED_NOTHING;
    errno = 0;
    *number = strtoull(digits, NULL, 2);
    if (negative) *number = -*number;
    return errno ? PARSED_NOTHING : PARSED_EXACTLY;
}

Parsed number_parse(char *text, Number *number) {
    remove_underscores(text);
    const char *digits = text + (*text == '-' || *text == '+');
    if (strncmp(digits, "0b", 2) == 0) return parse_binary(digits + 2, *text == '-', number);

    char *end;
    Number below = read_toward(FE_DOWNWARD, text, &end), above = read_toward(FE_UPWARD, text, &end);
    if (end == text || *end) return PARSED_NOTHING;
    // A neighbour whose last bit is set is never a tie of a narrower type, so rounding it again does no harm.
    *number = is_odd(below) ? below : above;
    return below == above || isnan(below) ? PARSED_EXACTLY : PARSED_ROUNDED;
}
