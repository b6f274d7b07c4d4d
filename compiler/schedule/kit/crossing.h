// The reads of a `map` that are contiguous along another axis than its writes, and so are better made a tile at a time.
#pragma once
#include "schedule/kit/kernel.h"

typedef struct {
    const Op *map;
    int axis, last; // along which those reads, and the writes, are contiguous
    Values reads;   // their results
    int bytes;      // of one element of each
} Crossing;

// False unless there are some, and the rest of the body is light and cannot fail.
bool crossing_study(const Host *host, const Op *map, Crossing *crossing);

// The indices so far from `corner` along the two axes.
Values crossing_indices(Kernel *k, const Crossing *crossing, Values corner, Value *along_axis, Value *along_last);
// Makes just those reads.
Values crossing_read(Kernel *k, const Crossing *crossing, Values indices);
