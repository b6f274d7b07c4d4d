// File formats, chosen by extension. A new one is a file that defines a Format, and a row of the table in format.c.
#pragma once
#include "formats/array.h"
#include <stdio.h>

typedef struct {
    const char *extension; // with its dot
    // Converts the file's numbers to the parameter's type. The caller checks the rank, which a format may use as a
    // hint, and frees the array, after a failure too.
    bool (*read)(FILE *file, const gpk_value_info *parameter, Array *array, Failure *failure);
    // The caller finds errors of the stream with ferror.
    void (*write)(FILE *file, const Array *array);
} Format;

extern const Format npy_format;

// In any letter case. NULL for an extension that no format has.
const Format *format_find(const char *path);
bool path_has_extension(const char *path, const char *extension);

// For messages: ".npy, .csv".
typedef struct {
    char text[128];
} Extensions;
Extensions format_extensions(void);
