// gpk.Array: a dense view as a Python object.
#pragma once
#include "view.h"

typedef struct {
    PyObject ob_base;
    View view;     // without an `owner`, the Array owns the `handle`
    void *lent_to; // side streams, as device.h counts them
} Array;

extern PyType_Spec array_spec;

// Takes over the handle, even when it fails.
PyObject *array_of_handle(Device *device, gpk_array *handle);
// Shares the view's owner.
PyObject *array_of_view(const View *view);
// A view that keeps the Array alive.
View array_view(PyObject *array);

// Shares host memory, and copies from any other. bf16 becomes f32. NumPy must have been imported.
PyObject *array_to_numpy(PyObject *array);
// Sizes or strides, each divided by `unit`.
PyObject *array_tuple(const int64_t *numbers, int count, int64_t unit);
PyObject *array_restore(PyObject *module, PyObject *arguments);
