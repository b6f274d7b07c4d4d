#include "lend.h"
#include "array.h"
#include "spellings.h"

// ---- The buffer protocol ----

_Static_assert(sizeof(Py_ssize_t) == sizeof(int64_t) && sizeof(long) == sizeof(int64_t), "sizes are lent as they are");

static bool is_column_major(const View *view) {
    int long_axes = 0;
    for (int axis = 0; axis < view->rank; axis++) long_axes += view->shape[axis] > 1;
    return long_axes <= 1 || view_bytes(view) == 0;
}

int lend_buffer(PyObject *array, Py_buffer *buffer, int flags) {
    View *view = &((Array *)array)->view;
    const char *format = spellings[view->type].format;
    bool wants_columns = (flags & PyBUF_F_CONTIGUOUS) == PyBUF_F_CONTIGUOUS;
    const char *obstacle = !view_is_on_host(view)                    ? "is not in host memory"
                           : !format && flags & PyBUF_FORMAT         ? "is of bf16, for which buffers have no format"
                           : wants_columns && !is_column_major(view) ? "is not column-major"
                                                                     : NULL;
    buffer->obj = NULL;
    if (obstacle) PyErr_Format(PyExc_BufferError, "the array %s", obstacle);
    if (obstacle || PyBuffer_FillInfo(buffer, array, view->elements, view_bytes(view), false, flags) != 0) return -1;
    buffer->itemsize = (Py_ssize_t)gpk_type_size(view->type);
    if (buffer->format) buffer->format = (char *)format;
    if (buffer->shape) buffer->ndim = view->rank;
    if (buffer->shape) buffer->shape = view->shape;
    if (buffer->strides) buffer->strides = view->strides;
    return 0;
}

// ---- A loan in a capsule ----

typedef struct {
    union {
        DLVersioned versioned;
        DLLegacy legacy;
    };
    int64_t shape[GPK_MAX_RANK], strides[GPK_MAX_RANK];
    PyObject *owner;
} Loan;

// A consumer may end a loan on any thread, and even after Python has.
static void end_loan(Loan *loan) {
    if (Py_IsInitialized()) {
        PyGILState_STATE state = PyGILState_Ensure();
        Py_DECREF(loan->owner);
        PyGILState_Release(state);
    }
    free(loan);
}

static void delete_versioned(DLVersioned *versioned) { end_loan(versioned->context); }
static void delete_legacy(DLLegacy *legacy) { end_loan(legacy->context); }

static void end_unless_consumed(PyObject *capsule) {
    if (PyCapsule_IsValid(capsule, DL_CAPSULE) || PyCapsule_IsValid(capsule, DL_LEGACY_CAPSULE))
        end_loan(PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule)));
}

static PyObject *make_capsule(const View *view, bool is_versioned, uint64_t flags) {
    Loan *loan = malloc(sizeof *loan);
    if (!loan) return PyErr_NoMemory();
    for (int axis = 0; axis < view->rank; axis++) {
        loan->shape[axis] = view->shape[axis];
        loan->strides[axis] = view->strides[axis] / (int64_t)gpk_type_size(view->type);
    }
    void *data = view_bytes(view) > 0 ? view->elements : NULL; // as the specification asks
    DLTensor tensor = {data, view->device->place, view->rank, dlpack_type(view->type), loan->shape, loan->strides};
    if (is_versioned)
        loan->versioned = (DLVersioned){{DL_MAJOR, DL_MINOR}, loan, delete_versioned, flags, tensor};
    else
        loan->legacy = (DLLegacy){tensor, loan, delete_legacy};
    loan->owner = Py_NewRef(view->owner);
    PyObject *capsule = PyCapsule_New(loan, is_versioned ? DL_CAPSULE : DL_LEGACY_CAPSULE, end_unless_consumed);
    if (!capsule) end_loan(loan);
    return capsule;
}

// ---- __dlpack__ ----

// A simulator's arrays are lent as copies on the host.
static DLDevice place_of(PyObject *array) {
    DLDevice place = ((Array *)array)->view.device->place;
    return place.type ? place : (DLDevice){DL_CPU};
}

PyObject *lend_dlpack_device(PyObject *array, UNUSED PyObject *none) {
    return Py_BuildValue("ii", place_of(array).type, place_of(array).index);
}

// Makes the consumer's stream wait for the elements, which are ready on the default one.
static bool order_before(Array *array, PyObject *stream) {
    Device *device = array->view.device;
    intptr_t number = stream == Py_None ? 0 : PyLong_AsSsize_t(stream);
    if (PyErr_Occurred()) return false;
    if (number < DL_NO_ORDERING) return PyErr_Format(PyExc_ValueError, "%R is not a stream", stream);
    if (number == 0 || number == DL_CUDA_DEFAULT_STREAM) return true;
    bool is_one_stream = number != DL_NO_ORDERING && number != DL_CUDA_THREAD_STREAM;
    array->lent_to = streams_join(array->lent_to, is_one_stream ? (void *)number : SEVERAL_STREAMS);
    if (number == DL_NO_ORDERING) return true;
    if (!device_take(device)) return false;
    gpk_error *error = device_return(device, gpk_device_set_stream(device->handle, (void *)number));
    device_give(device);
    return core_check(error);
}

// Moves or copies the view as the consumer asks.
static bool deliver(View *view, DLDevice place, PyObject *copy, PyObject *stream) {
    bool must_move = memcmp(&place, &view->device->place, sizeof place) != 0;
    if (must_move && (place.type != DL_CPU || copy == Py_False))
        return PyErr_Format(PyExc_BufferError, "an array on %s goes elsewhere only as a copy on the host",
                            view->device->info->name);
    if (must_move) return view_download(view); // PyTorch names the card's stream even then, and the copy waits anyway
    if (place.type == DL_CPU && stream != Py_None) return PyErr_Format(PyExc_ValueError, "host memory has no streams");
    if (copy == Py_True && !view_copy(view)) return false;
    return place.type == DL_CPU || order_before((Array *)view->owner, stream);
}

static bool parse_pair(PyObject *pair, void *first, void *second) {
    return pair == Py_None || PyArg_Parse(pair, "(ii)", first, second);
}

PyObject *lend_dlpack(PyObject *array, PyObject *arguments, PyObject *keywords) {
    static char *names[] = {"stream", "max_version", "dl_device", "copy", NULL};
    PyObject *stream = Py_None, *most = Py_None, *device = Py_None, *copy = Py_None;
    DLVersion version = {0};
    DLDevice place = place_of(array);
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "|$OOOO", names, &stream, &most, &device, &copy) ||
        !parse_pair(most, &version.major, &version.minor) || !parse_pair(device, &place.type, &place.index))
        return NULL;
    View view = array_view(array);
    PyObject *capsule = NULL;
    if (deliver(&view, place, copy, stream))
        capsule = make_capsule(&view, version.major >= DL_MAJOR, view.owner == array ? 0 : DL_IS_COPIED);
    view_release(&view);
    return capsule;
}
