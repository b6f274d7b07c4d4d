// The devices that this process has opened. They stay open until it ends.
//
// libgpk wants one thread at a time on a device. So a thread takes a device before it gives up the GIL, and what Python
// frees meanwhile waits until it is given back. Threads take turns on a GPU. `cpu` is opened once for each thread that
// wants it at the same time, since host memory serves them all.
//
// Between operations a GPU is on its default stream, which is never destroyed and which most libraries use too.
#pragma once
#include "core.h"
#include "dlpack.h"

// The streams beside the default one that may have work on some memory: NULL for none, a handle, or this.
#define SEVERAL_STREAMS ((void *)-1)

typedef struct Device {
    gpk_device *handle;
    const gpk_device_info *info;
    DLDevice place; // of type 0 for a simulator
    PyThread_type_lock lock;
    struct Leftover *leftovers;
    void *lingering;   // the side streams that may still use memory which has been freed
    bool is_inherited; // through a `fork`, which no driver survives
    struct Device *next;
} Device;

static inline bool device_is_host(const Device *device) { return device->place.type == DL_CPU; }
static inline void *streams_join(void *a, void *b) { return !a || a == b ? b : !b ? a : SEVERAL_STREAMS; }

bool devices_start(void);
// None stands for GPK_DEVICE, or else the first GPU, or else the CPU.
Device *device_named(PyObject *name);
Device *device_at(DLDevice place);

// Gives the device or, for `cpu`, one like it.
Device *device_take(Device *device);
void device_give(Device *device);

// Between these two, the work of a device that was taken goes to `stream`. Neither needs the GIL, and the second
// follows whatever the outcome of the first, and passes on that of the work.
gpk_error *device_visit(Device *device, void *stream);
gpk_error *device_return(Device *device, gpk_error *outcome);

// Free something of a device that need not have been taken. `streams` are those that the array was lent to.
void device_discard_array(Device *device, gpk_array *array, void *streams);
void device_discard_function(Device *device, gpk_function *function);
