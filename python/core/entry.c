#include "entry.h"
#include "array.h"
#include "borrow.h"
#include "numbers.h"
#include "program.h"
#include "team.h"

typedef struct Loaded {
    Device *device;
    gpk_function *function;
    struct Loaded *next;
} Loaded;

typedef struct {
    PyObject ob_base;
    PyObject *program; // which `entry` lies in
    const gpk_entry *entry;
    PyObject *names;       // of the parameters, as keywords
    PyObject *device;      // for a call that names none, or None
    uint64_t memory_bytes; // or 0
    Loaded *loaded;
} Entry;

typedef struct {
    Entry *self;
    const gpk_entry *entry;
    Argument *arguments;
    gpk_array **arrays; // for the arguments, and then the results
    PyObject *device_name;
    Device *device;
    bool gives_numpy;
    Unlocked unlocked;
    View *results; // in place of those in `arrays`, after a call on a team
} Call;

// ---- Arguments ----

static bool refuse_keywords(const Call *call, PyObject *keywords) {
    PyObject *name, *value;
    for (Py_ssize_t at = 0; PyDict_Next(keywords, &at, &name, &value);)
        if (PySequence_Contains(call->self->names, name) == 0 &&
            PyUnicode_CompareWithASCIIString(name, "device") != 0) {
            PyErr_Format(PyExc_TypeError, "`%s` has no parameter `%U`", call->entry->name, name);
            return false;
        }
    return !PyErr_Occurred();
}

static bool read_argument(Call *call, int index, PyObject *placed, PyObject *named) {
    Wanted wanted = {call->entry->name, gpk_entry_parameter(call->entry, index)};
    PyObject *object = placed ? placed : named;
    if (placed && named) return wanted_refuse(&wanted, "it is given both by position and by name");
    if (!object) return wanted.parameter->has_default || wanted_refuse(&wanted, "no argument is given for it");
    call->arguments[index].is_given = true;
    call->gives_numpy |= wanted.parameter->rank > 0 && core_is_numpy(object);
    return borrow_argument(object, &wanted, &call->arguments[index].view);
}

// A parameter that is itself called `device` takes that keyword.
static bool read_arguments(Call *call, PyObject *placed, PyObject *keywords) {
    Py_ssize_t count = PyTuple_Size(placed);
    if (count > call->entry->parameter_count)
        return PyErr_Format(PyExc_TypeError, "`%s` has %d parameters, but was given %zd arguments", call->entry->name,
                            call->entry->parameter_count, count);
    if (keywords && !refuse_keywords(call, keywords)) return false;
    PyObject *device = keywords ? PyDict_GetItemString(keywords, "device") : NULL;
    for (int i = 0; i < call->entry->parameter_count; i++) {
        PyObject *named = keywords ? PyDict_GetItem(keywords, PyTuple_GetItem(call->self->names, i)) : NULL;
        if (named && strcmp(gpk_entry_parameter(call->entry, i)->name, "device") == 0) device = NULL;
        if (!read_argument(call, i, i < count ? PyTuple_GetItem(placed, i) : NULL, named)) return false;
    }
    call->device_name = device && device != Py_None ? device : call->self->device;
    return true;
}

// ---- The device ----

// Host memory yields to any other.
static bool choose_device(Call *call) {
    Device *found = NULL;
    for (int i = 0; i < call->entry->parameter_count; i++) {
        Device *device = call->arguments[i].view.device;
        if (!device || device == found || (found && device_is_host(device))) continue;
        if (found && !device_is_host(found) && call->device_name == Py_None)
            return PyErr_Format(PyExc_TypeError,
                                "`%s` was given arrays on both %s and %s; choose one with device=", call->entry->name,
                                found->info->name, device->info->name);
        found = device;
    }
    if (found && !device_is_host(found)) call->gives_numpy = false;
    call->device = found && call->device_name == Py_None ? found : device_named(call->device_name);
    return call->device != NULL;
}

static bool prepare_arguments(Call *call) {
    for (int i = 0; i < call->entry->parameter_count; i++)
        if (call->arguments[i].is_given && !view_prepare(&call->arguments[i].view, call->device)) return false;
    return true;
}

// The subclass gives the Program for a target.
static gpk_function *find_function(Entry *self, Device *device) {
    for (const Loaded *loaded = self->loaded; loaded; loaded = loaded->next)
        if (loaded->device == device) return loaded->function;
    PyObject *program = PyObject_CallMethod((PyObject *)self, "_program_for", "s", device->info->target);
    const gpk_entry *entry = program ? program_find_entry(program, self->entry->name) : NULL;
    Loaded *loaded = entry ? PyMem_Malloc(sizeof *loaded) : NULL;
    if (entry && !loaded) PyErr_NoMemory();
    gpk_function *function = NULL;
    if (loaded && core_check(gpk_function_load(device->handle, entry, &function))) {
        *loaded = (Loaded){device, function, self->loaded};
        self->loaded = loaded;
    } else {
        PyMem_Free(loaded);
    }
    Py_XDECREF(program);
    return function;
}

static bool run_on_device(Call *call) {
    Device *device = device_take(call->device);
    if (!device) return false;
    call->device = device;
    gpk_function *function = find_function(call->self, device);
    bool has_run =
        function && run_function(&call->unlocked, device, function, call->entry, call->arguments, call->arrays);
    device_give(device);
    return has_run;
}

static bool run_on_team(Call *call, PyObject *devices) {
    TeamCall on_team = {(PyObject *)call->self,   call->entry,     devices,
                        call->self->memory_bytes, call->arguments, &call->unlocked};
    call->results = PyMem_Calloc(call->entry->result_count, sizeof *call->results);
    return call->results ? team_call(&on_team, call->results) : PyErr_NoMemory() != NULL;
}

// Results that did not fit on a device come back in host memory, which would surprise whoever has arrays there.
static bool can_try_in_pieces(const Call *call) {
    for (int i = 0; i < call->entry->parameter_count; i++)
        if (!view_is_on_host(&call->arguments[i].view)) return false;
    return call->unlocked.status == GPK_ERROR_MEMORY;
}

static bool run(Call *call) {
    if (team_is_named(call->device_name)) return run_on_team(call, call->device_name);
    if (!choose_device(call)) return false;
    if (call->self->memory_bytes == 0) {
        if (prepare_arguments(call) && run_on_device(call)) return true;
        if (!can_try_in_pieces(call)) return false;
        PyErr_Clear();
    }
    PyObject *name = core_text(call->device->info->name);
    bool has_run = name && run_on_team(call, name);
    Py_XDECREF(name);
    return has_run;
}

// ---- Results ----

// A scalar lies in host memory whatever its device.
static PyObject *convert_scalar(const Call *call, View view) {
    view.owner = NULL;
    if (!call->gives_numpy) return numbers_list(&view);
    PyObject *array = view_copy(&view) ? array_of_view(&view) : NULL, *numpy = array ? array_to_numpy(array) : NULL;
    PyObject *scalar = numpy ? PyObject_CallMethod(numpy, "__getitem__", "(())") : NULL;
    view_release(&view);
    Py_XDECREF(array);
    Py_XDECREF(numpy);
    return scalar;
}

static PyObject *convert_result(Call *call, int index) {
    gpk_array **handle = &call->arrays[call->entry->parameter_count + index];
    View view = call->results ? call->results[index] : view_of_handle(NULL, *handle);
    if (view.rank == 0) return convert_scalar(call, view);
    PyObject *array = call->results ? array_of_view(&view) : array_of_handle(call->device, *handle);
    *handle = NULL;
    if (!array || !call->gives_numpy) return array;
    PyObject *numpy = array_to_numpy(array);
    Py_DECREF(array);
    return numpy;
}

static PyObject *convert_results(Call *call) {
    int count = call->entry->result_count;
    if (count <= 1) return count ? convert_result(call, 0) : Py_NewRef(Py_None);
    PyObject *tuple = PyTuple_New(count);
    for (int i = 0; tuple && i < count; i++) {
        PyObject *result = convert_result(call, i);
        if (!result || PyTuple_SetItem(tuple, i, result) != 0) Py_CLEAR(tuple);
    }
    return tuple;
}

// ---- The type ----

// A producer's deleter may run Python code, which must not meet the call's exception.
static void end_call(Call *call) {
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    int count = call->entry->parameter_count;
    for (int i = 0; i < count; i++) view_release(&call->arguments[i].view);
    for (int i = count; i < count + call->entry->result_count; i++)
        if (call->arrays[i]) device_discard_array(call->device, call->arrays[i], NULL);
    for (int i = 0; call->results && i < call->entry->result_count; i++) view_release(&call->results[i]);
    PyMem_Free(call->results);
    PyErr_Restore(type, value, traceback);
}

static PyObject *entry_call(Entry *self, PyObject *placed, PyObject *keywords) {
    const gpk_entry *entry = self->entry;
    if (!entry) return PyErr_Format(PyExc_TypeError, "an entry comes from gpk.load or gpk.compile");
    Call call = {self, entry, PyMem_Calloc(entry->parameter_count, sizeof *call.arguments),
                 PyMem_Calloc(entry->parameter_count + entry->result_count, sizeof *call.arrays)};
    PyObject *results = NULL;
    if (call.arguments && call.arrays) {
        if (read_arguments(&call, placed, keywords) && run(&call)) results = convert_results(&call);
        end_call(&call);
    } else {
        PyErr_NoMemory();
    }
    PyMem_Free(call.arguments);
    PyMem_Free(call.arrays);
    return results;
}

static int entry_init(Entry *self, PyObject *arguments, UNUSED PyObject *keywords) {
    PyObject *program, *names, *device;
    const char *name, *memory;
    uint64_t memory_bytes = 0;
    if (!PyArg_ParseTuple(arguments, "OsO!Oz", &program, &name, &PyTuple_Type, &names, &device, &memory)) return -1;
    if (memory && !core_check(gpk_parse_bytes(memory, &memory_bytes))) return -1;
    const gpk_entry *entry = program_find_entry(program, name);
    if (!entry) return -1;
    if (self->entry || PyTuple_Size(names) != entry->parameter_count) return PyErr_BadArgument() - 1;
    *self = (Entry){self->ob_base, Py_NewRef(program), entry, Py_NewRef(names), Py_NewRef(device), memory_bytes};
    return 0;
}

static void entry_dealloc(Entry *self) {
    for (Loaded *loaded = self->loaded, *next; loaded; loaded = next) {
        next = loaded->next;
        device_discard_function(loaded->device, loaded->function);
        PyMem_Free(loaded);
    }
    Py_XDECREF(self->program);
    Py_XDECREF(self->names);
    Py_XDECREF(self->device);
    core_free((PyObject *)self);
}

static PyType_Slot slots[] = {{Py_tp_init, entry_init}, {Py_tp_dealloc, entry_dealloc}, {Py_tp_call, entry_call}, {0}};

PyType_Spec entry_spec = {"gpk._core.Entry", sizeof(Entry), 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots};
