// Local names: binding them, and the `var`s that branches and loops carry.
//
// The slot of a `var` holds its current values under its declared sizes, with `_` for those that may change.
#pragma once
#include "check/datum.h"

Datum *variable_read(Checker *c, const Local *local);
void variable_write(Checker *c, const Local *local, Datum *datum); // of a `var`
// Gives the IR values this name unless they have one, and makes an i64 an unknown that sizes can be written in.
Datum *variable_name(Checker *c, Datum *datum, const char *name);

// Binds the local of a name in a pattern, or of a parameter. For a `var`, `datum` has the declared sizes.
bool variable_bind_name(Checker *c, const void *node, Datum *datum);
bool variable_bind(Checker *c, const AstPattern *pattern, Datum *datum);
void variable_bind_faulty(Checker *c, const AstPattern *pattern);
// The fields of a tuple, or the rows of an array, that a tuple of `count` patterns or places takes.
bool variable_split(Checker *c, Datum *datum, int count, Data *parts);

Data variables_save(Checker *c, Locals locals);
void variables_restore(Checker *c, Locals locals, Data saved);
Values variables_values(Checker *c, Data saved);
// Gives the `var`s new values from the first of `*values`, which moves past them.
void variables_take(Checker *c, Locals locals, Values *values);
