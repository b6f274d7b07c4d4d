#include "run.h"
#include "ctrl_c.h"

typedef struct {
    Device *device;
    gpk_function *function;
    const Argument *arguments;
    gpk_array **arrays;
    int argument_count, result_count;
    PyThreadState *thread;
    bool has_raised; // while printing
} Run;

// Python runs its signal handlers in here too, so an exception must end the call.
static void print_line(void *context, const char *text) {
    Run *run = context;
    if (run->has_raised) return;
    PyEval_RestoreThread(run->thread);
    PyObject *stream = PySys_GetObject("stderr"), *line = PyUnicode_FromFormat("%s\n", text);
    run->has_raised = !line || (stream && stream != Py_None && PyFile_WriteObject(line, stream, Py_PRINT_RAW) != 0);
    Py_XDECREF(line);
    if (run->has_raised) gpk_device_interrupt(run->device->handle);
    run->thread = PyEval_SaveThread();
}

// ---- Without the GIL ----

// The call goes to its producers' stream, and is then in order with all that they do before and after. If they name
// several streams, it follows each and is waited for.
static gpk_error *join_streams(const Run *run, bool *needs_wait) {
    void *stream = NULL;
    gpk_error *error = NULL;
    for (int i = 0, found = 0; !error && i < run->argument_count; i++) {
        const View *view = &run->arguments[i].view;
        if (view_is_on_host(view) || view->handle) continue;
        *needs_wait |= view->needs_wait || (found++ && view->stream != stream);
        error = device_visit(run->device, stream = view->stream);
    }
    return error ? error : device_visit(run->device, stream);
}

static gpk_error *call(Run *run) {
    gpk_error *error = NULL;
    for (int i = 0; !error && i < run->argument_count; i++)
        if (run->arguments[i].is_given) error = view_to_array(&run->arguments[i].view, run->device, &run->arrays[i]);
    gpk_call_options options = GPK_CALL_OPTIONS_INIT;
    options.print = print_line;
    options.print_context = run;
    if (!error)
        error = gpk_call(run->function, run->arrays, run->argument_count, run->arrays + run->argument_count,
                         run->result_count, &options);
    for (int i = 0; i < run->argument_count; i++) {
        if (run->arrays[i] != run->arguments[i].view.handle) gpk_array_free(run->arrays[i]);
        run->arrays[i] = NULL;
    }
    return error;
}

// A call that fails may have queued work too.
static gpk_error *call_in_order(Run *run) {
    bool needs_wait = false;
    gpk_error *error = join_streams(run, &needs_wait);
    if (!error) error = call(run);
    if (needs_wait) error = core_first_error(error, gpk_device_synchronize(run->device->handle));
    return device_return(run->device, error);
}

// ---- With it ----

static gpk_error *attempt(Run *run) {
    run->thread = PyEval_SaveThread();
    bool is_watching = ctrl_c_watch(run->device->handle);
    gpk_error *error = call_in_order(run);
    if (is_watching) ctrl_c_unwatch();
    PyEval_RestoreThread(run->thread);
    return error;
}

// As with a system call, an interruption whose handler raises nothing makes the call start again.
bool run_function(Device *device, gpk_function *function, const gpk_entry *entry, const Argument *arguments,
                  gpk_array **arrays) {
    Run run = {device, function, arguments, arrays, entry->parameter_count, entry->result_count};
    while (!run.has_raised && PyErr_CheckSignals() == 0) {
        gpk_error *error = attempt(&run);
        if (!run.has_raised && gpk_error_status(error) != GPK_ERROR_INTERRUPTED) return core_check(error);
        gpk_error_free(error);
    }
    return false;
}
