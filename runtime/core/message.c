#include "core/message.h"
#include "core/text.h"
#include "core/type.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const SiteDescriptor *find_site(const gpk_function *function, uint64_t site) {
    const CodeDescriptor *code = function->program.code;
    return site < (uint64_t)code->site_count ? &code->sites[site] : NULL;
}

static gpk_error *unknown_site(const gpk_function *function) {
    return function_fault(function, "reports from a place that it does not describe");
}

static gpk_error *write_literal(FILE *out, TypeDescriptor type, const int64_t *shape, const void *elements,
                                bool shorten) {
    char *literal = gpk_format_literal(type_of(type), type.rank, shape, elements, shorten);
    if (!literal) return error_no_host_memory();
    fputs(literal, out);
    free(literal);
    return NULL;
}

static gpk_error *write_array(FILE *out, const gpk_function *function, TypeDescriptor type, const Slot *slots,
                              bool shorten) {
    const int64_t *shape = (const int64_t *)slots;
    uint64_t bytes = type_array_bytes(type_of(type), type.rank, shape);
    if (bytes == 0) return write_literal(out, type, shape, NULL, shorten);
    // A kernel's report is read later than it was made, and its array may be gone by then.
    if (!holdings_cover(&function->holdings, slots[type.rank], bytes)) {
        fputs("[...]", out);
        return NULL;
    }
    void *elements = malloc(bytes);
    if (!elements) return error_no_host_memory();
    gpk_error *error = function->device->kind->download(function->device->state, elements, slots[type.rank], bytes);
    if (!error) error = write_literal(out, type, shape, elements, shorten);
    free(elements);
    return error;
}

static gpk_error *write_pieces(FILE *out, const gpk_function *function, const SiteDescriptor *site, const Slot *values,
                               bool shorten) {
    for (int i = 0; i < site->piece_count; i++) {
        const PieceDescriptor *piece = &site->pieces[i];
        if (piece->text) {
            fputs(piece->text, out);
            continue;
        }
        TRY(piece->type.rank == 0 ? write_literal(out, piece->type, NULL, values, shorten)
                                  : write_array(out, function, piece->type, values, shorten));
        values += piece->type.rank + 1;
    }
    return NULL;
}

// The caller frees `text` whatever the outcome.
static gpk_error *compose(const gpk_function *function, uint64_t site, const Slot *values, bool shorten, char **text) {
    const SiteDescriptor *found = find_site(function, site);
    if (!found) return unknown_site(function);
    Text line;
    if (!text_open(&line)) return error_no_host_memory();
    gpk_error *error = write_pieces(line.stream, function, found, values, shorten);
    *text = text_close(&line);
    return error_first(error, *text ? NULL : error_no_host_memory());
}

static gpk_error *error_at(const gpk_function *function, uint64_t site, gpk_status status, const char *text) {
    const SiteDescriptor *found = find_site(function, site);
    if (!found) return unknown_site(function);
    const char *context = found->context ? found->context : "";
    int length = (int)strlen(context);
    while (length > 0 && context[length - 1] == '\n') length--;
    return error_with_position(status, "%s:%d:%d: error: %s%s%.*s", found->file, found->line, found->column, text,
                               length ? "\n" : "", length, context);
}

gpk_error *message_failure(const gpk_function *function, uint64_t site, const Slot *values) {
    char *text = NULL;
    gpk_error *error = compose(function, site, values, true, &text);
    if (!error) error = error_at(function, site, GPK_ERROR_PROGRAM, text);
    free(text);
    return error;
}

gpk_error *message_place(const gpk_function *function, uint64_t site, gpk_error *error) {
    gpk_error *placed = error_at(function, site, gpk_error_status(error), gpk_error_message(error));
    gpk_error_free(error);
    return placed;
}

gpk_error *message_print(const gpk_function *function, uint64_t site, const Slot *values,
                         const gpk_call_options *options) {
    if (!options->print) return NULL;
    char *text = NULL;
    gpk_error *error = compose(function, site, values, false, &text);
    if (!error) options->print(options->print_context, text);
    free(text);
    return error;
}

// Kernels count slots and not lines, so the lines that are missing are taken to be as long as those that fitted.
static void print_overflow(uint64_t lines, uint64_t slots, uint64_t claimed, const gpk_call_options *options) {
    double missing = lines ? (double)(claimed - slots) * (double)lines / (double)slots : 1;
    char text[96];
    snprintf(text, sizeof text, "(print: about %.0f more lines were left out)", missing < 1 ? 1 : missing);
    options->print(options->print_context, text);
}

gpk_error *message_print_log(const gpk_function *function, const Log *log, const gpk_call_options *options) {
    if (!options->print) return NULL;
    uint64_t at = 0, lines = 0;
    for (; at < log->count && log->slots[at] != 0; lines++) {
        uint64_t site = log->slots[at] - 1;
        const SiteDescriptor *found = find_site(function, site);
        if (!found || reports_length(found) > log->count - at) return unknown_site(function);
        TRY(message_print(function, site, &log->slots[at + 1], options));
        at += reports_length(found);
    }
    if (at < log->claimed) print_overflow(lines, at, log->claimed, options);
    return NULL;
}
