#include "program.h"
#include "numbers.h"

static PyObject *program_new(PyTypeObject *type, PyObject *arguments, UNUSED PyObject *keywords) {
    const char *bytes;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(arguments, "y#", &bytes, &size)) return NULL;
    Program *program = PyObject_New(Program, type);
    if (program && !core_check(gpk_module_load_memory(bytes, size, &program->module))) Py_CLEAR(program);
    return (PyObject *)program;
}

static void program_dealloc(Program *program) {
    gpk_module_free(program->module);
    core_free((PyObject *)program);
}

const gpk_entry *program_find_entry(PyObject *program, const char *name) {
    bool is_program = Py_IS_TYPE(program, core.program_type);
    const gpk_entry *entry = is_program ? gpk_module_find_entry(((Program *)program)->module, name) : NULL;
    if (!entry) PyErr_Format(core.run_error, "the module has no entry `%s`", name);
    return entry;
}

// ---- Listing ----

static PyObject *default_of(const gpk_value_info *value) {
    if (!value->has_default) return Py_NewRef(Py_None);
    View view = {value->type, value->rank, .elements = (char *)value->default_elements};
    memcpy(view.shape, value->default_shape, value->rank * sizeof *view.shape);
    view_set_dense_strides(&view);
    return numbers_list(&view);
}

// Takes over both. NULL for either is a failure.
static PyObject *append(PyObject *list, PyObject *item) {
    if (list && (!item || PyList_Append(list, item) != 0)) Py_CLEAR(list);
    Py_XDECREF(item);
    return list;
}

static PyObject *list_values(const gpk_entry *entry, const gpk_value_info *(*value_at)(const gpk_entry *, int)) {
    PyObject *list = PyList_New(0);
    const gpk_value_info *value;
    for (int i = 0; list && (value = value_at(entry, i)); i++)
        list =
            append(list, Py_BuildValue("NNN", core_text(value->name), core_text(value->spelling), default_of(value)));
    return list;
}

static PyObject *program_entries(Program *program, UNUSED PyObject *none) {
    PyObject *list = PyList_New(0);
    const gpk_entry *entry;
    for (int i = 0; list && (entry = gpk_module_entry(program->module, i)); i++)
        if (!entry->is_test)
            list = append(list,
                          Py_BuildValue("NNNN", core_text(entry->name), core_text(entry->doc),
                                        list_values(entry, gpk_entry_parameter), list_values(entry, gpk_entry_result)));
    return list;
}

static PyObject *program_reduce(Program *program, UNUSED PyObject *none) {
    size_t size;
    const void *bytes = gpk_module_bytes(program->module, &size);
    return Py_BuildValue("O(y#)", core.program_type, bytes, (Py_ssize_t)size);
}

static PyMethodDef methods[] = {
    {"entries", (PyCFunction)program_entries, METH_NOARGS},
    {"__reduce__", (PyCFunction)program_reduce, METH_NOARGS},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_new, program_new}, {Py_tp_dealloc, program_dealloc}, {Py_tp_methods, methods}, {0}};

PyType_Spec program_spec = {"gpk._core.Program", sizeof(Program), 0, Py_TPFLAGS_DEFAULT, slots};
