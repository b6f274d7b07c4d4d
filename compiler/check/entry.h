// Checks a function on its own, from the types of its parameters.
#pragma once
#include "check/datum.h"

// For the function of the current frame. A generic one has only its signature checked. For any other, the IR function
// takes an `argument` for each leaf of the parameters, and `entry` gets the ports of an entry.
bool entry_check_function(Checker *c, Entry *entry);
