// Text that is built through a stream. One from open_memstream would drop what it has no memory for, and not say so.
#pragma once
#include <stdio.h>

typedef struct {
    FILE *stream;
    char *data;
    size_t size, room;
} Text;

// Gives the stream to write to, or NULL if memory ran out. The text must not move until it is closed.
FILE *text_open(Text *text);
// Closes the stream, and gives all that was written as a string from malloc, or NULL if memory ran out.
char *text_close(Text *text);
