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
    for (uint8_t code = 0; code < sizeof letters / sizeof *letters; code++)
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

// What to pass as `stream`, for the producer to make the elements ready on the default one.
static PyObject *default_stream_for(PyObject *object) {
    DLDevice place;
    PyObject *pair = PyObject_CallMethod(object, "__dlpack_device__", NULL);
    bool was_parsed = pair && PyArg_Parse(pair, "(ii)", &place.type, &place.index);
    Py_XDECREF(pair);
    Device *device = was_parsed ? device_at(place) : NULL;
    if (!device) return NULL;
    if (device_is_host(device)) return Py_NewRef(Py_None);
    return PyLong_FromLong(device->place.type == DL_CUDA ? DL_CUDA_DEFAULT_STREAM : 0);
}

// The capsule is only held, not consumed, so its own destructor ends the loan.
static bool borrow_capsule(PyObject *object, const Wanted *wanted, View *view) {
    PyObject *stream = default_stream_for(object);
    PyObject *capsule = view->owner = stream ? ask_for_capsule(object, stream) : NULL;
    view->needs_wait = stream != Py_None;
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

bool borrow_argument(PyObject *object, const Wanted *wanted, View *view) {
    if (wanted->parameter->rank == 0 || PyList_Check(object) || PyTuple_Check(object))
        return numbers_read(object, wanted, view);
    if (Py_IS_TYPE(object, core.array_type)) {
        View own = *view = array_view(object);
        return accept(wanted, dlpack_type(own.type), own.rank, view);
    }
    if (core_is_numpy(object)) return borrow_buffer(object, wanted, view);
    const DLExchange *exchange = find_exchange(object);
    if (exchange) return borrow_exchanged(object, exchange, wanted, view);
    if (PyObject_HasAttrString(object, "__dlpack__")) return borrow_capsule(object, wanted, view);
    return PyObject_CheckBuffer(object) ? borrow_buffer(object, wanted, view) : numbers_read(object, wanted, view);
}
