// The C library rounds correctly in both directions, so the shortest form is found by asking it: round to some number
// of digits, and see whether that reads back. Floats of everyday sizes take a short cut in 128-bit integers.
#include "core/float_text.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// digits × 10^exponent
typedef struct {
    uint64_t digits;
    int exponent;
} Decimal;

static double widen_f16(uint16_t bits) {
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double magnitude = exponent == 31  ? (fraction ? NAN : INFINITY)
                       : exponent == 0 ? ldexp(fraction, -24)
                                       : ldexp(1024 + fraction, exponent - 25);
    return bits >> 15 ? -magnitude : magnitude;
}

static double widen(gpk_type type, const void *element) {
    union {
        uint16_t u16;
        uint32_t u32;
        float f32;
        double f64;
    } value = {.f64 = 0};
    memcpy(&value, element, gpk_type_size(type));
    if (type == GPK_F64) return value.f64;
    if (type == GPK_F16) return widen_f16(value.u16);
    if (type == GPK_BF16) value.u32 <<= 16;
    return value.f32;
}

// To the nearest number of `bits` significant bits that is a multiple of 2^`lowest`.
static double round_to_bits(double value, int bits, int lowest) {
    int exponent;
    frexp(value, &exponent);
    int step = exponent - bits < lowest ? lowest : exponent - bits;
    return ldexp(nearbyint(ldexp(value, -step)), step);
}

static bool reads_back(Decimal decimal, gpk_type type, double value) {
    char text[40];
    snprintf(text, sizeof text, "%" PRIu64 "e%d", decimal.digits, decimal.exponent);
    if (type == GPK_F32) return strtof(text, NULL) == value;
    double wide = strtod(text, NULL);
    if (type == GPK_F16) return round_to_bits(wide, 11, -24) == value;
    return (type == GPK_BF16 ? round_to_bits(wide, 8, -133) : wide) == value;
}

static Decimal round_to_digits(double value, int count) {
    char text[40];
    snprintf(text, sizeof text, "%.*e", count - 1, value);
    Decimal decimal = {0};
    const char *at = text;
    for (; *at != 'e'; at++)
        if (*at >= '0' && *at <= '9') decimal.digits = decimal.digits * 10 + (uint64_t)(*at - '0');
    decimal.exponent = (int)strtol(at + 1, NULL, 10) - (count - 1);
    return decimal;
}

// Floats lie twice as far apart above a power of two as below it, so there the nearest decimal may miss while the next
// one up does not.
static bool find_decimal(double value, gpk_type type, int count, Decimal *decimal) {
    int exponent;
    *decimal = round_to_digits(value, count);
    if (reads_back(*decimal, type, value)) return true;
    decimal->digits++;
    return frexp(value, &exponent) == 0.5 && reads_back(*decimal, type, value);
}

static Decimal search(double value, gpk_type type, int enough) {
    int too_few = 0;
    Decimal best = round_to_digits(value, enough), candidate;
    while (enough - too_few > 1) {
        int count = (too_few + enough) / 2;
        if (find_decimal(value, type, count, &candidate)) {
            best = candidate;
            enough = count;
        } else {
            too_few = count;
        }
    }
    return best;
}

typedef unsigned __int128 Wide;

// Scales the interval that reads back to the value until its whole numbers have `enough` digits, and drops digits while
// one of them is left. Returns false if that would not fit, or the interval is lopsided, as at a power of two.
static bool calculate(double value, int bits, int enough, Decimal *decimal) {
    int exponent;
    uint64_t significand = (uint64_t)ldexp(frexp(value, &exponent), bits), is_odd = significand & 1;
    int tens = (int)fmax(0, enough - 1 - floor((exponent - 1) * log10(2))), twos = exponent - bits - 1 + tens;
    if (tens > 30 || exponent > 60 || significand == UINT64_C(1) << (bits - 1)) return false;
    int shift = twos < 0 ? -twos : 0; // these have so many bits after their point
    Wide half_step = (Wide)1 << (twos + shift);
    for (int i = 0; i < tens; i++) half_step *= 5;
    Wide middle = half_step * 2 * significand;
    uint64_t low = ((middle - half_step - !is_odd) >> shift) + 1, high = (middle + half_step - is_odd) >> shift;
    uint64_t unit = 1;
    for (; (low + 9) / 10 <= high / 10; tens--) low = (low + 9) / 10, high /= 10, unit *= 10;
    uint64_t below = (uint64_t)(middle >> shift) / unit;
    Wide rest = middle - ((Wide)(below * unit) << shift);
    *decimal = (Decimal){below + (2 * rest + below % 2 > (Wide)unit << shift), -tens};
    return true;
}

static Decimal shortest(double value, gpk_type type) {
    int enough = type == GPK_F64 ? 17 : type == GPK_F32 ? 9 : 5;
    Decimal best;
    if (gpk_type_size(type) < sizeof(float) || !calculate(value, type == GPK_F64 ? 53 : 24, enough, &best))
        best = search(value, type, enough);
    for (; best.digits % 10 == 0; best.digits /= 10) best.exponent++;
    return best;
}

// With an exponent below 0.0001 and from 1e16 on, as Python writes floats.
static void write_decimal(FILE *out, Decimal decimal) {
    static const char zeros[] = "0000000000000000";
    char digits[24];
    int count = snprintf(digits, sizeof digits, "%" PRIu64, decimal.digits);
    int point = count + decimal.exponent; // how many digits stand before it
    if (point < -3 || point > 16)
        fprintf(out, "%c%s%se%+03d", digits[0], count > 1 ? "." : "", digits + 1, point - 1);
    else if (point <= 0)
        fprintf(out, "0.%.*s%s", -point, zeros, digits);
    else if (point >= count)
        fprintf(out, "%s%.*s.0", digits, point - count, zeros);
    else
        fprintf(out, "%.*s.%s", point, digits, digits + point);
}

void float_write(FILE *out, gpk_type type, const void *element) {
    double value = widen(type, element);
    if (signbit(value) && !isnan(value)) fputc('-', out);
    if (isfinite(value) && value != 0)
        write_decimal(out, shortest(fabs(value), type));
    else
        fputs(isnan(value) ? "nan" : isinf(value) ? "inf" : "0.0", out);
}
