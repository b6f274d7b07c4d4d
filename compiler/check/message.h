// `print` and `assert`.
#pragma once
#include "check/datum.h"

bool message_print(Checker *c, const AstStatement *node);
bool message_assert(Checker *c, const AstStatement *node);
