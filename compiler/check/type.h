// Written types, and fitting a datum to a type.
#pragma once
#include "check/datum.h"

// The type that `node` stands for in the current frame, whose size and type variables are bound.
Datum *type_evaluate(Checker *c, const AstType *node);
// The same with `_` for each size and DATUM_ANY for each type variable, so that it needs nothing bound.
Datum *type_outline(Checker *c, const AstType *node);
// The type that a struct's name stands for.
Datum *type_of_record(Checker *c, Item *item);

// If `size` introduces a size variable, gives it and the constant that is added to it. Otherwise `*variable` is NULL.
bool type_size_variable(Checker *c, const AstExpression *size, const Local **variable, int64_t *offset);
// Builds the check that a size leaves room for that constant.
void type_check_offset(Checker *c, Value *size, const Local *variable, int64_t offset);
// Binds the size variables that `node` introduces, from an argument that fits its outline.
bool type_bind_sizes(Checker *c, const AstType *node, Datum *argument);

// Whether each argument fits its type, which may be NULL for any, but for sizes. If so, the type variables are bound.
// Sets `c->failed` where a type itself is wrong.
bool type_bind_elements(Checker *c, AstTypes types, Data arguments);

// Fails unless the two differ in their sizes alone.
bool type_require_form(Checker *c, Datum *datum, Datum *type);
// `datum` where a `type` is needed: its untyped parts take the type, and its sizes are checked.
Datum *type_conform(Checker *c, Datum *datum, Datum *type);

bool type_find_scalar(const char *name, Scalar *scalar);
