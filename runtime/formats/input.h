// Opening the file of an argument. Every reader gets a regular file of a known size, so it can look ahead, go back,
// and compare what a header claims with what is there. What comes through a pipe is first copied to a file in memory.
#pragma once
#include "formats/format.h"

// The copy of standard input, which several arguments may read. Starts as zeros.
typedef struct {
    FILE *copy;
} StandardInput;

// Sets the input's file, size and part. Refuses a file that is empty, or plainly of another kind than its name says.
// The caller closes the input, after a failure too.
bool input_open(FileName name, StandardInput *standard, Input *input, Failure *failure);
void input_close(Input *input);
void standard_input_free(StandardInput *standard);

// Whether so many bytes of a deflate stream could expand to the size that a header claims.
bool could_inflate(double compressed, double claimed);
