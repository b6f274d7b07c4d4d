// Applying a scalar operation to leaves, element by element.
#pragma once
#include "check/datum.h"

typedef struct Operation Operation;
struct Operation {
    Opcode opcode;
    Value *(*build)(Builder *b, const Operation *operation, Values operands); // NULL where the opcode says it all
    Scalar scalar;                                                            // for `build`
};

// The operands are typed leaves that `operation` takes. Those of lower rank are repeated.
Datum *elementwise_apply(Checker *c, Operation operation, Data operands);

// The same for operands, typed or not, that must have one element type among `kinds`.
Datum *elementwise_arithmetic(Checker *c, Operation operation, Data operands, Kinds kinds);
// Whether that holds of operands that have met each other.
bool elementwise_require_alike(Checker *c, Data operands, Kinds kinds);

Datum *elementwise_convert(Checker *c, Datum *leaf, Scalar scalar);

// Takes the elements of an array of constant shape from the first of `*scalars`, which moves past them.
Value *elementwise_pack(Checker *c, Scalar scalar, Shape shape, Values *scalars);
// The indices of the element at row-major position `number` in a constant shape.
Values elementwise_indices(Checker *c, Shape shape, int64_t number);
