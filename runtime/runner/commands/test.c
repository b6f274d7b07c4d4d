#include "runner/commands/commands.h"
#include "runner/job.h"
#include "runner/program.h"
#include "runner/progress.h"

typedef struct {
    const Options *options;
    gpk_device *device;
    int passed, failed;
    Status worst;
} Suite;

// Either of `path` and `title` may be NULL.
static void print_outcome(bool passed, const char *path, const char *title) {
    printf("%-6s", passed ? "ok" : "FAIL");
    if (path) print_escaped(stdout, path);
    if (path && title) fputs(": ", stdout);
    if (title) print_escaped(stdout, title);
    putchar('\n');
    fflush(stdout); // to stay in order with the messages on standard error
}

static void record(Suite *suite, Status status) {
    *(status == STATUS_SUCCESS ? &suite->passed : &suite->failed) += 1;
    if (status > suite->worst) suite->worst = status;
}

static gpk_error *run_test(gpk_device *device, const gpk_entry *test) {
    gpk_function *function;
    gpk_call_options call = printing_call_options();
    gpk_error *error = gpk_function_load(device, test, &function);
    if (!error) error = gpk_call(function, NULL, 0, NULL, 0, &call);
    if (!error) error = gpk_device_synchronize(device);
    gpk_function_free(function);
    return error;
}

static void run_file(Suite *suite, const char *path) {
    Request request = {path, suite->options->compiler, gpk_device_describe(suite->device)->target, .tests = true};
    gpk_module *module = NULL;
    Status status = program_load(&request, &module);
    if (status != STATUS_SUCCESS) {
        print_outcome(false, path, NULL);
        record(suite, status);
        return;
    }
    for (int i = 0; i < gpk_module_entry_count(module); i++) {
        const gpk_entry *test = gpk_module_entry(module, i);
        if (!test->is_test) continue;
        progress_begin("testing", test->name);
        gpk_error *error = run_test(suite->device, test);
        progress_end();
        print_outcome(!error, suite->options->operands.count > 1 ? path : NULL, test->name);
        record(suite, report_error(error));
    }
    gpk_module_free(module);
}

Status command_test(const Options *options) {
    Suite suite = {options};
    TRY(job_open_device(options, &suite.device));
    for (int i = 0; i < options->operands.count; i++) run_file(&suite, options->operands.items[i]);
    gpk_device_free(suite.device);
    printf("%d passed, %d failed\n", suite.passed, suite.failed);
    return suite.worst;
}
