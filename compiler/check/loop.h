// Ranges, and the constructs that repeat a body: `map`, `for` and `while`.
#pragma once
#include "check/datum.h"

Datum *loop_range(Checker *c, const AstExpression *node);
Datum *loop_map(Checker *c, const AstExpression *node);
bool loop_for(Checker *c, const AstStatement *node);
bool loop_while(Checker *c, const AstStatement *node);

// `break` sets a flag, which is a hidden `var` of its loop. What follows runs only if the flag is clear.
void loop_set_flag(Checker *c, const Local *flag, bool has_broken);
Datum *loop_goes_on(Checker *c, const Local *flag);
