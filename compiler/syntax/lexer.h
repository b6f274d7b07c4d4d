// Source text to the grammar's tokens. Comments go to the file's list.
#pragma once
#include "syntax/tokens.h"

// Skips a byte-order mark, and refuses UTF-16.
void lexer_start(Parser *parser);

// Returns the next token's kind. Once anything has been reported, that is the error token, which ends the parse.
int lexer_next(GRAMMAR_STYPE *value, Extent *extent, Parser *parser);
// Moves `parser->token` on, for one who is not the grammar.
void lexer_skip(Parser *parser);
