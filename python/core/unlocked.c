#include "unlocked.h"

// Python runs its signal handlers in here too, so an exception must end the call.
static void print_line(void *context, const char *text) {
    Unlocked *unlocked = context;
    if (unlocked->has_raised || ++unlocked->lines <= unlocked->written_lines) return;
    unlocked->written_lines = unlocked->lines;
    PyEval_RestoreThread(unlocked->thread);
    PyObject *stream = PySys_GetObject("stderr"), *line = PyUnicode_FromFormat("%s\n", text);
    unlocked->has_raised =
        !line || (stream && stream != Py_None && PyFile_WriteObject(line, stream, Py_PRINT_RAW) != 0);
    Py_XDECREF(line);
    if (unlocked->has_raised) unlocked->stopper.stop(unlocked->stopper.target);
    unlocked->thread = PyEval_SaveThread();
}

// As with a system call, an interruption whose handler raises nothing makes the call start again.
bool unlocked_run(Unlocked *unlocked, Stopper stopper,
                  gpk_error *(*work)(void *context, const gpk_call_options *options), void *context) {
    gpk_call_options options = GPK_CALL_OPTIONS_INIT;
    options.print = print_line;
    options.print_context = unlocked;
    unlocked->stopper = stopper;
    while (!unlocked->has_raised && PyErr_CheckSignals() == 0) {
        unlocked->lines = 0;
        unlocked->thread = PyEval_SaveThread();
        bool is_watching = ctrl_c_watch(&unlocked->stopper);
        gpk_error *error = work(context, &options);
        if (is_watching) ctrl_c_unwatch();
        PyEval_RestoreThread(unlocked->thread);
        unlocked->status = unlocked->has_raised ? GPK_ERROR_INTERRUPTED : gpk_error_status(error);
        if (unlocked->status != GPK_ERROR_INTERRUPTED) return core_check(error);
        gpk_error_free(error);
    }
    return false;
}
