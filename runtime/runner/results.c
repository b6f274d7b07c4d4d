#include "runner/results.h"
#include "runner/progress.h"
#include "runner/sink.h"
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// ---- Files. Each takes one result, unless a single one takes them all. ----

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

static Status write_file(Delivery *delivery, int file, const Conventions *conventions) {
    const Format *format = format_at(delivery, file);
    Output output = output_at(delivery, file, conventions);
    Destination *destination = &delivery->destinations[file];
    Failure failure = {0};
    progress_begin("writing", destination->path);
    Status status = destination_close(destination, format->write_header || format->write(&output, &failure), &failure);
    progress_end();
    return status;
}

static Status write_files(Delivery *delivery, const Conventions *conventions) {
    for (int i = 0; i < delivery->paths.count; i++) TRY(write_file(delivery, i, conventions));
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

Status results_open(Delivery *delivery, const gpk_entry *entry, Words paths) {
    int count = entry->result_count;
    *delivery = (Delivery){entry,
                           paths,
                           allocate(count, sizeof(Sink)),
                           allocate(count, sizeof(gpk_store *)),
                           allocate(count, sizeof(Result)),
                           allocate(paths.count, sizeof(Destination))};
    for (int i = 0; i < count; i++) {
        const gpk_value_info *info = gpk_entry_result(entry, i);
        delivery->results[i] = (Result){info->name, {info->type, info->rank}};
        delivery->stores[i] = &delivery->sinks[i].store;
    }
    TRY(check_count(delivery));
    TRY(open_files(delivery));
    for (int i = 0; i < paths.count; i++)
        if (format_at(delivery, i)->write_header)
            sink_to_file(&delivery->sinks[i], format_at(delivery, i), &delivery->destinations[i]);
    return STATUS_SUCCESS;
}

Status results_check_formats(const Delivery *delivery, const Conventions *conventions) {
    for (int i = 0; i < delivery->paths.count; i++) {
        const Format *format = format_at(delivery, i);
        Output output = output_at(delivery, i, conventions);
        Failure failure = {0};
        if (format->can_write && !format->can_write(&output, &failure))
            return report_unwritable(delivery->paths.items[i], &failure);
    }
    return STATUS_SUCCESS;
}

// ---- Delivering ----

static Status print_array(const Array *array) {
    char *literal = gpk_format_literal(array->type, array->rank, array->shape, array->elements, isatty(STDOUT_FILENO));
    if (!literal) return report(STATUS_PROGRAM, "out of memory for the text of a result; write it to a file with -o");
    puts(literal);
    free(literal);
    return STATUS_SUCCESS;
}

Status results_deliver(Delivery *delivery, const Conventions *conventions) {
    for (int i = 0; i < delivery->entry->result_count; i++)
        delivery->results[i].array = sink_array(&delivery->sinks[i]);
    if (delivery->paths.count > 0) return write_files(delivery, conventions);
    for (int i = 0; i < delivery->entry->result_count; i++) TRY(print_array(&delivery->results[i].array));
    return STATUS_SUCCESS;
}

void results_free(Delivery *delivery) {
    for (int i = 0; i < delivery->paths.count; i++) destination_free(&delivery->destinations[i]);
    for (int i = 0; delivery->entry && i < delivery->entry->result_count; i++) free(delivery->sinks[i].store.elements);
    free(delivery->sinks);
    free(delivery->stores);
    free(delivery->results);
    free(delivery->destinations);
}
