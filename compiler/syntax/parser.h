// The state of one parse, shared by its parts:
//
//   lexer.re    text to tokens, with literal.c for the values of numbers and strings
//   grammar.y   tokens to calls of the constructors in construct.c
//   explain.c   the message for a token that the grammar cannot take, with habits.c
//   parse.c     goes on after a mistake
#pragma once
#include "syntax/parse.h"

// What the grammar tracks for each symbol: its text, and how many levels of nesting it holds.
typedef struct {
    Span span;
    int height;
} Extent;

typedef uint64_t TokenSet; // bit k stands for the token of kind k

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const Source *source;
    bool has_failed;
    int error_offset;
    bool lacks_semicolon; // that was the mistake, so a statement starts at `token`
    bool is_not_text;     // the mistake was in the encoding, so there is no use in going on

    int opening_token; // given to the grammar ahead of the text, to say what the text is
    int offset;        // of the next byte to read
    Token token, previous_token;
    LIST(Span) open_brackets;
    Span suspect_brace; // the item's first `{` whose `}` is indented less, as if it were meant for an outer one
    int next_comment;   // the first of `file->comments` that no item has looked at

    AstFile *file;
    AstExpression *expression;
} Parser;

// Reports a mistake and ends the parse at the next token. Only the first call has an effect.
void parser_error(Parser *parser, Span span, const char *format, ...) __attribute__((format(printf, 3, 4)));
void parser_refuse_nesting(Parser *parser, Span span);

// Whether `token` is the first on its line.
bool parser_starts_line(const Parser *parser);

// The text of `span` in backquotes, shortened if it is long.
const char *parser_quote(Parser *parser, Span span);
