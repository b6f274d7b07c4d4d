// From arrays on the device to standard output or to files.
#pragma once
#include "formats/format.h"
#include "runner/options.h"

// These two find what they can before the entry runs. The first needs no arguments: it looks for a wrong number of
// files, an unknown format, and a place that cannot be written. The second asks each format about its results' types.
Status results_check_paths(const gpk_entry *entry, Words paths);
Status results_check_formats(const gpk_entry *entry, Words paths, const Conventions *conventions);

// Prints each result on a line if there are no paths. No file is replaced until all of them are written in full.
Status results_deliver(const gpk_entry *entry, gpk_array *const *results, Words paths, const Conventions *conventions);

// The caller frees the array, after a failure too.
Status result_download(const gpk_array *result, Array *array);
