// After a mistake, the tree is given up, and the parse goes on only to find more. It starts afresh at a line that
// surely begins an item or a statement, and knows nothing of the brackets around that. So a mistake has no echo.
#include "syntax/parse.h"

#include "syntax/lexer.h"

static Parser start(Arena *arena, Diagnostics *diagnostics, const Source *source, int opening_token) {
    Parser parser = {.arena = arena, .diagnostics = diagnostics, .source = source, .opening_token = opening_token};
    parser.file = ARENA_NEW(arena, AstFile);
    parser.file->source = source;
    lexer_start(&parser);
    return parser;
}

static bool is_in_struct(const Parser *parser) {
    for (int i = parser->file->tokens.count - 1; i >= 0; i--)
        if (token_is_in(parser->file->tokens.items[i].kind, TOKENS_ITEM))
            return parser->file->tokens.items[i].kind == TOKEN_STRUCT;
    return false;
}

// The opening token for a parse that starts at the current token, or 0 if that is no safe place.
static int opening_here(const Parser *parser, bool may_be_statement) {
    Token token = parser->token;
    if (!parser_starts_line(parser)) return 0;
    if (token_is_in(token.kind, TOKENS_ITEM)) return span_column(token.span) == 1 ? TOKEN_OPEN_FILE : 0;
    int before = parser->previous_token.kind;
    bool starts_statement = parser->lacks_semicolon || before == TOKEN_SEMICOLON ||
                            token_is_in(token.kind, TOKEN_SET(LET) | TOKEN_SET(VAR)) ||
                            (before == TOKEN_RIGHT_BRACE && token_is_in(token.kind, TOKEN_SET(FOR) | TOKEN_SET(WHILE)));
    bool was_refused = token.span.offset <= parser->error_offset;
    return may_be_statement && starts_statement && !was_refused ? TOKEN_OPEN_REST_OF_BLOCK : 0;
}

// Skips to the next safe place, and says whether there is one.
static bool resume(Parser *parser) {
    if (parser->is_not_text) return false;
    bool may_be_statement = !is_in_struct(parser);
    parser->has_failed = true; // what is skipped is not reported
    for (; parser->token.kind != TOKEN_END; lexer_skip(parser)) {
        int opening = opening_here(parser, may_be_statement);
        parser->lacks_semicolon = false;
        if (!opening) continue;
        *parser = (Parser){parser->arena,
                           parser->diagnostics,
                           parser->source,
                           .opening_token = opening,
                           .offset = parser->token.span.offset,
                           .file = parser->file};
        return true;
    }
    return false;
}

AstFile *syntax_parse_file(Arena *arena, Diagnostics *diagnostics, const Source *source) {
    int earlier_errors = diagnostics->error_count;
    Parser parser = start(arena, diagnostics, source, TOKEN_OPEN_FILE);
    do grammar_parse(&parser);
    while (resume(&parser) && !diagnostic_stop_after(diagnostics, diagnostics->error_count - earlier_errors));
    return diagnostics->error_count > earlier_errors ? NULL : parser.file;
}

AstExpression *syntax_parse_expression(Arena *arena, Diagnostics *diagnostics, const Source *source) {
    Parser parser = start(arena, diagnostics, source, TOKEN_OPEN_EXPRESSION);
    grammar_parse(&parser);
    return parser.has_failed ? NULL : parser.expression;
}
