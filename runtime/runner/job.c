#include "runner/job.h"
#include "runner/arguments.h"
#include "runner/program.h"
#include "runner/results.h"
#include <stdlib.h>

static char *entry_names(const gpk_module *module) {
    char *names = NULL;
    for (int i = 0; i < gpk_module_entry_count(module); i++) {
        const gpk_entry *entry = gpk_module_entry(module, i);
        if (entry->is_test) continue;
        char *longer = text_format("%s%s%s", names ? names : "", names ? ", " : "", entry->name);
        free(names);
        names = longer;
    }
    return names;
}

static const gpk_entry *choose_entry(const gpk_module *module, const char *path, const char *name) {
    if (!name) name = gpk_module_entry_count(module) == 1 ? gpk_module_entry(module, 0)->name : "main";
    const gpk_entry *entry = gpk_module_find_entry(module, name);
    if (entry) return entry;
    char *names = entry_names(module);
    if (names)
        report(STATUS_USAGE, "%s has no entry `%s`; choose one with --entry: %s", path, name, names);
    else
        report(STATUS_USAGE, "%s has no entry; declare a function with `entry` instead of `fn` to run it", path);
    free(names);
    return NULL;
}

// The quick checks come first, so that a slip is reported before any large file is read.
static Status prepare(Job *job, const Options *options) {
    const char *path = options->operands.items[0];
    TRY(report_error(gpk_device_open(options->device, &job->device)));
    TRY(program_load(&(Request){path, options->compiler, gpk_device_describe(job->device)->target}, &job->module));
    job->entry = choose_entry(job->module, path, options->entry);
    if (!job->entry) return STATUS_USAGE;
    job->arguments = allocate(job->entry->parameter_count, sizeof *job->arguments);
    job->results = allocate(job->entry->result_count, sizeof *job->results);
    TRY(results_check(job->entry, options->outputs));
    TRY(report_error(gpk_function_load(job->device, job->entry, &job->function)));
    Words words = {options->operands.items + 1, options->operands.count - 1};
    return arguments_load(job->entry, words, options->seed, job->device, job->arguments);
}

static void free_arrays(gpk_array **arrays, int count) {
    for (int i = 0; i < count; i++) {
        gpk_array_free(arrays[i]);
        arrays[i] = NULL;
    }
}

static void job_free(Job *job) {
    if (job->entry) {
        free_arrays(job->arguments, job->entry->parameter_count);
        free_arrays(job->results, job->entry->result_count);
    }
    free(job->arguments);
    free(job->results);
    gpk_function_free(job->function);
    gpk_module_free(job->module);
    gpk_device_free(job->device);
}

Status job_with(const Options *options, Status (*use)(Job *job, const Options *options)) {
    Job job = {0};
    Status status = prepare(&job, options);
    if (status == STATUS_SUCCESS) status = use(&job, options);
    job_free(&job);
    return status;
}

Status job_call(Job *job, const gpk_call_options *options) {
    const gpk_entry *entry = job->entry;
    free_arrays(job->results, entry->result_count);
    return report_error(
        gpk_call(job->function, job->arguments, entry->parameter_count, job->results, entry->result_count, options));
}

static void print_line(void *stream, const char *text) { fprintf(stream, "%s\n", text); }

gpk_call_options printing_call_options(void) {
    gpk_call_options options = GPK_CALL_OPTIONS_INIT;
    options.print = print_line;
    options.print_context = stderr;
    return options;
}
