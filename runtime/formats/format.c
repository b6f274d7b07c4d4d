#include "formats/format.h"
#include <string.h>
#include <strings.h>

static const Format *const formats[] = {&npy_format, NULL};

bool path_has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

const Format *format_find(const char *path) {
    const Format *const *format = formats;
    while (*format && !path_has_extension(path, (*format)->extension)) format++;
    return *format;
}

Extensions format_extensions(void) {
    Extensions list = {""};
    for (const Format *const *format = formats; *format; format++) {
        size_t used = strlen(list.text);
        snprintf(list.text + used, sizeof list.text - used, "%s%s", used ? ", " : "", (*format)->extension);
    }
    return list;
}
