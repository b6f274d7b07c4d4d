#include "syntax/parser.h"

enum { QUOTE_BYTES = 40 };

void parser_error(Parser *parser, Span span, const char *format, ...) {
    if (parser->has_failed) return;
    parser->has_failed = true;
    parser->error_offset = span.offset;
    va_list arguments;
    va_start(arguments, format);
    diagnostic_verror(parser->diagnostics, &(Position){span}, format, arguments);
    va_end(arguments);
}

void parser_refuse_nesting(Parser *parser, Span span) {
    parser_error(parser, span, "this is nested more than %d levels deep: name some of its parts with `let`",
                 SYNTAX_NESTING_LIMIT);
}

bool parser_starts_line(const Parser *parser) {
    Span previous = parser->previous_token.span;
    return previous.length && span_line(previous) < span_line(parser->token.span);
}

const char *parser_quote(Parser *parser, Span span) {
    const char *text = span.source->text + span.offset;
    if (span.length <= QUOTE_BYTES) return arena_format(parser->arena, "`%.*s`", span.length, text);
    return arena_format(parser->arena, "`%.*s...`", QUOTE_BYTES, text);
}
