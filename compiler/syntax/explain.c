// Bison knows exactly which tokens may follow, but a list of twenty helps no one. A mistake that people often make gets
// its own message. For the rest, the tokens are summed up: those that start an expression become "an expression", and
// those that would only make the last one longer are left out.
#include "syntax/explain.h"

#include "syntax/habits.h"
#include "syntax/tokens.h"
#include <ctype.h>
#include <string.h>

#define ONLY TOKEN_SET
#define TYPE_STARTS (ONLY(NAME) | ONLY(LEFT_PARENTHESIS) | ONLY(LEFT_BRACKET))
#define OPERAND_STARTS (TYPE_STARTS | ONLY(INTEGER) | ONLY(FLOAT) | ONLY(TRUE) | ONLY(FALSE) | ONLY(MINUS) | ONLY(NOT))
#define EXPRESSION_STARTS (OPERAND_STARTS | ONLY(IF) | ONLY(MAP) | ONLY(BAR) | ONLY(LEFT_BRACE))
#define STATEMENT_STARTS                                                                                               \
    (EXPRESSION_STARTS | ONLY(LET) | ONLY(VAR) | ONLY(FOR) | ONLY(WHILE) | ONLY(BREAK) | ONLY(ASSERT) | ONLY(PRINT) |  \
     ONLY(SEMICOLON))
#define POSTFIX_STARTS (ONLY(LEFT_PARENTHESIS) | ONLY(LEFT_BRACKET) | ONLY(DOT))

static bool has_all(TokenSet set, TokenSet part) { return (set & part) == part; }
static bool is_in(Token token, TokenSet set) { return token_is_in(token.kind, set); }

// Mistakes with their own message

static const char *explain_missing_operand(Parser *parser, TokenSet expected) {
    Token found = parser->token;
    const char *text = found.span.source->text + found.span.offset;
    bool follows_operator = is_in(parser->previous_token, TOKENS_BINARY | ONLY(NOT));
    if (found.kind == TOKEN_STRING) return "a string is not a value: it may only be a message of `assert` or `print`";
    if (found.kind == TOKEN_DOT && isdigit((unsigned char)text[1]))
        return "a float needs a digit before the point, as in `0.5`";
    if (found.kind == TOKEN_IF) return "an `if` needs parentheses here: write `(if ... else { ... })`";
    if (found.kind == TOKEN_MAP) return "a `map` needs parentheses here: write `(map ... { ... })`";
    if (found.kind == TOKEN_LEFT_BRACE && follows_operator)
        return "expected an operand, found `{`: a block needs parentheses to be one";
    if (found.kind == TOKEN_OR && !has_all(expected, STATEMENT_STARTS) && has_all(expected, EXPRESSION_STARTS))
        return "a function takes at least one parameter, as in `|x| 2 * x`";
    return NULL;
}

static const char *explain_after_operand(Parser *parser, TokenSet expected) {
    Token found = parser->token;
    if (found.kind == TOKEN_COMPARISON) return "comparisons cannot be chained: write `a < b && b < c`";
    if (found.kind == TOKEN_RANGE) return "`..` cannot be chained: for a step, slice the range, as in `(0..n)[::2]`";
    if (found.kind == TOKEN_ASSIGN && has_all(expected, ONLY(LEFT_BRACE))) return "`=` assigns: compare with `==`";
    if (has_all(expected, ONLY(LEFT_BRACE)) && parser_starts_line(parser) && is_in(found, STATEMENT_STARTS))
        return "expected `{`: a body needs braces, even if it is one statement";
    return NULL;
}

// NULL if the mistake is not a known one.
static const char *explain_known_mistake(Parser *parser, TokenSet expected) {
    Token found = parser->token;
    bool ended_expression = parser->previous_token.kind == TOKEN_RIGHT_BRACE && !has_all(expected, TOKENS_ITEM);
    if (ended_expression && is_in(found, TOKENS_BINARY))
        return "a block, `if` or `map` needs parentheses to be an operand";
    if (has_all(expected, OPERAND_STARTS)) return explain_missing_operand(parser, expected);
    if (has_all(expected, ONLY(POWER))) return explain_after_operand(parser, expected);
    if (has_all(expected, ONLY(NAME)) && is_in(found, TOKENS_KEYWORD))
        return arena_format(parser->arena, "expected a name, found the keyword %s", parser_quote(parser, found.span));
    return NULL;
}

// The general message

// In order: each sums up its tokens if all of them are still expected. One with no words drops them.
static const struct {
    TokenSet tokens;
    const char *words;
} summaries[] = {
    {TOKENS_ITEM | ONLY(END), "`fn`, `entry`, `const`, `struct`, `import` or `test`"},
    {STATEMENT_STARTS | ONLY(ELSE), "a statement"},
    {STATEMENT_STARTS, "a statement"},

    {EXPRESSION_STARTS, "an expression"},
    {OPERAND_STARTS, "an expression"},
    {TYPE_STARTS, "a type"},
    {POSTFIX_STARTS},
    {ONLY(ASSIGN) | ONLY(UPDATE)},
    {ONLY(DOT)},
};

static const char *describe_kind(Arena *arena, int kind) {
    const char *name = grammar_token_name(kind);
    return strchr(name, ' ') ? name : arena_format(arena, "`%s`", name);
}

static const char *describe_expected(Arena *arena, TokenSet expected) {
    LIST(const char *) choices = {0};
    if (has_all(expected, ONLY(POWER))) expected &= ~TOKENS_BINARY;
    for (int at = 0; at < COUNT_OF(summaries); at++) {
        if (!has_all(expected, summaries[at].tokens)) continue;
        expected &= ~summaries[at].tokens;
        if (summaries[at].words) LIST_PUSH(arena, choices, summaries[at].words);
    }
    for (int kind = 0; expected; kind++, expected >>= 1)
        if (expected & 1) LIST_PUSH(arena, choices, describe_kind(arena, kind));

    const char *text = "";
    for (int at = 0; at < choices.count; at++) {
        const char *separator = at == choices.count - 1 ? " or " : ", ";
        text = arena_format(arena, "%s%s%s", text, at ? separator : "", choices.items[at]);
    }
    return text;
}

static const char *describe_found(Parser *parser) {
    if (is_in(parser->token, ONLY(END) | ONLY(STRING))) return grammar_token_name(parser->token.kind);
    return parser_quote(parser, parser->token.span);
}

// A line end where a `;` could stand is far more often a lost `;` than anything else.
static bool explain_missing_semicolon(Parser *parser, TokenSet expected) {
    bool starts_anew = is_in(parser->token, STATEMENT_STARTS | TOKENS_ITEM | ONLY(RIGHT_BRACE) | ONLY(END));
    if (!starts_anew || !parser_starts_line(parser) || !has_all(expected, ONLY(SEMICOLON)) ||
        has_all(expected, STATEMENT_STARTS))
        return false;
    Span previous = parser->previous_token.span, end = {previous.source, previous.offset + previous.length};
    const char *rest = span_text(end) + strspn(span_text(end), " ");
    if (strncmp(rest, "//", 2) == 0 && rest[strcspn(rest, "\r\n") - 1] == ';')
        parser_error(parser, end, "expected `;`, but `//` starts a comment: on integers, `/` already rounds down");
    else
        parser_error(parser, end, "expected `;` at the end of this line");
    return parser->lacks_semicolon = true;
}

static bool ends_item(const Parser *parser) {
    return parser->token.kind == TOKEN_END ||
           (is_in(parser->token, TOKENS_ITEM) && span_column(parser->token.span) == 1);
}

// The cause may lie far from the token at which it shows.
static void note_open_bracket(Parser *parser) {
    if (!parser->open_brackets.count || !(ends_item(parser) || parser->token.kind == TOKEN_SEMICOLON)) return;
    Span bracket = parser->open_brackets.items[parser->open_brackets.count - 1];
    if (*span_text(bracket) == '{' && !ends_item(parser)) return;
    if (*span_text(bracket) == '{' && parser->suspect_brace.source) bracket = parser->suspect_brace;
    const char *text = arena_format(parser->arena, "this %s is not closed", parser_quote(parser, bracket));
    diagnostic_remark(parser->diagnostics, (Remark){bracket, text});
}

void explain_unexpected_token(Parser *parser, TokenSet expected) {
    if (parser->has_failed || explain_missing_semicolon(parser, expected)) return;
    // A parse that started in the middle of a block cannot know that a `}` is missing.
    if (parser->opening_token == TOKEN_OPEN_REST_OF_BLOCK && ends_item(parser) && !parser->open_brackets.count) return;
    const char *known = habits_explain(parser->arena, parser->token.span);
    if (!known) known = explain_known_mistake(parser, expected);
    if (known) {
        parser_error(parser, parser->token.span, "%s", known);
        return;
    }
    parser_error(parser, parser->token.span, "expected %s, found %s", describe_expected(parser->arena, expected),
                 describe_found(parser));
    note_open_bracket(parser);
}
