// What the targets for a runner's arguments share.
#pragma once
#include "formats/format.h"
#include "support.h"

// One way to ask for a file. Every input is asked for in several, so that a seed is a plain file.
typedef struct {
    gpk_type type;
    int rank;
    const char *part;
    char decimal_mark;
} Request;

// The file is refused with a message, or gives an array that comes back the same once the format has written it.
void fuzz_format(const Format *format, Request request, const uint8_t *data, size_t size);

// The caller frees it.
char *literal_of(const Array *array);
// In shape and values, with all NaNs alike.
bool arrays_agree(const Array *first, const Array *second);
