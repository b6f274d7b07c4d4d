// What all fuzz targets share.
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

// Each target defines this. It gives 0, or aborts.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// Aborts unless a promise holds.
void require(bool holds, const char *promise);
// A regular file in memory that holds the bytes, at its start.
FILE *file_holding(const void *data, size_t size);
