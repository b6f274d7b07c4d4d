// Runs statements at compile time: they bind names, and build the IR of their effects.
#pragma once
#include "check/datum.h"

// After a refusal, it leaves the checker fit for statement_check_rest, which the caller must turn to.
bool statement_run(Checker *c, const AstStatement *node);
// Looks for more mistakes in a block, from the statement `first` on, and then fails. What uses a name that a refused
// `let` would have bound fails without a word.
void *statement_check_rest(Checker *c, const AstExpression *block, int first, bool wants_value);

// A block or an `if` of which no value is wanted: the body of a loop or a test, or an `if` statement.
bool statement_run_effect(Checker *c, const AstExpression *node);
