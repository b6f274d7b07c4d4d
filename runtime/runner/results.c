#include "runner/results.h"
#include "formats/format.h"
#include "runner/files.h"
#include "runner/interrupt.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const char *path;
    char *destination; // with symbolic links followed, so that they are written through and not replaced
    Draft draft;
} Output;

static Status cannot_write(const char *path) { return report(STATUS_USAGE, "cannot write %s: %m", path); }

// ---- Opening ----

static char *resolve(const char *path) {
    char *existing = realpath(path, NULL);
    if (existing || errno != ENOENT) return existing;
    char *given = text_format("%.*s.", (int)(basename(path) - path), path), *folder = realpath(given, NULL);
    char *destination = folder ? text_format("%s/%s", folder, basename(path)) : NULL;
    free(given);
    free(folder);
    return destination;
}

static Status open_output(Output *output) {
    const char *path = output->path;
    if (!format_find(path))
        return report(STATUS_USAGE, "cannot write %s: its extension names no known format (%s)", path,
                      format_extensions().text);
    output->destination = resolve(path);
    if (!output->destination) return cannot_write(path);
    struct stat status;
    if (lstat(output->destination, &status) == 0) {
        if (!S_ISREG(status.st_mode)) return report(STATUS_USAGE, "cannot write %s: it is not a regular file", path);
        if (access(output->destination, W_OK) != 0) return cannot_write(path);
    }
    return draft_open(&output->draft, output->destination) ? STATUS_SUCCESS : cannot_write(path);
}

static Status open_outputs(Output *outputs, Words paths) {
    for (int i = 0; i < paths.count; i++) {
        outputs[i].path = paths.items[i];
        TRY(open_output(&outputs[i]));
        for (int k = 0; k < i; k++)
            if (strcmp(outputs[k].destination, outputs[i].destination) == 0)
                return report(STATUS_USAGE, "cannot write two results to %s", paths.items[i]);
    }
    return STATUS_SUCCESS;
}

// ---- Writing ----

// The caller frees the array, after a failure too.
static Status download(const gpk_array *result, Array *array) {
    *array = (Array){gpk_array_type(result), gpk_array_rank(result)};
    for (int axis = 0; axis < array->rank; axis++) array->shape[axis] = gpk_array_shape(result)[axis];
    Failure failure = {0};
    if (!array_allocate(array, &failure)) return report(STATUS_PROGRAM, "cannot fetch a result: %s", failure.message);
    return report_error(gpk_array_download(result, array->elements));
}

static Status write_output(Output *output, const gpk_array *result) {
    Array array;
    Status status = download(result, &array);
    if (status == STATUS_SUCCESS) {
        format_find(output->path)->write(output->draft.stream, &array);
        if (!draft_close(&output->draft)) status = cannot_write(output->path);
    }
    array_free(&array);
    return interrupt_pending() ? STATUS_PROGRAM : status;
}

static Status write_outputs(Output *outputs, gpk_array *const *results, int count) {
    for (int i = 0; i < count; i++) TRY(write_output(&outputs[i], results[i]));
    for (int i = 0; i < count; i++)
        if (!draft_publish(&outputs[i].draft)) return cannot_write(outputs[i].path);
    return STATUS_SUCCESS;
}

// Without results, this is a rehearsal. Keeping its drafts for the real thing would leave them behind after a Ctrl-C.
static Status write_files(gpk_array *const *results, Words paths) {
    Output *outputs = allocate(paths.count, sizeof *outputs);
    Deferral deferral = interrupt_defer();
    Status status = open_outputs(outputs, paths);
    if (status == STATUS_SUCCESS && results) status = write_outputs(outputs, results, paths.count);
    for (int i = 0; i < paths.count; i++) {
        draft_discard(&outputs[i].draft);
        free(outputs[i].destination);
    }
    interrupt_resume(&deferral);
    free(outputs);
    return status;
}

static Status print_array(const Array *array) {
    char *literal = gpk_format_literal(array->type, array->rank, array->shape, array->elements, isatty(STDOUT_FILENO));
    if (!literal) return report(STATUS_PROGRAM, "out of memory for the text of a result; write it to a file with -o");
    puts(literal);
    free(literal);
    return STATUS_SUCCESS;
}

static Status print_result(const gpk_array *result) {
    Array array;
    Status status = download(result, &array);
    if (status == STATUS_SUCCESS) status = print_array(&array);
    array_free(&array);
    return status;
}

Status results_check(const gpk_entry *entry, Words paths) {
    if (paths.count == 0 || paths.count == entry->result_count) return write_files(NULL, paths);
    return report(STATUS_USAGE, "`%s` has %d result%s, but -o names %d file%s; give -o once for each result",
                  entry->name, entry->result_count, entry->result_count == 1 ? "" : "s", paths.count,
                  paths.count == 1 ? "" : "s");
}

Status results_deliver(gpk_array *const *results, int count, Words paths) {
    if (paths.count > 0) return write_files(results, paths);
    for (int i = 0; i < count; i++) TRY(print_result(results[i]));
    return STATUS_SUCCESS;
}
