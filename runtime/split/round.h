// Runs the rows of a pass in pieces of one size, on all lanes at once. A lane takes the next piece when it is free.
//
// The first lane works on the caller's thread, and between its own pieces adds all finished ones to the joins, in
// order. A round ends at the first piece, in that order, which fails. What later ones did counts for nothing.
#pragma once
#include "split/joins.h"

typedef struct {
    int64_t first, end; // of the rank's rows
    int64_t next;       // the first that is not done
    int64_t piece_rows;
    Lack lack;          // after a failure
    bool lacks_to_join; // which smaller pieces would not cure
} Progress;

// With no rows, it runs one empty piece.
gpk_error *round_run(Joins *joins, Progress *progress);
