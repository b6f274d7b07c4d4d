#include "run.h"

typedef struct {
    Device *device;
    gpk_function *function;
    const Argument *arguments;
    gpk_array **arrays;
    int argument_count, result_count;
} Run;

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

static gpk_error *call(Run *run, const gpk_call_options *options) {
    gpk_error *error = NULL;
    for (int i = 0; !error && i < run->argument_count; i++)
        if (run->arguments[i].is_given) error = view_to_array(&run->arguments[i].view, run->device, &run->arrays[i]);
    if (!error)
        error = gpk_call(run->function, run->arrays, run->argument_count, run->arrays + run->argument_count,
                         run->result_count, options);
    for (int i = 0; i < run->argument_count; i++) {
        if (run->arrays[i] != run->arguments[i].view.handle) gpk_array_free(run->arrays[i]);
        run->arrays[i] = NULL;
    }
    return error;
}

// A call that fails may have queued work too.
static gpk_error *call_in_order(void *context, const gpk_call_options *options) {
    Run *run = context;
    bool needs_wait = false;
    gpk_error *error = join_streams(run, &needs_wait);
    if (!error) error = call(run, options);
    if (needs_wait) error = core_first_error(error, gpk_device_synchronize(run->device->handle));
    return device_return(run->device, error);
}

static void stop(void *device) { gpk_device_interrupt(device); }

bool run_function(Unlocked *unlocked, Device *device, gpk_function *function, const gpk_entry *entry,
                  const Argument *arguments, gpk_array **arrays) {
    Run run = {device, function, arguments, arrays, entry->parameter_count, entry->result_count};
    return unlocked_run(unlocked, (Stopper){stop, device->handle}, call_in_order, &run);
}
