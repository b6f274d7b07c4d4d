// Modules compiled earlier. The cache only ever saves time: whatever goes wrong with it, the source is compiled anew.
#pragma once
#include "runner/compiler.h"

// The file of a request's entry, from malloc. NULL where there is no place for a cache, or no compiler.
char *cache_locate(const Request *request);
// NULL if the entry is missing or damaged, or if a source has changed.
gpk_module *cache_load(const char *entry);
void cache_store(const char *entry, const Compiled *compiled);
