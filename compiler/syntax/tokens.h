// Sets of the grammar's tokens.
#pragma once
#include "syntax/grammar.h"

#define TOKEN_SET(name) ((TokenSet)1 << TOKEN_##name)
#define TOKENS_BETWEEN(first, last) (2 * TOKEN_SET(last) - TOKEN_SET(first))

#define TOKENS_KEYWORD TOKENS_BETWEEN(ASSERT, WHILE)
#define TOKENS_BINARY TOKENS_BETWEEN(POWER, COMPARISON)
#define TOKENS_CLOSING TOKENS_BETWEEN(RIGHT_PARENTHESIS, RIGHT_BRACE)
#define TOKENS_ITEM                                                                                                    \
    (TOKEN_SET(FN) | TOKEN_SET(ENTRY) | TOKEN_SET(CONST) | TOKEN_SET(STRUCT) | TOKEN_SET(IMPORT) | TOKEN_SET(TEST))
#define TOKENS_LITERAL (TOKENS_BETWEEN(STRING, FLOAT) | TOKEN_SET(TRUE) | TOKEN_SET(FALSE))

static inline bool token_is_in(int kind, TokenSet set) { return (set >> kind) & 1; }
