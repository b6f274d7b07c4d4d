// A loaded module: the checked container, and the views of it that gpk.h hands out.
#pragma once
#include "core/container.h"

typedef struct {
    gpk_entry public; // first, so that either pointer serves for the other
    gpk_module *module;
    int index;
    gpk_value_info *values; // the parameters, then the results
} Entry;

gpk_module *module_retain(gpk_module *module);
const ModuleDescriptor *module_descriptor(const gpk_module *module);
// It may be a part.
const Entry *module_entry(const gpk_module *module, int index);
// What messages call it.
const char *module_name(const gpk_module *module);
// A target's host program as a handle for dlsym. It is loaded on first use and lasts as long as the module.
gpk_error *module_host_program(gpk_module *module, int target, void **handle);
