// Whole files, in and out. A function that fails leaves the cause in errno.
#pragma once
#include "runner/interrupt.h"
#include <stdio.h>

typedef struct {
    char *data; // from malloc, with a NUL after the last byte
    size_t size;
} Contents;

// Refuses anything but a regular file, so it never waits for a pipe or uses up what is in one.
bool file_read(const char *path, Contents *contents);

// A file that appears at its destination whole or not at all. While it is written it has no name, so that even a
// process that is killed leaves nothing; and then a hidden one. It must not move until it is discarded.
typedef struct {
    const char *destination;
    char *temporary;
    FILE *stream;
    Cleanup cleanup;
} Draft;

// A file that is replaced keeps its permissions. Every draft is discarded in the end, whatever else succeeds.
bool draft_open(Draft *draft, const char *destination);
// Ends the writing, and says whether all of it succeeded.
bool draft_close(Draft *draft);
bool draft_publish(Draft *draft);
void draft_discard(Draft *draft);
