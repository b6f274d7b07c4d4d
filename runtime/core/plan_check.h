// Checks a stored plan, so that its interpreter can trust every number and type in it.
#pragma once
#include "core/descriptor.h"
#include "core/error.h"

// The module's types have been checked. Messages call it `name`.
gpk_error *plan_check(const ModuleDescriptor *module, int entry, const char *name);
