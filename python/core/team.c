// A team lasts for one call, which is long beside opening it, and so threads and forks need no care here.
#include "team.h"
#include "program.h"

static const char *default_names(void) {
    const char *names = getenv("GPK_DEVICE");
    return names && *names ? names : NULL;
}

bool team_is_named(PyObject *name) {
    const char *text = name == Py_None         ? default_names()
                       : PyUnicode_Check(name) ? PyUnicode_AsUTF8AndSize(name, NULL)
                                               : NULL;
    if (!text) PyErr_Clear(); // device_named will refuse it
    return text && (strchr(text, ',') || strstr(text, ":all"));
}

typedef struct {
    gpk_team *team;
    const gpk_entry *entry;
    int argument_count, result_count;
    gpk_store *stores, **pointers; // for the arguments, and then the results
} Work;

static void stop(void *team) { gpk_team_interrupt(team); }

static gpk_error *work_on(void *context, const gpk_call_options *options) {
    const Work *work = context;
    return gpk_team_call(work->team, work->entry, (const gpk_store *const *)work->pointers, work->argument_count,
                         work->pointers + work->argument_count, work->result_count, options);
}

// ---- Stores ----

static bool take_argument(Argument *argument, gpk_store *store) {
    View *view = &argument->view;
    if (!view_download(view)) return false;
    *store = (gpk_store){view->type, view->rank, .elements = view->elements};
    memcpy(store->shape, view->shape, sizeof store->shape);
    return true;
}

static void free_elements(PyObject *capsule) { free(PyCapsule_GetPointer(capsule, NULL)); }

static bool give_result(gpk_store *store, View *view) {
    *view = (View){store->type, store->rank, .elements = store->elements, .device = device_at((DLDevice){DL_CPU})};
    memcpy(view->shape, store->shape, sizeof view->shape);
    view_set_dense_strides(view);
    view->owner = view->device ? PyCapsule_New(store->elements, NULL, free_elements) : NULL;
    if (view->owner) store->elements = NULL;
    return view->owner != NULL;
}

static bool call_with_stores(const TeamCall *call, Work *work, View *results) {
    int count = call->entry->parameter_count, result_count = call->entry->result_count;
    for (int i = 0; i < count + result_count; i++) {
        if (i < count && !call->arguments[i].is_given) continue;
        work->pointers[i] = &work->stores[i];
        if (i < count && !take_argument(&call->arguments[i], &work->stores[i])) return false;
    }
    bool ok = unlocked_run(call->unlocked, (Stopper){stop, work->team}, work_on, work);
    for (int i = 0; i < result_count; i++) {
        ok = ok && give_result(&work->stores[count + i], &results[i]);
        free(work->stores[count + i].elements);
    }
    return ok;
}

// ---- The call ----

static PyObject *program_for(const TeamCall *call, const gpk_team *team) {
    int count = 0;
    while (gpk_team_device(team, count)) count++;
    PyObject *targets = PyTuple_New(count);
    for (int i = 0; targets && i < count; i++) {
        PyObject *target = core_text(gpk_team_device(team, i)->target);
        if (!target || PyTuple_SetItem(targets, i, target) != 0) Py_CLEAR(targets);
    }
    return targets ? PyObject_CallMethod(call->owner, "_planned_for", "(N)", targets) : NULL;
}

static bool call_on(const TeamCall *call, gpk_team *team, View *results) {
    size_t count = call->entry->parameter_count + call->entry->result_count;
    PyObject *program = program_for(call, team);
    Work work = {team,
                 program ? program_find_entry(program, call->entry->name) : NULL,
                 call->entry->parameter_count,
                 call->entry->result_count,
                 PyMem_Calloc(count, sizeof(gpk_store)),
                 PyMem_Calloc(count, sizeof(gpk_store *))};
    if (work.entry && !(work.stores && work.pointers)) PyErr_NoMemory();
    bool ok = work.entry && work.stores && work.pointers && call_with_stores(call, &work, results);
    PyMem_Free(work.stores);
    PyMem_Free(work.pointers);
    Py_XDECREF(program);
    return ok;
}

bool team_call(const TeamCall *call, View *results) {
    const char *names = default_names();
    if (call->devices != Py_None && !PyArg_Parse(call->devices, "s", &names)) return false;
    gpk_team *team;
    bool ok = core_check(gpk_team_open(names, call->memory_bytes, NULL, &team)) && call_on(call, team, results);
    gpk_team_free(team);
    return ok;
}
