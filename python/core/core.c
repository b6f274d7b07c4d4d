#include "core.h"
#include "array.h"
#include "ctrl_c.h"
#include "entry.h"
#include "program.h"
#include "team.h"

Core core;

PyObject *core_text(const char *text) {
    return text ? PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace") : Py_NewRef(Py_None);
}

bool core_check(gpk_error *error) {
    if (!error) return true;
    PyObject *message = core_text(gpk_error_message(error));
    if (message)
        PyErr_SetObject(gpk_error_status(error) == GPK_ERROR_ARGUMENT ? PyExc_TypeError : core.run_error, message);
    Py_XDECREF(message);
    gpk_error_free(error);
    return false;
}

gpk_error *core_first_error(gpk_error *earlier, gpk_error *later) {
    if (earlier) gpk_error_free(later);
    return earlier ? earlier : later;
}

bool core_find_numpy(void) {
    PyObject *numpy = core.ndarray ? NULL : PyDict_GetItemString(PyImport_GetModuleDict(), "numpy");
    if (numpy && !core.asarray) core.asarray = PyObject_GetAttrString(numpy, "asarray");
    if (numpy && core.asarray) core.ndarray = PyObject_GetAttrString(numpy, "ndarray");
    if (numpy) PyErr_Clear(); // another thread may be halfway through the import
    return core.ndarray != NULL;
}

bool core_is_numpy(PyObject *object) {
    return core_find_numpy() && PyObject_TypeCheck(object, (PyTypeObject *)core.ndarray);
}

void core_free(PyObject *object) {
    PyTypeObject *type = Py_TYPE(object);
    ((freefunc)PyType_GetSlot(type, Py_tp_free))(object);
    Py_DECREF(type);
}

static PyObject *target_of(UNUSED PyObject *module, PyObject *name) {
    Device *device = team_is_named(name) ? device_at((DLDevice){DL_CPU}) : device_named(name);
    return device ? core_text(device->info->target) : NULL;
}

static PyMethodDef functions[] = {
    {"target_of", target_of, METH_O, "The `--target` that suits a device best, or for several the CPU."},
    {"restore_array", array_restore, METH_VARARGS, "Unpickles an Array."},
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "gpk._core", NULL, -1, functions};

static PyTypeObject *add_type(PyObject *module, PyType_Spec *spec) {
    PyTypeObject *type = (PyTypeObject *)PyType_FromSpec(spec);
    return type && PyModule_AddType(module, type) == 0 ? type : NULL;
}

static bool fill(PyObject *module) {
    core.run_error = PyErr_NewExceptionWithDoc("gpk.RunError", "An entry failed, or its device did.", NULL, NULL);
    return PyModule_AddObjectRef(module, "RunError", core.run_error) == 0 &&
           PyModule_AddStringConstant(module, "version", gpk_version()) == 0 &&
           (core.array_type = add_type(module, &array_spec)) && (core.program_type = add_type(module, &program_spec)) &&
           add_type(module, &entry_spec) && devices_start() && ctrl_c_start();
}

PyMODINIT_FUNC PyInit__core(void) {
    PyObject *module = PyModule_Create(&definition);
    if (module && !fill(module)) Py_CLEAR(module);
    return module;
}
