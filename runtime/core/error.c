#include "core/error.h"
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct gpk_error {
    gpk_status status;
    bool has_position;
    char *message;
};

static const gpk_error no_host_memory = {GPK_ERROR_MEMORY, false, "out of memory on the host"};

gpk_error *error_no_host_memory(void) { return (gpk_error *)&no_host_memory; }

__attribute__((format(printf, 3, 0))) static gpk_error *make(gpk_status status, bool has_position, const char *format,
                                                             va_list arguments) {
    gpk_error *error = malloc(sizeof *error);
    if (!error || vasprintf(&error->message, format, arguments) < 0) {
        free(error);
        return error_no_host_memory();
    }
    error->status = status;
    error->has_position = has_position;
    return error;
}

gpk_error *error_new(gpk_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    gpk_error *error = make(status, false, format, arguments);
    va_end(arguments);
    return error;
}

gpk_error *error_with_position(gpk_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    gpk_error *error = make(status, true, format, arguments);
    va_end(arguments);
    return error;
}

gpk_error *error_first(gpk_error *earlier, gpk_error *later) {
    if (!earlier) return later;
    gpk_error_free(later);
    return earlier;
}

gpk_error *gpk_error_create(gpk_status status, const char *message) { return error_new(status, "%s", message); }

gpk_status gpk_error_status(const gpk_error *error) { return error ? error->status : GPK_OK; }
const char *gpk_error_message(const gpk_error *error) { return error ? error->message : ""; }
bool gpk_error_has_position(const gpk_error *error) { return error && error->has_position; }

void gpk_error_free(gpk_error *error) {
    if (!error || error == &no_host_memory) return;
    free(error->message);
    free(error);
}
