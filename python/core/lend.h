// The methods by which other libraries borrow an Array's elements.
#pragma once
#include "core.h"

int lend_buffer(PyObject *array, Py_buffer *buffer, int flags);
PyObject *lend_dlpack(PyObject *array, PyObject *arguments, PyObject *keywords);
PyObject *lend_dlpack_device(PyObject *array, PyObject *none);
