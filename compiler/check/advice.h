// What a mistake most likely meant, and how to write that.
//
// The checker's parts decide what is wrong. Where the syntax tells more than the values do, the part that holds the
// syntax calls one of these right after the failure, which adds remarks to it. None of them decides anything.
#pragma once
#include "check/datum.h"

void advise_on_operands(Checker *c, const AstExpression *node, Datum *left, Datum *right);
void advise_on_condition(Checker *c, const AstExpression *node, Datum *condition, bool is_operand);
void advise_on_call(Checker *c, const AstExpression *node, Datum *callee, Data arguments);
void advise_on_key(Checker *c, Datum *key);
void advise_on_indexing(Checker *c, const AstExpression *node, Datum *base);
// The current frame's function gave `result` where it declares `declared`.
void advise_on_result(Checker *c, Datum *result, Datum *declared);
void advise_on_sizes(Checker *c, Size first, Size second);
void advise_on_immutable(Checker *c, const Note *name);
// The variable, which holds `old`, cannot take `value`.
void advise_on_assignment(Checker *c, const Local *variable, Datum *old, const AstExpression *node, Datum *value);

// The position for the check of an index or a slice. A negative literal fails only when the program runs, so the advice
// goes with the position.
const Position *advise_on_index(Checker *c, const AstExpression *base, const AstIndex *index, int axis);

// The text of a node if it is short and on one line, or else `...`.
const char *advice_quote(Checker *c, Span span);
