#include "runner/report.h"
#include "runner/progress.h"
#include "support/terminal.h"
#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

Status report(Status status, const char *format, ...) {
    char message[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    progress_end();
    terminal_write_message(stderr, "gpk: error: ");
    print_escaped(stderr, message);
    fputc('\n', stderr);
    return status;
}

void report_warnings(const char *subject, const char *warnings) {
    for (const char *warning = warnings; *warning; warning += strlen(warning) + 1) {
        progress_end();
        terminal_write_message(stderr, "gpk: warning: ");
        print_escaped(stderr, subject);
        fputs(": ", stderr);
        print_escaped(stderr, warning);
        fputc('\n', stderr);
    }
}

static Status status_of(gpk_status status) {
    switch (status) {
    case GPK_OK: return STATUS_SUCCESS;
    case GPK_ERROR_PROGRAM:
    case GPK_ERROR_INTERRUPTED:
    case GPK_ERROR_MEMORY: return STATUS_PROGRAM;
    case GPK_ERROR_ARGUMENT:
    case GPK_ERROR_MODULE:
    case GPK_ERROR_DEVICE:
    case GPK_ERROR_DEVICE_LOST: break;
    }
    return STATUS_USAGE;
}

Status report_error(gpk_error *error) {
    if (!error) return STATUS_SUCCESS;
    Status status = status_of(gpk_error_status(error));
    progress_end();
    char *message =
        text_format("%s%s\n", gpk_error_has_position(error) ? "" : "gpk: error: ", gpk_error_message(error));
    terminal_write_message(stderr, message);
    free(message);
    gpk_error_free(error);
    return status;
}

gpk_error *error_format(gpk_status status, const char *format, ...) {
    char message[8192], escaped[4 * sizeof message] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    FILE *stream = fmemopen(escaped, sizeof escaped, "w");
    if (!stream) return gpk_error_create(GPK_ERROR_MEMORY, "out of memory");
    print_escaped(stream, message);
    fclose(stream);
    return gpk_error_create(status, escaped);
}

void *allocate(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory) exit(report(STATUS_PROGRAM, "out of memory"));
    return memory;
}

char *text_format(const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) exit(report(STATUS_PROGRAM, "out of memory"));
    return text;
}

void print_escaped(FILE *stream, const char *text) {
    for (const unsigned char *next = (const unsigned char *)text; *next; next++) {
        if (*next == '\n')
            fputs("\\n", stream);
        else if (*next == '\t')
            fputs("\\t", stream);
        else if (iscntrl(*next))
            fprintf(stream, "\\x%02x", *next);
        else
            fputc(*next, stream);
    }
}

Status print_json(json_t *document) {
    if (!document) return report(STATUS_PROGRAM, "out of memory");
    json_dumpf(document, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
    putchar('\n');
    json_decref(document);
    return STATUS_SUCCESS;
}
