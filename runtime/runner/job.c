#include "runner/job.h"
#include "runner/arguments.h"
#include "runner/program.h"
#include "runner/progress.h"
#include <stdlib.h>
#include <string.h>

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

const gpk_entry *job_choose_entry(const gpk_module *module, const Options *options) {
    const char *path = options->operands.items[0], *name = options->entry;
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

Status job_open_device(const Options *options, gpk_device **device) {
    const char *name = options->device;
    if (name && (strchr(name, ',') || strstr(name, ":all")))
        return report(STATUS_USAGE, "only `gpk run` and `gpk profile` take several devices, as in `%s`", name);
    return report_error(gpk_device_open(name, device));
}

Status job_open(Job *job, const Options *options) {
    TRY(job_open_device(options, &job->device));
    Request request = {options->operands.items[0], options->compiler, gpk_device_describe(job->device)->target};
    return program_load(&request, &job->module);
}

Status job_load(Job *job, const gpk_entry *entry, const Options *options) {
    job->entry = entry;
    job->arguments = allocate(entry->parameter_count, sizeof *job->arguments);
    job->results = allocate(entry->result_count, sizeof *job->results);
    job->conventions = (Conventions){options->decimal_mark, (int)options->sample_rate};
    TRY(report_error(gpk_function_load(job->device, entry, &job->function)));
    Arguments arguments;
    Status status = arguments_open(&arguments, entry, options, &job->conventions);
    if (status == STATUS_SUCCESS) status = arguments_upload(&arguments, job->device, job->arguments);
    arguments_free(&arguments);
    return status;
}

static Status prepare(Job *job, const Options *options) {
    TRY(job_open(job, options));
    const gpk_entry *entry = job_choose_entry(job->module, options);
    return entry ? job_load(job, entry, options) : STATUS_USAGE;
}

static void free_arrays(gpk_array **arrays, int count) {
    for (int i = 0; i < count; i++) {
        gpk_array_free(arrays[i]);
        arrays[i] = NULL;
    }
}

void job_free(Job *job) {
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

static void print_line(void *context, const char *text) {
    (void)context;
    progress_print(text);
}

gpk_call_options printing_call_options(void) {
    gpk_call_options options = GPK_CALL_OPTIONS_INIT;
    options.print = print_line;
    return options;
}
