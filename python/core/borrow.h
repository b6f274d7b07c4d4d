// Reads an argument. Its elements stay where they are, unless they are Python's own numbers.
#pragma once
#include "view.h"

// Fills an empty view, which is fit to release even after a failure. Refuses an array of another type or rank.
bool borrow_argument(PyObject *object, const Wanted *wanted, View *view);
