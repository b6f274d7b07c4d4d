#include "device.h"
#include <pthread.h>

typedef struct Leftover {
    gpk_array *array;
    void *streams;
    gpk_function *function;
    struct Leftover *next;
} Leftover;

static Device *devices; // the newest first

// ---- Opening and closing ----

static const struct {
    const char *kind;
    int32_t type;
} kinds[] = {{"cpu", DL_CPU}, {"cuda", DL_CUDA}, {"hip", DL_ROCM}};
enum { KIND_COUNT = sizeof kinds / sizeof *kinds };

static DLDevice place_named(const char *name) {
    size_t length = strcspn(name, ":");
    for (int i = 0; i < KIND_COUNT; i++)
        if (strlen(kinds[i].kind) == length && memcmp(kinds[i].kind, name, length) == 0)
            return (DLDevice){kinds[i].type, name[length] ? (int32_t)strtol(name + length + 1, NULL, 10) : 0};
    return (DLDevice){0};
}

// Takes over the handle.
static Device *add(gpk_device *handle) {
    Device *device = malloc(sizeof *device);
    PyThread_type_lock lock = device ? PyThread_allocate_lock() : NULL;
    if (!lock) PyErr_NoMemory();
    if (!lock || !core_check(gpk_device_set_stream(handle, NULL))) {
        if (lock) PyThread_free_lock(lock);
        gpk_device_free(handle);
        free(device);
        return NULL;
    }
    const gpk_device_info *info = gpk_device_describe(handle);
    *device = (Device){handle, info, place_named(info->name), lock, .next = devices};
    return devices = device;
}

// "cuda" finds "cuda:0".
static Device *find(const char *name) {
    size_t length = strlen(name);
    for (Device *device = devices; device; device = device->next) {
        if (device->is_inherited || strncmp(device->info->name, name, length) != 0) continue;
        const char *rest = device->info->name + length;
        if (!*rest || strcmp(rest, ":0") == 0) return device;
    }
    return NULL;
}

// Only libgpk knows every spelling of a name, and which device NULL stands for.
static Device *find_or_open(const char *name) {
    Device *device = name ? find(name) : NULL;
    gpk_device *handle;
    if (device || !core_check(gpk_device_open(name, &handle))) return device;
    if (!(device = find(gpk_device_describe(handle)->name))) return add(handle);
    gpk_device_free(handle);
    return device;
}

static Device *find_default(void) {
    static Device *found;
    const char *name = getenv("GPK_DEVICE");
    if (name && *name) return find_or_open(name);
    if (!found || found->is_inherited) found = find_or_open(NULL);
    return found;
}

Device *device_named(PyObject *name) {
    const char *text;
    if (name == Py_None) return find_default();
    if (PyUnicode_Check(name)) return PyArg_Parse(name, "s", &text) ? find_or_open(text) : NULL;
    PyErr_Format(PyExc_TypeError, "a device is a name such as 'cuda:0' or 'cpu', not %R", name);
    return NULL;
}

Device *device_at(DLDevice place) {
    if (place.type == DL_CPU || place.type == DL_CUDA_HOST || place.type == DL_ROCM_HOST) return find_or_open("cpu");
    if (place.type == DL_CUDA_MANAGED) place.type = DL_CUDA;
    for (Device *device = devices; device; device = device->next)
        if (!device->is_inherited && place.type && memcmp(&device->place, &place, sizeof place) == 0) return device;
    for (int i = 0; i < KIND_COUNT; i++) {
        if (kinds[i].type != place.type) continue;
        char name[32];
        snprintf(name, sizeof name, "%s:%d", kinds[i].kind, place.index);
        return find_or_open(name);
    }
    PyErr_Format(PyExc_TypeError, "gpk has no device of DLPack's type %d", place.type);
    return NULL;
}

static bool try_to_take(Device *device) {
    return !device->is_inherited && PyThread_acquire_lock(device->lock, NOWAIT_LOCK);
}

// A daemon thread may still be in a call.
static void close_all(void) {
    for (Device *device = devices; device; device = device->next)
        if (try_to_take(device)) gpk_device_free(device->handle);
}

static void disown_all(void) {
    for (Device *device = devices; device; device = device->next) device->is_inherited = true;
}

bool devices_start(void) {
    Py_AtExit(close_all); // if there is no room for it, the end of the process closes them
    return pthread_atfork(NULL, NULL, disown_all) == 0 || PyErr_NoMemory();
}

// ---- Taking turns ----

static Device *take_host(void) {
    for (Device *device = devices; device; device = device->next)
        if (device_is_host(device) && try_to_take(device)) return device;
    gpk_device *handle;
    Device *device = core_check(gpk_device_open("cpu", &handle)) ? add(handle) : NULL;
    return device && try_to_take(device) ? device : NULL;
}

Device *device_take(Device *device) {
    if (try_to_take(device)) return device;
    if (device_is_host(device)) return take_host();
    if (device->is_inherited) {
        PyErr_Format(core.run_error, "an array on %s cannot be used after a fork", device->info->name);
        return NULL;
    }
    do {
        PyThreadState *thread = PyEval_SaveThread();
        PyLockStatus status = PyThread_acquire_lock_timed(device->lock, -1, true);
        PyEval_RestoreThread(thread);
        if (status == PY_LOCK_ACQUIRED) return device;
    } while (PyErr_CheckSignals() == 0);
    return NULL;
}

static void free_leftover(Device *device, const Leftover *leftover) {
    device->lingering = streams_join(device->lingering, leftover->streams);
    gpk_array_free(leftover->array);
    gpk_function_free(leftover->function);
}

void device_give(Device *device) {
    while (device->leftovers) {
        Leftover *leftover = device->leftovers;
        device->leftovers = leftover->next;
        free_leftover(device, leftover);
        free(leftover);
    }
    PyThread_release_lock(device->lock);
}

static void discard(Device *device, Leftover leftover) {
    if (try_to_take(device)) {
        free_leftover(device, &leftover);
        device_give(device);
        return;
    }
    Leftover *kept = device->is_inherited ? NULL : malloc(sizeof *kept);
    if (!kept) return;
    *kept = leftover;
    kept->next = device->leftovers;
    device->leftovers = kept;
}

void device_discard_array(Device *device, gpk_array *array, void *streams) {
    discard(device, (Leftover){array, streams});
}

void device_discard_function(Device *device, gpk_function *function) {
    discard(device, (Leftover){.function = function});
}

// ---- Streams ----

// Freed memory is about to be used again. DLPack does not say when a consumer's queued work on it ends, and its stream
// may be gone by now. So unless that is the very stream at hand, there is nothing to wait for but the whole card.
gpk_error *device_visit(Device *device, void *stream) {
    gpk_error *error =
        device->lingering && device->lingering != stream ? gpk_device_synchronize_all(device->handle) : NULL;
    if (!error) error = gpk_device_set_stream(device->handle, stream);
    if (!error) device->lingering = NULL;
    return error;
}

gpk_error *device_return(Device *device, gpk_error *outcome) {
    return core_first_error(outcome, gpk_device_set_stream(device->handle, NULL));
}
