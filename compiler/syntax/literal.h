// The values of literals whose shape the lexer has matched. A bad one is reported, and its value means nothing.
#pragma once
#include "syntax/parser.h"

typedef struct {
    Span whole;
    Span digits; // with any `0x`, point, exponent and `_`
    Span suffix; // the letters and digits that follow; may be empty
} Number;

AstInteger literal_integer(Parser *parser, Number number, int base);
AstFloat literal_float(Parser *parser, Number number);

// `span` includes the quotes, and its escapes are valid.
const char *literal_string(Parser *parser, Span span);
