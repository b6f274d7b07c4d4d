// The functions of the prelude that are written in C. The rest are in stdlib/prelude.gpk.
#pragma once
#include "check/call.h"
#include "support/spelling.h"

enum { MANY_ARGUMENTS = 1 << 30 };

struct Primitive {
    const char *name;
    int least, most; // arguments
    Datum *(*call)(Checker *c, const Primitive *primitive, Data arguments);
    int variant; // tells apart the primitives that share a `call`
};

// Each table ends with a NULL name.
extern const Primitive number_primitives[], array_primitives[], parallel_primitives[], sort_primitives[];

const Primitive *primitive_find(const char *name);
void primitive_offer_names(Guess *guess);
bool primitive_takes_floats(const Primitive *primitive);

// ---- Arguments that many take ----

Datum *primitive_array(Checker *c, Datum *datum); // with a type
bool primitive_size(Checker *c, Datum *datum, Size *size);
int primitive_axis(Checker *c, Datum *datum, int rank); // -1 after failing
Datum *primitive_require_fixed(Checker *c, const Primitive *primitive, Datum *datum);
