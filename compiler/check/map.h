// Builds a `map` around data, for the `map` expression and for every view of an array.
//
//   Values indices = map_open(c, shape);
//   return map_close(c, shape, datum_row(c, array, …));
#pragma once
#include "check/datum.h"

// With no axes, these build nothing, and the item is the result.
Values map_open(Checker *c, Shape shape);
Datum *map_close(Checker *c, Shape shape, Datum *item);

// `item` repeated along new first axes.
Datum *map_repeat(Checker *c, Shape shape, Datum *item);
// The same elements in row-major order, with `shape` in place of the first `axes`. Their counts agree.
Datum *map_reshape(Checker *c, Datum *array, int axes, Shape shape);
Datum *map_flatten(Checker *c, Datum *array, int axes);
// The row-major position of `indices` in `shape`.
Value *map_position(Checker *c, Shape shape, Values indices);
