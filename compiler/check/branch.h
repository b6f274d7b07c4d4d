// Builds an `if`, and joins what its two sides give and assign.
//
//   Branch branch = branch_open(c, condition, assigned);
//   Datum *yes = …;
//   branch_switch(c, &branch);
//   Datum *no = …;
//   return branch_close(c, &branch, yes, no);
#pragma once
#include "check/datum.h"

typedef struct {
    Datum *condition;
    Locals assigned;        // the `var`s that either side may assign
    Data before, after_yes; // their values
} Branch;

Branch branch_open(Checker *c, Datum *condition, Locals assigned);
void branch_switch(Checker *c, Branch *branch);
Datum *branch_close(Checker *c, Branch *branch, Datum *yes, Datum *no); // both may be nothing
