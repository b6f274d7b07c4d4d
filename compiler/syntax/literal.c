#include "syntax/literal.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const integer_suffixes[] = {"i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", NULL};
static const char *const float_suffixes[] = {"f16", "bf16", "f32", "f64", NULL};

static char *without_separators(Arena *arena, Span span) {
    char *text = arena_allocate(arena, (size_t)span.length + 1), *next = text;
    for (int at = 0; at < span.length; at++)
        if (span_text(span)[at] != '_') *next++ = span_text(span)[at];
    return text;
}

static const char *find_suffix(const char *const *suffixes, Span span) {
    for (; *suffixes; suffixes++)
        if ((int)strlen(*suffixes) == span.length && strncmp(*suffixes, span_text(span), (size_t)span.length) == 0)
            return *suffixes;
    return NULL;
}

// Says why the digits stopped where they did, when what follows was meant as more of them. Otherwise NULL.
static const char *explain_digits(Number number, int base) {
    char next = *span_text(number.suffix);
    bool is_lone_zero = number.digits.length == 1 && *span_text(number.digits) == '0';
    if (base == 2 && next >= '2' && next <= '9') return "binary digits are 0 and 1";
    if (next == '_') return "`_` may only stand between two digits";
    if (is_lone_zero && strchr("xXbBoO", next)) return "write hexadecimal as `0xff` and binary as `0b101`";
    if (base == 10 && (next == 'e' || next == 'E')) return "an exponent needs digits, as in `1e-3`";
    return NULL;
}

static const char *read_suffix(Parser *parser, Number number, int base, bool is_float) {
    if (number.suffix.length == 0) return NULL;
    const char *suffix = find_suffix(is_float ? float_suffixes : integer_suffixes, number.suffix);
    if (suffix) return suffix;

    const char *reason = explain_digits(number, base);
    if (reason)
        parser_error(parser, number.suffix, "%s is not a number: %s", parser_quote(parser, number.whole), reason);
    else
        parser_error(parser, number.suffix, "%s is not a suffix for %s", parser_quote(parser, number.suffix),
                     is_float ? "a float: use f16, bf16, f32 or f64" : "an integer: use i8 to i64, or u8 to u64");
    return NULL;
}

AstInteger literal_integer(Parser *parser, Number number, int base) {
    const char *suffix = read_suffix(parser, number, base, false);
    const char *digits = without_separators(parser->arena, number.digits) + (base == 10 ? 0 : strlen("0x"));
    errno = 0;
    uint64_t value = strtoull(digits, NULL, base);
    if (errno == ERANGE)
        parser_error(parser, number.whole, "the integer %s is too large: the most is 18446744073709551615 (2^64 - 1)",
                     parser_quote(parser, number.digits));
    return (AstInteger){value, suffix};
}

AstFloat literal_float(Parser *parser, Number number) {
    const char *suffix = read_suffix(parser, number, 10, true);
    const char *text = without_separators(parser->arena, number.digits);
    double value = strtod(text, NULL);
    char first_significant = text[strspn(text, "0.")];
    bool is_written_as_zero = first_significant < '1' || first_significant > '9';
    if (isinf(value) || (value == 0 && !is_written_as_zero))
        parser_error(parser, number.whole, "the constant %s becomes %s in f64", parser_quote(parser, number.digits),
                     value == 0 ? "zero" : "infinite");
    return (AstFloat){value, text, suffix};
}

static char unescape(char letter) {
    if (letter == 'n') return '\n';
    if (letter == 't') return '\t';
    return letter;
}

const char *literal_string(Parser *parser, Span span) {
    char *string = arena_allocate(parser->arena, (size_t)span.length), *next = string;
    const char *end = span_text(span) + span.length - 1;
    for (const char *at = span_text(span) + 1; at < end; at++) *next++ = *at == '\\' ? unescape(*++at) : *at;
    return string;
}
