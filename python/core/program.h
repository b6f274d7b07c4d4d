// A compiled module, as a Python object.
#pragma once
#include "core.h"

typedef struct {
    PyObject ob_base;
    gpk_module *module;
} Program;

extern PyType_Spec program_spec;

// The entry of that name in a Program.
const gpk_entry *program_find_entry(PyObject *program, const char *name);
