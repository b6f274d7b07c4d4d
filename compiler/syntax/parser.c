#include "syntax/parser.h"

enum { QUOTE_BYTES = 40 };

void parser_error(Parser *parser, Span span, const char *format, ...) {
    if (parser->has_failed) return;
    parser->has_failed = true;
    va_list arguments;
    va_start(arguments, format);
    diagnostic_verror(parser->diagnostics, &(Position){span}, format, arguments);
    va_end(arguments);
}

void parser_refuse_nesting(Parser *parser, Span span) {
    parser_error(parser, span, "this is nested more than %d levels deep: name some of its parts with `let`",
                 SYNTAX_NESTING_LIMIT);
}

const char *parser_quote(Parser *parser, Span span) {
    const char *text = span.source->text + span.offset;
    if (span.length <= QUOTE_BYTES) return arena_format(parser->arena, "`%.*s`", span.length, text);
    return arena_format(parser->arena, "`%.*s...`", QUOTE_BYTES, text);
}
