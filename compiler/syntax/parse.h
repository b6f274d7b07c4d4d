// Source text to a syntax tree.
//
// Each function returns NULL after reporting mistakes. The tree lives in `arena`, and points
// into `source`.
#pragma once
#include "support/diagnostic.h"
#include "syntax/ast.h"

// The most expressions, types, patterns and pairs of parentheses that may lie inside each other. `a + b + c` nests
// too: each operator holds the ones to its left.
enum { SYNTAX_NESTING_LIMIT = 2048 };

AstFile *syntax_parse_file(Arena *arena, Diagnostics *diagnostics, const Source *source);

// The whole source is one expression, as the value of a `-D` is.
AstExpression *syntax_parse_expression(Arena *arena, Diagnostics *diagnostics, const Source *source);
