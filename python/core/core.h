// gpk._core: the part of the Python package that a warm call runs through. It uses only the stable ABI.
//
//     entry.c    a call, from its arguments to its results      program.c  a compiled module
//     view.c     any array's elements, and moving them          device.c   the open devices, and their streams
//     borrow.c   views of buffers and of DLPack tensors         numbers.c  numbers and nested lists
//     array.c    gpk.Array                                      lend.c     its buffer and its DLPack
//     run.c      a call on one device                           team.c     one on several, or in pieces
//     unlocked.c giving up the GIL for either                   ctrl_c.c   SIGINT meanwhile
//
// A function that gives false or NULL has set an exception. All run with the GIL, unless they say otherwise.
#pragma once
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "gpk.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define UNUSED __attribute__((unused))

// These last as long as the process.
typedef struct {
    PyObject *run_error;
    PyTypeObject *array_type, *program_type;
    PyObject *ndarray, *asarray; // NumPy's, once something has imported it
} Core;

extern Core core;

// True for NULL. Otherwise frees the error, and raises it.
bool core_check(gpk_error *error);
// Of two errors, either of which may be NULL, keeps the earlier. It needs no GIL.
gpk_error *core_first_error(gpk_error *earlier, gpk_error *later);
// libgpk's texts are UTF-8, but for file names, which may be anything. NULL gives None.
PyObject *core_text(const char *text);
// Whether NumPy has been imported. gpk does not need it, and does not import it to ask.
bool core_find_numpy(void);
bool core_is_numpy(PyObject *object);
// Ends a `tp_dealloc`.
void core_free(PyObject *object);
