// Untyped values: exact arithmetic on integer constants, and how a value takes the type that it meets.
#pragma once
#include "check/datum.h"

Datum *untyped_integer(Checker *c, Wide number, bool lost_remainder); // fails outside -2^63 to 2^64 - 1
Datum *untyped_float(Checker *c, double number);

// An op on one or two untyped integer constants, exactly. Returns false if the op is not one that is done so.
bool untyped_fold(Checker *c, Opcode opcode, Data operands, Datum **result);

// Gives the untyped parts of `datum` the element types of those parts of `type`, and i64 or f32 where `type` is NULL
// or has no such part. Whether the rest fits `type` is left to the caller.
Datum *untyped_give(Checker *c, Datum *datum, Datum *type);
// Where it meets nothing.
Datum *untyped_settle(Checker *c, Datum *datum);
// To i64, u64 or f64, whichever loses nothing.
Datum *untyped_make_exact(Checker *c, Datum *datum);
// `f32(x)` and the like, which take any constant.
Datum *untyped_convert(Checker *c, Datum *leaf, Scalar scalar);

// The element type that the untyped among several data take from the others. It is untyped where all of them are.
Datum *untyped_common_type(Checker *c, Data data);
// Gives each datum that type, in place.
bool untyped_meet(Checker *c, Data data);
// The same, for an operation whose result always has a type.
bool untyped_unite(Checker *c, Data data);

// An operation on untyped operands alone works in i64 or f64, and its result is untyped again. `untyped_enter` is
// `untyped_meet` followed by that change, and `untyped_leave` takes what it left in `*origin`.
bool untyped_enter(Checker *c, Data operands, bool as_floats, const Untyped **origin);
Datum *untyped_leave(Checker *c, Datum *result, const Untyped *origin);

bool untyped_require_whole(Checker *c, Datum *leaf); // it has lost no remainder
void *untyped_fail_empty(Checker *c);
const char *untyped_describe(Checker *c, Datum *leaf);
