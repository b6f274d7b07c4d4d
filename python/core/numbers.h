// Python's numbers and nested lists, to elements and back.
#pragma once
#include "view.h"

// These fill an empty view with the wanted type. Floats round, and no other number may change.
bool numbers_read(PyObject *object, const Wanted *wanted, View *view);
// For a view in host memory. A scalar gives a number.
PyObject *numbers_list(const View *view);
// Replaces a dense view in host memory with one of another type, which must be able to hold its values.
bool numbers_convert(View *view, gpk_type type);
