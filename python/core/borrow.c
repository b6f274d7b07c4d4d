#include "borrow.h"
#include "array.h"
#include "numbers.h"
#include "spellings.h"

// gpk's name for a type, or NULL.
static const char *type_name(DLType type) {
    for (gpk_type known = 0; (int)known < TYPE_COUNT; known++) {
        DLType spelling = dlpack_type(known);
        if (memcmp(&spelling, &type, sizeof type) == 0) return gpk_type_name(known);
    }
    return NULL;
}

static bool accept(const Wanted *wanted, DLType type, int rank, View *view) {
    view->type = wanted->parameter->type;
    view->rank = wanted->parameter->rank;
    DLType right = dlpack_type(view->type);
    if (rank == view->rank && memcmp(&type, &right, sizeof type) == 0) return true;
    return wanted_refuse(wanted, "the argument is an array of rank %d and %s%s", rank,
                         type_name(type) ? "the type " : "a type that gpk lacks",
                         type_name(type) ? type_name(type) : "");
}

// ---- The buffer protocol ----

// A format is one letter, perhaps after a byte order. The width of a C type is whatever the exporter says.
static DLType parse_format(const char *format, Py_ssize_t size) {
    static const char *const letters[] = {
        [DL_INT] = "bhilqn", [DL_UINT] = "BHILQNc", [DL_FLOAT] = "efd", [DL_BOOL] = "?"};
    if (!format) format = "B";
    format += strspn(format, "@=<");
    for (size_t code = 0; code < sizeof letters / sizeof *letters; code++)
        if (letters[code] && strlen(format) == 1 && strchr(letters[code], *format)) return (DLType){code, 8 * size, 1};
    return (DLType){0};
}

static void release_buffer(PyObject *capsule) {
    Py_buffer *buffer = PyCapsule_GetPointer(capsule, NULL);
    PyBuffer_Release(buffer);
    PyMem_Free(buffer);
}

static Py_buffer *hold_buffer(PyObject *object, int flags, View *view) {
    Py_buffer *buffer = PyMem_Calloc(1, sizeof *buffer);
    view->owner = buffer ? PyCapsule_New(buffer, NULL, release_buffer) : PyErr_NoMemory();
    if (!view->owner) PyMem_Free(buffer);
    return view->owner && PyObject_GetBuffer(object, buffer, flags) == 0 ? buffer : NULL;
}

static bool read_buffer(const Py_buffer *buffer, DLType type, const Wanted *wanted, View *view) {
    if (!accept(wanted, type, buffer->ndim, view)) return false;
    view->elements = buffer->buf;
    for (int axis = 0; axis < view->rank; axis++) view->shape[axis] = buffer->shape[axis];
    view_set_dense_strides(view); // ctypes gives none
    for (int axis = 0; buffer->strides && axis < view->rank; axis++) view->strides[axis] = buffer->strides[axis];
    return (view->device = device_at((DLDevice){DL_CPU})) != NULL;
}

// NumPy has no format for some types, of which gpk knows one: the bfloat16 of ml_dtypes.
static bool borrow_unformatted(PyObject *object, const Wanted *wanted, View *view) {
    PyErr_Clear();
    view_release(view);
    PyObject *dtype = PyObject_GetAttrString(object, "dtype"), *name = dtype ? PyObject_Str(dtype) : NULL;
    bool is_bf16 = name && PyUnicode_CompareWithASCIIString(name, "bfloat16") == 0;
    const Py_buffer *buffer = name ? hold_buffer(object, PyBUF_STRIDES, view) : NULL;
    Py_XDECREF(dtype);
    Py_XDECREF(name);
    return buffer && read_buffer(buffer, is_bf16 ? dlpack_type(GPK_BF16) : (DLType){0}, wanted, view);
}

static bool borrow_buffer(PyObject *object, const Wanted *wanted, View *view) {
    const Py_buffer *buffer = hold_buffer(object, PyBUF_RECORDS_RO, view);
    if (!buffer) return core.ndarray && core_is_numpy(object) && borrow_unformatted(object, wanted, view);
    if (buffer->format && strspn(buffer->format, ">!")) return wanted_refuse(wanted, "the argument is big-endian");
    return read_buffer(buffer, parse_format(buffer->format, buffer->itemsize), wanted, view);
}

// ---- DLPack ----

static bool read_tensor(const DLTensor *tensor, const Wanted *wanted, View *view) {
    if (!accept(wanted, tensor->type, tensor->rank, view)) return false;
    view->elements = (char *)((uintptr_t)tensor->data + tensor->byte_offset);
    memcpy(view->shape, tensor->shape, view->rank * sizeof *view->shape);
    view_set_dense_strides(view);
    for (int axis = 0; tensor->strides && axis < view->rank; axis++)
        view->strides[axis] = (int64_t)((uint64_t)tensor->strides[axis] * gpk_type_size(view->type));
    if (!tensor->data && view_bytes(view) > 0) return wanted_refuse(wanted, "the argument has no elements behind it");
    return (view->device = device_at(tensor->device)) != NULL;
}

static bool read_versioned(const DLVersioned *versioned, const Wanted *wanted, View *view) {
    if (versioned->version.major == DL_MAJOR) return read_tensor(&versioned->tensor, wanted, view);
    return wanted_refuse(wanted, "the argument is of DLPack %u, and gpk knows only %d", versioned->version.major,
                         DL_MAJOR);
}

// A producer from before DLPack 1.0 takes no `max_version`.
static PyObject *ask_for_capsule(PyObject *object, PyObject *stream) {
    PyObject *method = PyObject_GetAttrString(object, "__dlpack__"), *none = PyTuple_New(0), *capsule = NULL;
    PyObject *options = Py_BuildValue("{sOs(ii)}", "stream", stream, "max_version", DL_MAJOR, DL_MINOR);
    if (method && none && options && !(capsule = PyObject_Call(method, none, options)) &&
        PyErr_ExceptionMatches(PyExc_TypeError)) {
        PyErr_Clear();
        if (PyDict_DelItemString(options, "max_version") == 0) capsule = PyObject_Call(method, none, options);
    }
    Py_XDECREF(method);
    Py_XDECREF(none);
    Py_XDECREF(options);
    return capsule;
}

// The producer makes the elements ready on the default stream. The capsule is only held, not consumed, so its own
// destructor ends the loan.
static bool borrow_capsule(PyObject *object, const Device *device, const Wanted *wanted, View *view) {
    view->needs_wait = !device_is_host(device);
    long number = device->place.type == DL_CUDA ? DL_CUDA_DEFAULT_STREAM : 0;
    PyObject *stream = view->needs_wait ? PyLong_FromLong(number) : Py_NewRef(Py_None);
    PyObject *capsule = view->owner = stream ? ask_for_capsule(object, stream) : NULL;
    Py_XDECREF(stream);
    if (!capsule) return false;
    if (PyCapsule_IsValid(capsule, DL_CAPSULE))
        return read_versioned(PyCapsule_GetPointer(capsule, DL_CAPSULE), wanted, view);
    if (PyCapsule_IsValid(capsule, DL_LEGACY_CAPSULE))
        return read_tensor(&((DLLegacy *)PyCapsule_GetPointer(capsule, DL_LEGACY_CAPSULE))->tensor, wanted, view);
    return wanted_refuse(wanted, "the argument's __dlpack__ gives no DLPack capsule");
}

// ---- DLPack's C exchange, which is quicker and names the producer's stream ----

static const DLExchange *find_exchange(PyObject *object) {
    PyObject *capsule = PyObject_GetAttrString((PyObject *)Py_TYPE(object), "__dlpack_c_exchange_api__");
    const DLExchange *exchange = capsule ? PyCapsule_GetPointer(capsule, "dlpack_exchange_api") : NULL;
    Py_XDECREF(capsule);
    PyErr_Clear();
    while (exchange && exchange->version.major != DL_MAJOR) exchange = exchange->older;
    return exchange;
}

static void delete_tensor(DLVersioned *versioned) {
    if (versioned->deleter) versioned->deleter(versioned);
}

static void release_tensor(PyObject *capsule) { delete_tensor(PyCapsule_GetPointer(capsule, NULL)); }

static bool borrow_exchanged(PyObject *object, const DLExchange *exchange, const Wanted *wanted, View *view) {
    DLVersioned *versioned;
    if (exchange->export_unordered(object, &versioned) != 0) return false;
    if (!(view->owner = PyCapsule_New(versioned, NULL, release_tensor))) {
        delete_tensor(versioned);
        return false;
    }
    if (!read_versioned(versioned, wanted, view)) return false;
    DLDevice place = view->device->place;
    if (place.type != DL_CPU && exchange->current_stream(place.type, place.index, &view->stream) != 0) return false;
    if ((intptr_t)view->stream == DL_CUDA_DEFAULT_STREAM) view->stream = NULL;
    return true;
}

// ---- Choosing among them ----

// In host memory a buffer is much the quicker, but its protocol has fewer types.
static bool borrow_buffer_or_capsule(PyObject *object, const Wanted *wanted, View *view) {
    DLDevice place;
    PyObject *pair = PyObject_CallMethod(object, "__dlpack_device__", NULL);
    bool was_parsed = pair && PyArg_Parse(pair, "(ii)", &place.type, &place.index);
    Py_XDECREF(pair);
    Device *device = was_parsed ? device_at(place) : NULL;
    if (!device) return false;
    if (place.type == DL_CPU && PyObject_CheckBuffer(object)) {
        if (borrow_buffer(object, wanted, view)) return true;
        PyErr_Clear();
        view_release(view);
    }
    return borrow_capsule(object, device, wanted, view);
}

static bool borrow_tensor(PyObject *object, const Wanted *wanted, View *view) {
    const DLExchange *exchange = find_exchange(object);
    return exchange ? borrow_exchanged(object, exchange, wanted, view) : borrow_buffer_or_capsule(object, wanted, view);
}

typedef bool Borrower(PyObject *object, const Wanted *wanted, View *view);

// Borrows what a method of the object gives.
static bool borrow_through(PyObject *object, const char *method, Borrower *borrow, const Wanted *wanted, View *view) {
    PyObject *other = PyObject_CallMethod(object, method, NULL);
    bool was_borrowed = other && borrow(other, wanted, view);
    Py_XDECREF(other);
    return was_borrowed;
}

// PyTorch may put off negating a tensor, and DLPack then shows the elements with the wrong sign.
static bool is_lazily_negated(PyObject *object) {
    PyObject *answer = PyObject_HasAttrString(object, "is_neg") ? PyObject_CallMethod(object, "is_neg", NULL) : NULL;
    Py_XDECREF(answer);
    PyErr_Clear();
    return answer == Py_True;
}

bool borrow_argument(PyObject *object, const Wanted *wanted, View *view) {
    if (wanted->parameter->rank == 0 || PyList_Check(object) || PyTuple_Check(object))
        return numbers_read(object, wanted, view);
    if (Py_IS_TYPE(object, core.array_type)) {
        View own = *view = array_view(object);
        return accept(wanted, dlpack_type(own.type), own.rank, view);
    }
    if (core_is_numpy(object)) return borrow_buffer(object, wanted, view);
    if (PyObject_HasAttrString(object, "__dlpack_device__"))
        return is_lazily_negated(object) ? borrow_through(object, "resolve_neg", borrow_tensor, wanted, view)
                                         : borrow_tensor(object, wanted, view);
    if (PyObject_CheckBuffer(object)) return borrow_buffer(object, wanted, view);
    if (PyObject_HasAttrString(object, "__array__"))
        return borrow_through(object, "__array__", borrow_buffer, wanted, view);
    return numbers_read(object, wanted, view);
}
