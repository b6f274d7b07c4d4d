#include "view.h"
#include "array.h"

bool wanted_refuse(const Wanted *wanted, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    PyObject *fault = PyUnicode_FromFormatV(format, arguments);
    va_end(arguments);
    if (fault)
        PyErr_Format(PyExc_TypeError, "`%s` takes `%s: %s`, but %U", wanted->entry, wanted->parameter->name,
                     wanted->parameter->spelling, fault);
    Py_XDECREF(fault);
    return false;
}

// ---- Layouts ----

static int64_t element_bytes(const View *view) { return (int64_t)gpk_type_size(view->type); }

int64_t view_bytes(const View *view) {
    int64_t bytes = element_bytes(view);
    for (int axis = 0; axis < view->rank; axis++)
        if (__builtin_mul_overflow(bytes, view->shape[axis], &bytes)) bytes = INT64_MAX;
    return bytes;
}

// The sizes of an empty array may have any product, so this wraps.
void view_set_dense_strides(View *view) {
    uint64_t stride = element_bytes(view);
    for (int axis = view->rank - 1; axis >= 0; stride *= view->shape[axis--]) view->strides[axis] = (int64_t)stride;
}

static bool is_dense(const View *view) {
    if (view_bytes(view) == 0) return true;
    uint64_t stride = element_bytes(view);
    for (int axis = view->rank - 1; axis >= 0; stride *= view->shape[axis--])
        // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): the rank was checked as the view was made
        if (view->shape[axis] != 1 && view->strides[axis] != (int64_t)stride) return false;
    return true;
}

static bool is_aligned(const View *view) { return (uintptr_t)view->elements % GPK_ALIGNMENT == 0; }

// ---- Making and releasing ----

static View view_like(const View *view) {
    View like = {view->type, view->rank};
    memcpy(like.shape, view->shape, sizeof like.shape);
    return like;
}

bool view_allocate(View *view) {
    view_set_dense_strides(view);
    view->owner = PyByteArray_FromStringAndSize(NULL, 0);
    if (!view->owner || PyByteArray_Resize(view->owner, view_bytes(view)) != 0) return false;
    view->elements = PyByteArray_AsString(view->owner);
    return true;
}

View view_of_handle(Device *device, gpk_array *handle) {
    View view = {gpk_array_type(handle), gpk_array_rank(handle), .elements = gpk_array_elements(handle),
                 .device = device, .handle = handle};
    memcpy(view.shape, gpk_array_shape(handle), view.rank * sizeof *view.shape);
    view_set_dense_strides(&view);
    return view;
}

void view_release(View *view) { Py_CLEAR(view->owner); }

static bool replace(View *view, View *other, bool succeeded) {
    view_release(view);
    *view = *other;
    return succeeded;
}

// ---- Copies on the host ----

// Inlined with a constant size, each `memcpy` is one move.
static inline char *copy_row(char *to, const char *from, int64_t count, int64_t stride, int64_t size) {
    if (stride == size) return mempcpy(to, from, count * size);
    for (int64_t i = 0; i < count; i++) to = mempcpy(to, from + i * stride, size);
    return to;
}

static char *copy_axis(const View *view, int axis, char *to, const char *from) {
    if (axis == view->rank) return mempcpy(to, from, element_bytes(view));
    int64_t count = view->shape[axis], stride = view->strides[axis];
    if (axis < view->rank - 1) {
        for (int64_t i = 0; i < count; i++) to = copy_axis(view, axis + 1, to, from + i * stride);
        return to;
    }
    switch (element_bytes(view)) {
    case 1: return copy_row(to, from, count, stride, 1);
    case 2: return copy_row(to, from, count, stride, 2);
    case 4: return copy_row(to, from, count, stride, 4);
    default: return copy_row(to, from, count, stride, 8);
    }
}

static bool copy_on_host(View *view) {
    View copy = view_like(view);
    copy.device = view->device;
    if (!view_allocate(&copy)) return replace(view, &copy, false);
    PyThreadState *thread = PyEval_SaveThread();
    if (view_bytes(view) > 0) copy_axis(view, 0, copy.elements, view->elements);
    PyEval_RestoreThread(thread);
    return replace(view, &copy, true);
}

// ---- Copies on a device ----

// All that lies between the view's lowest and highest elements, from an aligned start within the same allocation.
static View span_of(const View *view) {
    View span = *view;
    char *end = view->elements + element_bytes(view);
    for (int axis = 0; axis < view->rank; axis++)
        *(view->strides[axis] < 0 ? &span.elements : &end) += (view->shape[axis] - 1) * view->strides[axis];
    span.elements -= (uintptr_t)span.elements % GPK_ALIGNMENT;
    span.rank = 1;
    span.shape[0] = view_bytes(view) == 0 ? 0 : (end - span.elements) / element_bytes(view);
    span.strides[0] = element_bytes(view);
    span.handle = NULL;
    return span;
}

// A gpk program does the copying.
static bool copy_on_device(View *view) {
    View span = span_of(view), copy = {0};
    Py_ssize_t start = view->elements - span.elements, size = element_bytes(view);
    if (start % size) {
        PyErr_Format(PyExc_TypeError, "an array on %s starts between two of its elements", view->device->info->name);
        return false;
    }
    PyObject *module = PyImport_ImportModule("gpk._gather"), *array = NULL;
    if (module)
        array =
            PyObject_CallMethod(module, "gather", "NnNN", array_of_view(&span), start / size,
                                array_tuple(view->shape, view->rank, 1), array_tuple(view->strides, view->rank, size));
    if (array) copy = array_view(array);
    Py_XDECREF(module);
    Py_XDECREF(array);
    return replace(view, &copy, array != NULL);
}

bool view_copy(View *view) { return view_is_on_host(view) ? copy_on_host(view) : copy_on_device(view); }

// ---- Between devices ----

// The host copies from any address, but a GPU's elements are reached only by wrapping them.
static bool make_dense(View *view) {
    bool is_usable = is_dense(view) && (view_is_on_host(view) || is_aligned(view) || view_bytes(view) == 0);
    return is_usable || view_copy(view);
}

static gpk_error *download(const View *view, char *elements) {
    gpk_array *array = NULL;
    gpk_error *error = device_visit(view->device, view->stream);
    if (!error) error = view_to_array(view, view->device, &array);
    if (!error) error = gpk_array_download(array, elements);
    if (array != view->handle) gpk_array_free(array);
    return device_return(view->device, error);
}

bool view_download(View *view) {
    if (!make_dense(view)) return false;
    if (view_is_on_host(view)) return true;
    View copy = view_like(view);
    if (!(copy.device = device_at((DLDevice){DL_CPU})) || !view_allocate(&copy) || !device_take(view->device))
        return replace(view, &copy, false);
    PyThreadState *thread = PyEval_SaveThread();
    gpk_error *error = download(view, copy.elements);
    PyEval_RestoreThread(thread);
    device_give(view->device);
    return replace(view, &copy, core_check(error));
}

bool view_prepare(View *view, const Device *device) {
    return view->device == device ? make_dense(view) : view_download(view);
}

gpk_error *view_to_array(const View *view, Device *device, gpk_array **array) {
    if (view->handle && view->device == device) {
        *array = view->handle;
        return NULL;
    }
    bool stays = view->rank > 0 && (!view_is_on_host(view) || (device_is_host(device) && is_aligned(view)));
    return (stays ? gpk_array_wrap : gpk_array_create)(device->handle, view->type, view->rank, view->shape,
                                                       view->elements, array);
}
