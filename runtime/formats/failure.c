#include "formats/failure.h"
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool failure_set(Failure *failure, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure->message, sizeof failure->message, format, arguments);
    va_end(arguments);
    return false;
}

bool failure_append(Failure *failure, const char *format, ...) {
    size_t used = strlen(failure->message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure->message + used, sizeof failure->message - used, format, arguments);
    va_end(arguments);
    return false;
}

bool failure_out_of_memory(Failure *failure, size_t bytes) {
    failure->out_of_memory = true;
    return failure_set(failure, "out of memory for %zu bytes", bytes);
}

void failure_warn(Failure *failure, const char *format, ...) {
    char *next = failure->warnings, *last = next + sizeof failure->warnings - 1;
    while (*next) next += strlen(next) + 1;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(next, last - next, format, arguments);
    va_end(arguments);
}
