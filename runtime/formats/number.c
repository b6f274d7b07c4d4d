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

// ---- Plain decimals, quickly ----

// digits × 10^exponent
typedef struct {
    uint64_t digits;
    int exponent;
} Decimal;

enum { EXACT_POWERS = 27, MOST_STEPS = 12 };

static bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

// Stops early at a digit that may not fit.
static const char *scan_digits(const char *text, uint64_t *digits) {
    uint64_t value = *digits;
    for (; is_digit(*text) && value < UINT64_MAX / 10; text++) value = value * 10 + (*text - '0');
    *digits = value;
    return text;
}

// Returns where the decimal ends, or NULL.
static const char *scan_decimal(const char *text, char mark, Decimal *decimal) {
    if (!is_digit(*text)) return NULL;
    text = scan_digits(text, &decimal->digits);
    if (*text == mark && mark && is_digit(text[1])) {
        const char *fraction = text + 1;
        text = scan_digits(fraction, &decimal->digits);
        if (text - fraction > EXACT_POWERS * MOST_STEPS) return NULL;
        decimal->exponent = (int)(fraction - text);
    }
    if (*text != 'e' && *text != 'E') return text;
    const char *first = text + 1 + (text[1] == '-' || text[1] == '+');
    uint64_t power = 0;
    const char *end = scan_digits(first, &power);
    if (end == first || end - first > 3) return NULL;
    decimal->exponent += text[1] == '-' ? -(int)power : (int)power;
    return end;
}

// Each step rounds once, by at most 2^-64 of the value.
static Number approximate(Decimal decimal) {
    static const Number powers[EXACT_POWERS + 1] = {
        1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,  1e7L,  1e8L,  1e9L,  1e10L, 1e11L, 1e12L, 1e13L,
        1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L, 1e20L, 1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L};
    Number number = decimal.digits;
    for (int left = abs(decimal.exponent); left > 0; left -= EXACT_POWERS) {
        Number power = powers[left < EXACT_POWERS ? left : EXACT_POWERS];
        number = decimal.exponent < 0 ? number / power : number * power;
    }
    return number;
}

// The true value lies between two bounds. Where both round to the same float, so does everything between them.
static bool store_bounded(gpk_type type, Number number, void *element) {
    Number low = number * (1 - 0x1p-60L), high = number * (1 + 0x1p-60L);
    if (type == GPK_F64) return STORE(double, low), (double)low == (double)high;
    if (type == GPK_F32) return STORE(float, low), (float)low == (float)high;
    uint16_t other;
    return number_store(type, low, element) && number_store(type, high, &other) && LOAD(uint16_t) == other;
}

bool number_store_plain(gpk_type type, const char *text, size_t length, char mark, void *element) {
    Decimal decimal = {0};
    if (scan_decimal(text + (*text == '-'), mark, &decimal) != text + length) return false;
    if (abs(decimal.exponent) > EXACT_POWERS * MOST_STEPS) return false;
    if (!type_is_float(type))
        for (; decimal.exponent < 0 && decimal.digits % 10 == 0; decimal.digits /= 10) decimal.exponent++;
    Number number = *text == '-' ? -approximate(decimal) : approximate(decimal);
    if (decimal.exponent == 0) return number_store(type, number, element);
    return type_is_float(type) && store_bounded(type, number, element);
}
