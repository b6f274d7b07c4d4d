#include "array.h"
#include "lend.h"
#include "numbers.h"
#include "spellings.h"

// ---- Making and freeing ----

PyObject *array_of_view(const View *view) {
    Array *array = PyObject_New(Array, core.array_type);
    if (!array) return NULL;
    array->view = *view;
    array->lent_to = NULL;
    Py_XINCREF(view->owner);
    return (PyObject *)array;
}

PyObject *array_of_handle(Device *device, gpk_array *handle) {
    View view = view_of_handle(device, handle);
    PyObject *array = array_of_view(&view);
    if (!array) device_discard_array(device, handle, NULL);
    return array;
}

static void array_dealloc(Array *array) {
    if (!array->view.owner) device_discard_array(array->view.device, array->view.handle, array->lent_to);
    view_release(&array->view);
    core_free((PyObject *)array);
}

View array_view(PyObject *array) {
    View view = ((Array *)array)->view;
    view.owner = Py_NewRef(array);
    return view;
}

// ---- Attributes ----

PyObject *array_tuple(const int64_t *numbers, int count, int64_t unit) {
    PyObject *tuple = PyTuple_New(count);
    for (int i = 0; tuple && i < count; i++) {
        PyObject *number = PyLong_FromLongLong(numbers[i] / unit);
        if (!number || PyTuple_SetItem(tuple, i, number) != 0) Py_CLEAR(tuple);
    }
    return tuple;
}

static PyObject *get_shape(Array *self, UNUSED void *none) { return array_tuple(self->view.shape, self->view.rank, 1); }
static PyObject *get_ndim(Array *self, UNUSED void *none) { return PyLong_FromLong(self->view.rank); }
static PyObject *get_dtype(Array *self, UNUSED void *none) { return core_text(gpk_type_name(self->view.type)); }
static PyObject *get_device(Array *self, UNUSED void *none) { return core_text(self->view.device->info->name); }
static Py_ssize_t get_length(Array *self) { return self->view.shape[0]; }

// ---- What needs the elements on the host ----

static PyObject *with_elements(PyObject *array, PyObject *(*use)(PyObject *array, View *elements)) {
    View view = array_view(array);
    PyObject *result = view_download(&view) ? use(array, &view) : NULL;
    view_release(&view);
    return result;
}

static PyObject *make_list(UNUSED PyObject *array, View *view) { return numbers_list(view); }

static PyObject *make_text(PyObject *array, View *view) {
    char *literal = gpk_format_literal(view->type, view->rank, view->shape, view->elements, true);
    if (!literal) return PyErr_NoMemory();
    PyObject *text = PyUnicode_FromFormat("gpk.Array(%s, dtype='%s', device='%s')", literal, gpk_type_name(view->type),
                                          ((Array *)array)->view.device->info->name);
    free(literal);
    return text;
}

static PyObject *make_numpy(PyObject *array, View *view) {
    if (view->type == GPK_BF16 && !numbers_convert(view, GPK_F32)) return NULL;
    PyObject *exporter = view->owner == array ? Py_NewRef(array) : array_of_view(view);
    PyObject *result = exporter ? PyObject_CallFunctionObjArgs(core.asarray, exporter, NULL) : NULL;
    Py_XDECREF(exporter);
    return result;
}

static PyObject *make_pickle(UNUSED PyObject *array, View *view) {
    PyObject *module = PyImport_ImportModule("gpk._core");
    if (!module) return NULL;
    PyObject *pickle =
        Py_BuildValue("N(iNy#)", PyObject_GetAttrString(module, "restore_array"), view->type,
                      array_tuple(view->shape, view->rank, 1), view->elements, (Py_ssize_t)view_bytes(view));
    Py_DECREF(module);
    return pickle;
}

static PyObject *array_tolist(PyObject *self, UNUSED PyObject *none) { return with_elements(self, make_list); }
static PyObject *array_reduce(PyObject *self, UNUSED PyObject *none) { return with_elements(self, make_pickle); }
static PyObject *array_repr(PyObject *self) { return with_elements(self, make_text); }
PyObject *array_to_numpy(PyObject *array) { return with_elements(array, make_numpy); }

// NumPy comes here only for what has no buffer, and converts the result to `dtype` itself.
static PyObject *array_array(PyObject *self, PyObject *arguments, PyObject *keywords) {
    PyObject *dtype = Py_None, *copy = Py_None;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "|OO", (char *[]){"dtype", "copy", NULL}, &dtype, &copy))
        return NULL;
    if (!core_find_numpy()) return PyErr_Format(PyExc_ImportError, "NumPy has not been imported");
    const View *view = &((Array *)self)->view;
    bool is_shared = view_is_on_host(view) && view->type != GPK_BF16;
    if (copy == Py_False && !is_shared) return PyErr_Format(PyExc_ValueError, "NumPy needs a copy of this array");
    PyObject *result = array_to_numpy(self);
    if (!result || copy != Py_True || !is_shared) return result;
    PyObject *copied = PyObject_CallMethod(result, "copy", NULL);
    Py_DECREF(result);
    return copied;
}

PyObject *array_restore(UNUSED PyObject *module, PyObject *arguments) {
    View view = {0};
    PyObject *shape, *array = NULL;
    const char *bytes;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(arguments, "IO!y#", &view.type, &PyTuple_Type, &shape, &bytes, &size)) return NULL;
    bool is_valid = (unsigned)view.type < TYPE_COUNT && PyTuple_Size(shape) > 0 && PyTuple_Size(shape) <= GPK_MAX_RANK;
    for (; is_valid && view.rank < PyTuple_Size(shape); view.rank++)
        is_valid = (view.shape[view.rank] = PyLong_AsLongLong(PyTuple_GetItem(shape, view.rank))) >= 0;
    if (!is_valid || view_bytes(&view) != size) return PyErr_Format(PyExc_ValueError, "a pickled gpk.Array is damaged");
    if ((view.device = device_at((DLDevice){DL_CPU})) && view_allocate(&view)) {
        memcpy(view.elements, bytes, size);
        array = array_of_view(&view);
    }
    view_release(&view);
    return array;
}

// ---- The type ----

#define WITH_KEYWORDS(function) (PyCFunction)(void (*)(void))(function), METH_VARARGS | METH_KEYWORDS

static PyMethodDef methods[] = {
    {"tolist", array_tolist, METH_NOARGS, "tolist($self)\n--\n\nThe elements, as nested lists of Python's numbers."},
    {"__array__", WITH_KEYWORDS(array_array), "__array__($self, dtype=None, copy=None)\n--\n\n"},
    {"__dlpack__", WITH_KEYWORDS(lend_dlpack),
     "__dlpack__($self, *, stream=None, max_version=None, dl_device=None, copy=None)\n--\n\n"},
    {"__dlpack_device__", lend_dlpack_device, METH_NOARGS},
    {"__reduce__", array_reduce, METH_NOARGS},
    {0},
};

static PyGetSetDef attributes[] = {
    {"shape", (getter)get_shape, NULL, "The size of each axis."},
    {"ndim", (getter)get_ndim, NULL, "The number of axes."},
    {"dtype", (getter)get_dtype, NULL, "The type of the elements, as gpk spells it: 'f32'."},
    {"device", (getter)get_device, NULL, "Where the elements are: 'cpu', 'cuda:0'."},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_doc, "A result on its device. Pass it to another entry, to `from_dlpack` or to `numpy.asarray`."},
    {Py_tp_dealloc, array_dealloc},
    {Py_tp_repr, array_repr},
    {Py_tp_methods, methods},
    {Py_tp_getset, attributes},
    {Py_mp_length, get_length},
    {Py_bf_getbuffer, lend_buffer},
    {0},
};

PyType_Spec array_spec = {"gpk.Array", sizeof(Array), 0,
                          Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
