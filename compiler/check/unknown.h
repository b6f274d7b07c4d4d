// Errors for names that mean nothing, with what they may have meant. Each gives NULL.
#pragma once
#include "check/datum.h"

void *unknown_name(Checker *c, const AstExpression *node);
void *unknown_type(Checker *c, const AstType *node);
void *unknown_field(Checker *c, const AstExpression *node, Datum *base);
void *unknown_export(Checker *c, const Item *import, AstName name);

// Reports the unknown names inside a statement or an expression that has failed, since its evaluation may not have
// reached them.
void unknown_names_in(Checker *c, Span span);
