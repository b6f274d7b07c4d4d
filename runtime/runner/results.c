#include "runner/results.h"
#include "runner/destination.h"
#include "runner/progress.h"
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

Status result_download(const gpk_array *result, Array *array) {
    *array = (Array){gpk_array_type(result), gpk_array_rank(result)};
    for (int axis = 0; axis < array->rank; axis++) array->shape[axis] = gpk_array_shape(result)[axis];
    Failure failure = {0};
    if (!array_allocate(array, &failure)) return report(STATUS_PROGRAM, "cannot fetch a result: %s", failure.message);
    return report_error(gpk_array_download(result, array->elements));
}

// ---- Files. Each takes one result, unless a single one takes them all. ----

typedef struct {
    const gpk_entry *entry;
    Words paths;
    Result *results;
    Destination *destinations;
} Delivery;

static Delivery delivery_make(const gpk_entry *entry, Words paths) {
    Delivery delivery = {entry, paths, allocate(entry->result_count, sizeof(Result)),
                         allocate(paths.count, sizeof(Destination))};
    for (int i = 0; i < entry->result_count; i++) {
        const gpk_value_info *info = gpk_entry_result(entry, i);
        delivery.results[i] = (Result){info->name, {info->type, info->rank}};
    }
    return delivery;
}

static void delivery_free(Delivery *delivery) {
    for (int i = 0; i < delivery->paths.count; i++) destination_free(&delivery->destinations[i]);
    free(delivery->destinations);
    free(delivery->results);
}

static const Format *format_at(const Delivery *delivery, int file) {
    return file_name_parse(delivery->paths.items[file]).format;
}

static Output output_at(const Delivery *delivery, int file, const Conventions *conventions) {
    return (Output){delivery->destinations[file].draft.stream, &delivery->results[file],
                    delivery->paths.count == 1 ? delivery->entry->result_count : 1, delivery->entry->name, conventions};
}

static Status open_file(const char *word, Destination *destination) {
    FileName name = file_name_parse(word);
    if (path_has_extension(word, ".gif") && !name.format)
        return report(STATUS_USAGE, "cannot write %s: a GIF comes from `gpk animate`, and a still picture is a .png",
                      word);
    if (strcmp(name.path, "-") == 0)
        return report(STATUS_USAGE, "-o takes a file; without it, results go to standard output");
    if (!name.format || !name.format->write || name.part)
        return report(STATUS_USAGE, "cannot write %s: its extension names no known format (%s) for results", word,
                      format_extensions(true).text);
    return destination_open(destination, name.path);
}

static Status open_files(Delivery *delivery) {
    Destination *destinations = delivery->destinations;
    for (int i = 0; i < delivery->paths.count; i++) {
        TRY(open_file(delivery->paths.items[i], &destinations[i]));
        for (int k = 0; k < i; k++)
            if (strcmp(destinations[k].resolved, destinations[i].resolved) == 0)
                return report(STATUS_USAGE, "cannot write two results to %s", destinations[i].path);
    }
    return STATUS_SUCCESS;
}

static Status write_file(Delivery *delivery, int file, gpk_array *const *arrays, const Conventions *conventions) {
    Output output = output_at(delivery, file, conventions);
    Destination *destination = &delivery->destinations[file];
    progress_begin("writing", destination->path);
    Status status = STATUS_SUCCESS;
    for (int i = file; i < file + output.count && status == STATUS_SUCCESS; i++)
        status = result_download(arrays[i], &delivery->results[i].array);
    Failure failure = {0};
    if (status == STATUS_SUCCESS)
        status = destination_close(destination, format_at(delivery, file)->write(&output, &failure), &failure);
    for (int i = file; i < file + output.count; i++) array_free(&delivery->results[i].array);
    progress_end();
    return status;
}

static Status write_files(Delivery *delivery, gpk_array *const *arrays, const Conventions *conventions) {
    TRY(open_files(delivery));
    for (int i = 0; i < delivery->paths.count; i++) TRY(write_file(delivery, i, arrays, conventions));
    Status status = STATUS_SUCCESS;
    Deferral deferral = interrupt_defer();
    for (int i = 0; i < delivery->paths.count && status == STATUS_SUCCESS; i++)
        status = destination_publish(&delivery->destinations[i]);
    interrupt_resume(&deferral);
    return status;
}

// ---- Checks ----

static Status check_count(const Delivery *delivery) {
    int results = delivery->entry->result_count, files = delivery->paths.count;
    const Format *first = files == 1 ? format_at(delivery, 0) : NULL;
    if (files == 0 || files == results || (results > 0 && first && first->takes_several)) return STATUS_SUCCESS;
    return report(STATUS_USAGE, "`%s` has %d result%s, but -o names %d file%s; give -o once for each result%s",
                  delivery->entry->name, results, results == 1 ? "" : "s", files, files == 1 ? "" : "s",
                  results > 1 ? ", or one .npz, table or plot for all" : "");
}

// This is a rehearsal. Its drafts are not kept for the real thing, or a run that crashed would leave them behind.
Status results_check_paths(const gpk_entry *entry, Words paths) {
    Delivery delivery = delivery_make(entry, paths);
    Status status = check_count(&delivery);
    if (status == STATUS_SUCCESS) status = open_files(&delivery);
    delivery_free(&delivery);
    return status;
}

Status results_check_formats(const gpk_entry *entry, Words paths, const Conventions *conventions) {
    Delivery delivery = delivery_make(entry, paths);
    Status status = STATUS_SUCCESS;
    for (int i = 0; i < paths.count && status == STATUS_SUCCESS; i++) {
        const Format *format = format_at(&delivery, i);
        Output output = output_at(&delivery, i, conventions);
        Failure failure = {0};
        if (format->can_write && !format->can_write(&output, &failure))
            status = report_unwritable(paths.items[i], &failure);
    }
    delivery_free(&delivery);
    return status;
}

// ---- Delivering ----

static Status print_array(const Array *array) {
    char *literal = gpk_format_literal(array->type, array->rank, array->shape, array->elements, isatty(STDOUT_FILENO));
    if (!literal) return report(STATUS_PROGRAM, "out of memory for the text of a result; write it to a file with -o");
    puts(literal);
    free(literal);
    return STATUS_SUCCESS;
}

static Status print_result(const gpk_array *result) {
    Array array;
    Status status = result_download(result, &array);
    if (status == STATUS_SUCCESS) status = print_array(&array);
    array_free(&array);
    return status;
}

Status results_deliver(const gpk_entry *entry, gpk_array *const *results, Words paths, const Conventions *conventions) {
    if (paths.count == 0) {
        for (int i = 0; i < entry->result_count; i++) TRY(print_result(results[i]));
        return STATUS_SUCCESS;
    }
    Delivery delivery = delivery_make(entry, paths);
    Status status = write_files(&delivery, results, conventions);
    delivery_free(&delivery);
    return status;
}
