// Assignments, which give a `var` a new value that differs from the old in the part assigned to.
#pragma once
#include "check/datum.h"

bool assign_run(Checker *c, const AstStatement *node);
