#include "syntax/parse.h"

#include "syntax/grammar.h"
#include "syntax/lexer.h"

static Parser parse(Arena *arena, Diagnostics *diagnostics, const Source *source, int opening_token) {
    Parser parser = {.arena = arena, .diagnostics = diagnostics, .source = source, .opening_token = opening_token};
    parser.file = ARENA_NEW(arena, AstFile);
    parser.file->source = source;
    lexer_start(&parser);
    grammar_parse(&parser);
    return parser;
}

AstFile *syntax_parse_file(Arena *arena, Diagnostics *diagnostics, const Source *source) {
    Parser parser = parse(arena, diagnostics, source, TOKEN_OPEN_FILE);
    return parser.has_failed ? NULL : parser.file;
}

AstExpression *syntax_parse_expression(Arena *arena, Diagnostics *diagnostics, const Source *source) {
    Parser parser = parse(arena, diagnostics, source, TOKEN_OPEN_EXPRESSION);
    return parser.has_failed ? NULL : parser.expression;
}
