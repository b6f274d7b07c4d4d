// The C library's allocator and mmap, replaced for a whole process so that any one request can be refused. Requests
// by the C library and by Jansson count too. Those of other threads, or of a stand-in for a driver, are always granted,
// and so are those whose chain of calls has already been refused twice.
#pragma once
#include <stdbool.h>

// Refuses the first request that it can from this number on, counted from 1 as of now, and if `lasts` all later ones.
void scarcity_begin(long number, bool lasts);
// Grants every request again.
void scarcity_relent(void);
// The number of the first that was refused, or 0.
long scarcity_refused(void);
// Gives how many of the requests that were granted since the beginning have not been freed.
int scarcity_end(void);
