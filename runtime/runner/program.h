// From a file on the command line to a loaded module.
#pragma once
#include "runner/compiler.h"

// A .gpkm. Any other file is source.
bool program_is_module(const char *path);
// A module is taken as it is, and source comes through the cache.
Status program_load(const Request *request, gpk_module **module);
