// The message for a token that the grammar cannot take.
#pragma once
#include "syntax/parser.h"

// Reports `parser->token`, given the tokens that could have stood in its place.
void explain_unexpected_token(Parser *parser, TokenSet expected);
