// The operators that evaluate all of their operands, and conversions.
#pragma once
#include "check/datum.h"

Datum *operator_unary(Checker *c, AstOperator operation, Datum *operand);
Datum *operator_binary(Checker *c, AstOperator operation, Datum *left, Datum *right); // not `&&`, `||` or `..`

// `T(x)`, where `type` is an element type.
Datum *operator_convert(Checker *c, Datum *datum, Datum *type);

// A scalar of any integer type as an i64, whose `size` is set.
Datum *operator_as_size(Checker *c, Datum *datum);
