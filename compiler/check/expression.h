// Evaluates expressions, building the IR that computes them.
#pragma once
#include "check/datum.h"

// The result may be untyped, a function or nothing.
Datum *expression_evaluate(Checker *c, const AstExpression *node);
Datum *expression_condition(Checker *c, const AstExpression *node); // a scalar bool

// The value of a `const`, which is built once in each function, before whatever op is open.
Datum *expression_constant(Checker *c, Item *item);
// Calls `evaluate` in a frame for `item`, outside any op, and keeps the result in the item. Refuses a cycle.
Datum *expression_evaluate_item(Checker *c, Item *item, Datum *(*evaluate)(Checker *c, Item *item));

// The item `import.name`, if the importer may use it.
Item *expression_find_export(Checker *c, const Item *import, AstName name);
// Which field of `base` an AST_FIELD or AST_TUPLE_FIELD names, or -1 after failing.
int expression_find_field(Checker *c, const AstExpression *node, Datum *base);

// The span of a block's last expression, or else of the block.
Span expression_value_span(const AstExpression *block);
