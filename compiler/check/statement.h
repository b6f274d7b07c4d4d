// Runs statements at compile time: they bind names, and build the IR of their effects.
#pragma once
#include "check/datum.h"

bool statement_run(Checker *c, const AstStatement *node);

// A block or an `if` of which no value is wanted: the body of a loop or a test, or an `if` statement.
bool statement_run_effect(Checker *c, const AstExpression *node);
