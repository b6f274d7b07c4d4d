// The elements of an argument or of an Array, wherever they are and however they lie.
#pragma once
#include "device.h"

// All zeros is an empty view, which holds nothing.
typedef struct {
    gpk_type type;
    int rank;
    int64_t shape[GPK_MAX_RANK], strides[GPK_MAX_RANK]; // the strides are in bytes
    char *elements;
    Device *device;    // NULL for Python's own numbers, which are in host memory but have no wish to run there
    gpk_array *handle; // if that device made them
    PyObject *owner;   // keeps them alive
    // On a GPU, the elements are ready for work on `stream`. Unless their producer is known to work on that stream too,
    // it may change or free them as soon as the call returns.
    void *stream;
    bool needs_wait;
} View;

// What a parameter asks of its argument, for messages too.
typedef struct {
    const char *entry;
    const gpk_value_info *parameter;
} Wanted;

static inline bool view_is_on_host(const View *view) { return !view->device || device_is_host(view->device); }
// INT64_MAX if there are more than that.
int64_t view_bytes(const View *view);
void view_set_dense_strides(View *view);
void view_release(View *view);

// Gives a view that has only its type and shape new host memory.
bool view_allocate(View *view);
// The view does not take over the array.
View view_of_handle(Device *device, gpk_array *handle);

// Each of these replaces what the view holds, and leaves it fit to release even when it fails.

// With a dense copy on the same device.
bool view_copy(View *view);
// With dense elements in host memory, unless they already are.
bool view_download(View *view);
// With whatever `view_to_array` needs for that device, if anything.
bool view_prepare(View *view, const Device *device);

// An array of a device that was taken, with the view's elements. It needs no GIL. Where they need no copy, the array is
// the view's own `handle` or wraps them.
gpk_error *view_to_array(const View *view, Device *device, gpk_array **array);

// Raises "`ENTRY` takes `NAME: TYPE`, but …" as a TypeError, and gives false. The format is PyUnicode_FromFormat's.
bool wanted_refuse(const Wanted *wanted, const char *format, ...);
