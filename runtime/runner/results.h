// From a call's results to standard output or to files.
#pragma once
#include "formats/format.h"
#include "runner/destination.h"
#include "runner/options.h"

typedef struct {
    const gpk_entry *entry;
    Words paths;
    struct Sink *sinks;
    gpk_store **stores; // for the call. Those of files that can be written in pieces write to the drafts
    Result *results;
    Destination *destinations;
} Delivery;

// These two find what they can before the entry runs. The first needs no arguments: it looks for a wrong number of
// files, an unknown format, and a place that cannot be written. The second asks each format about its results' types.
// A delivery starts as zeros, and is freed in any case.
Status results_open(Delivery *delivery, const gpk_entry *entry, Words paths);
Status results_check_formats(const Delivery *delivery, const Conventions *conventions);

// Prints each result on a line if there are no paths. No file is replaced until all of them are written in full.
Status results_deliver(Delivery *delivery, const Conventions *conventions);
void results_free(Delivery *delivery);
