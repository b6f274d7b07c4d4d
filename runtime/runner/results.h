// From arrays on the device to standard output or to files.
#pragma once
#include "runner/options.h"

// Finds what it can before the entry runs: a wrong number of files, an unknown format, a place that cannot be written.
Status results_check(const gpk_entry *entry, Words paths);
// Prints each result on a line if there are no paths. No file is replaced until all of them are written in full.
Status results_deliver(gpk_array *const *results, int count, Words paths);
