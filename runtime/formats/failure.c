#include "formats/failure.h"
#include <stdarg.h>
#include <stdio.h>

bool failure_set(Failure *failure, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure->message, sizeof failure->message, format, arguments);
    va_end(arguments);
    return false;
}
