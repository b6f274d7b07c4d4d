#include "formats/table/decimal.h"
#include <stdlib.h>
#include <string.h>

// ±digits × 10^exponent
typedef struct {
    bool is_negative;
    bool is_cut; // more digits followed, which are worth less than 2^-60 of it
    uint64_t digits;
    int exponent;
} Decimal;

enum { EXACT_POWERS = 27, MOST_STEPS = 12, MOST_EXPONENT = EXACT_POWERS * MOST_STEPS };

// ---- Scanning ----

static bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

// If all eight bytes are digits, joins them into pairs, then fours, then one number.
static bool scan_eight(const char *text, uint64_t *value) {
    const uint64_t ones = 0x0101010101010101;
    uint64_t bytes;
    memcpy(&bytes, text, sizeof bytes);
    bytes ^= '0' * ones;
    if ((bytes | (bytes + 6 * ones)) & 0xf0 * ones) return false;
    bytes = (bytes * 10 + (bytes >> 8)) & 0x00ff00ff00ff00ff;
    bytes = (bytes * 100 + (bytes >> 16)) & 0x0000ffff0000ffff;
    *value = *value * 100000000 + (uint32_t)(bytes * 10000 + (bytes >> 32));
    return true;
}

// Stops early at a digit that may not fit.
static inline const char *scan_digits(const char *text, const char *end, uint64_t *digits) {
    uint64_t value = *digits;
    while (end - text >= 8 && value < UINT64_MAX / 100000000 && scan_eight(text, &value)) text += 8;
    for (; is_digit(*text) && value < UINT64_MAX / 10; text++) value = value * 10 + (*text - '0');
    *digits = value;
    return text;
}

static bool scan_exponent(const char *text, const char *end, Decimal *decimal) {
    const char *first = text + (*text == '-' || *text == '+');
    uint64_t power = 0;
    if (first == end || end - first > 3 || scan_digits(first, end, &power) != end) return false;
    decimal->exponent += *text == '-' ? -(int)power : (int)power;
    return abs(decimal->exponent) <= MOST_EXPONENT;
}

static bool scan_decimal(Cell cell, char mark, Decimal *decimal) {
    decimal->is_negative = *cell.text == '-';
    const char *text = cell.text + (decimal->is_negative | (*cell.text == '+')), *end = cell.text + cell.length;
    if (!is_digit(*text) || cell.length > MOST_EXPONENT) return false;
    text = scan_digits(text, end, &decimal->digits);
    if (*text == mark && mark && is_digit(text[1])) {
        const char *fraction = text + 1;
        text = scan_digits(fraction, end, &decimal->digits);
        decimal->exponent = (int)(fraction - text);
        for (; is_digit(*text); text++) decimal->is_cut = true;
    }
    return text == end || ((*text == 'e' || *text == 'E') && scan_exponent(text + 1, end, decimal));
}

// ---- Storing. Signs are multiplied in, since a branch on them would be guessed wrong half the time. ----

#define POWERS_OF_TEN                                                                                                  \
    {1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,  1e7L,  1e8L,  1e9L,  1e10L, 1e11L, 1e12L, 1e13L,                 \
     1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L, 1e20L, 1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L}

static int sign_of(Decimal decimal) { return 1 - 2 * decimal.is_negative; }

static bool store_integer(gpk_type type, Decimal decimal, void *element) {
    for (; decimal.exponent < 0 && decimal.digits % 10 == 0; decimal.digits /= 10) decimal.exponent++;
    if (decimal.is_cut || decimal.exponent != 0 || decimal.digits > INT64_MAX) return false;
    return integer_store(type, sign_of(decimal) * (int64_t)decimal.digits, element);
}

// With few digits and a small exponent, both factors are exact in a `double`, so that the result is rounded once.
static bool is_short(Decimal decimal) { return decimal.digits >> 53 == 0 && abs(decimal.exponent) <= 22; }

static double round_short(Decimal decimal) {
    static const double powers[] = POWERS_OF_TEN;
    double digits = sign_of(decimal) * (double)(int64_t)decimal.digits, power = powers[abs(decimal.exponent)];
    return decimal.exponent < 0 ? digits / power : digits * power;
}

// Each step rounds once, by at most 2^-64 of the value.
static Number approximate(Decimal decimal) {
    static const Number powers[EXACT_POWERS + 1] = POWERS_OF_TEN;
    Number number = sign_of(decimal) * (Number)decimal.digits;
    for (int left = abs(decimal.exponent); left > 0; left -= EXACT_POWERS) {
        Number power = powers[left < EXACT_POWERS ? left : EXACT_POWERS];
        number = decimal.exponent < 0 ? number / power : number * power;
    }
    return number;
}

// In these three, the true value lies between two bounds. Where both round to the same float, so does it.

static bool store_f64(Decimal decimal, void *element) {
    double low, high;
    if (is_short(decimal)) {
        low = high = round_short(decimal);
    } else {
        Number number = approximate(decimal);
        low = (double)(number * (1 - 0x1p-59L)), high = (double)(number * (1 + 0x1p-59L));
    }
    memcpy(element, &low, sizeof low);
    return low == high;
}

static bool store_f32(Decimal decimal, void *element) {
    double number = is_short(decimal) ? round_short(decimal) : (double)approximate(decimal);
    float low = (float)(number * (1 - 0x1p-50)), high = (float)(number * (1 + 0x1p-50));
    memcpy(element, &low, sizeof low);
    return low == high;
}

static bool store_half(gpk_type type, Decimal decimal, void *element) {
    Number number = approximate(decimal);
    uint16_t high;
    return number_store(type, number * (1 - 0x1p-59L), element) && number_store(type, number * (1 + 0x1p-59L), &high) &&
           memcmp(element, &high, sizeof high) == 0;
}

bool decimal_store(gpk_type type, Cell cell, char mark, void *element) {
    Decimal decimal = {0};
    if (!scan_decimal(cell, mark, &decimal)) return false;
    if (type == GPK_F64) return store_f64(decimal, element);
    if (type == GPK_F32) return store_f32(decimal, element);
    return type_is_float(type) ? store_half(type, decimal, element) : store_integer(type, decimal, element);
}
