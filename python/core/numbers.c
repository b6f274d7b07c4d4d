#include "numbers.h"
#include "formats/number.h"

enum { ITEMS_BETWEEN_SIGNALS = 1 << 16 };

// ---- One number ----

// A float parameter takes any integer that a double can come near.
static bool read_integer(PyObject *object, gpk_type type, Number *number) {
    int overflow;
    *number = PyLong_AsLongLongAndOverflow(object, &overflow);
    if (!overflow) return true;
    *number = PyLong_AsUnsignedLongLong(object);
    if (PyErr_Occurred() && type_is_float(type)) {
        PyErr_Clear();
        *number = PyLong_AsDouble(object);
    }
    bool fits = !PyErr_Occurred();
    PyErr_Clear();
    return fits;
}

static bool store_number(PyObject *object, const Wanted *wanted, char *element) {
    gpk_type type = wanted->parameter->type;
    bool is_float = PyFloat_Check(object);
    if (PyBool_Check(object) != (type == GPK_BOOL) || (is_float && !type_is_float(type)))
        return wanted_refuse(wanted, "%R is not of the type %s", object, gpk_type_name(type));
    Number number = is_float ? PyFloat_AsDouble(object) : 0;
    if ((is_float || read_integer(object, type, &number)) && number_store(type, number, element)) return true;
    return wanted_refuse(wanted, "%R is outside the range of %s", object, gpk_type_name(type));
}

static bool is_number(PyObject *object) { return PyFloat_Check(object) || PyLong_Check(object); }

static bool refuse_object(const Wanted *wanted, PyObject *object, const char *instead) {
    PyObject *name = PyType_GetName(Py_TYPE(object));
    if (name) wanted_refuse(wanted, "the argument has a value of the type %U in place of %s", name, instead);
    Py_XDECREF(name);
    return false;
}

// The scalars of array libraries, and their arrays of rank 0, have an `item`. So do their arrays of one element.
static bool read_number(PyObject *object, const Wanted *wanted, char *element) {
    if (is_number(object)) return store_number(object, wanted, element);
    PyObject *rank = PyObject_GetAttrString(object, "ndim");
    bool is_scalar = rank && PyObject_Not(rank) == 1 && PyObject_HasAttrString(object, "item");
    Py_XDECREF(rank);
    PyErr_Clear();
    PyObject *item = is_scalar ? PyObject_CallMethod(object, "item", NULL) : Py_NewRef(object);
    if (!item) return false;
    bool was_read = is_number(item) ? store_number(item, wanted, element) : refuse_object(wanted, item, "a number");
    Py_DECREF(item);
    return was_read;
}

// ---- Nested lists ----

// -1 for failure.
static Py_ssize_t length_of(PyObject *object, const Wanted *wanted) {
    if (PySequence_Check(object) && !PyUnicode_Check(object)) return PySequence_Size(object);
    refuse_object(wanted, object, "an array");
    return -1;
}

// Items are walked and not indexed, since an index is a label to some sequences, such as those of pandas.
static PyObject *next_item(PyObject *items) {
    PyObject *item = PyIter_Next(items);
    return item || PyErr_Occurred() ? item
                                    : PyErr_Format(PyExc_TypeError, "a sequence has fewer items than its length");
}

// By the first item on each axis. Below an empty list, the sizes stay 0.
static bool measure(PyObject *object, const Wanted *wanted, View *view, int axis) {
    if (axis == view->rank) return true;
    view->shape[axis] = length_of(object, wanted);
    if (view->shape[axis] <= 0) return view->shape[axis] == 0;
    PyObject *items = PyObject_GetIter(object), *first = items ? next_item(items) : NULL;
    bool was_measured = first && measure(first, wanted, view, axis + 1);
    Py_XDECREF(items);
    Py_XDECREF(first);
    return was_measured;
}

static bool read_axis(PyObject *object, const Wanted *wanted, const View *view, int axis, char *elements) {
    if (axis == view->rank) return read_number(object, wanted, elements);
    Py_ssize_t length = length_of(object, wanted);
    if (length < 0) return false;
    if (length != view->shape[axis])
        return wanted_refuse(wanted, "the argument has lists of both %zd and %zd items on axis %d",
                             (Py_ssize_t)view->shape[axis], length, axis);
    PyObject *items = PyObject_GetIter(object);
    bool was_read = items != NULL;
    for (Py_ssize_t i = 0; was_read && i < length; i++) {
        PyObject *item = i % ITEMS_BETWEEN_SIGNALS != 0 || PyErr_CheckSignals() == 0 ? next_item(items) : NULL;
        was_read = item && read_axis(item, wanted, view, axis + 1, elements + i * view->strides[axis]);
        Py_XDECREF(item);
    }
    Py_XDECREF(items);
    return was_read;
}

bool numbers_read(PyObject *object, const Wanted *wanted, View *view) {
    view->type = wanted->parameter->type;
    view->rank = wanted->parameter->rank;
    return measure(object, wanted, view, 0) && view_allocate(view) &&
           read_axis(object, wanted, view, 0, view->elements);
}

// ---- From elements ----

static PyObject *list_axis(const View *view, int axis, const char *elements) {
    if (axis == view->rank) {
        Number number = number_load(view->type, elements);
        if (type_is_float(view->type)) return PyFloat_FromDouble((double)number);
        if (view->type == GPK_BOOL) return PyBool_FromLong(number != 0);
        return number < 0 ? PyLong_FromLongLong((int64_t)number) : PyLong_FromUnsignedLongLong((uint64_t)number);
    }
    PyObject *list = PyList_New(view->shape[axis]);
    for (Py_ssize_t i = 0; list && i < view->shape[axis]; i++) {
        PyObject *item = list_axis(view, axis + 1, elements + i * view->strides[axis]);
        if (!item || PyList_SetItem(list, i, item) != 0) Py_CLEAR(list);
    }
    return list;
}

PyObject *numbers_list(const View *view) { return list_axis(view, 0, view->elements); }

bool numbers_convert(View *view, gpk_type type) {
    View from = *view;
    view->type = type;
    view->handle = NULL;
    bool has_room = view_allocate(view);
    size_t old_size = gpk_type_size(from.type), size = gpk_type_size(type), count = view_bytes(&from) / old_size;
    for (size_t i = 0; has_room && i < count; i++)
        number_store(type, number_load(from.type, from.elements + i * old_size), view->elements + i * size);
    view_release(&from);
    return has_room;
}
