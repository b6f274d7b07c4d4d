// The base of gpk.Entry: binds the arguments of a call, finds the device and the function for them, and gives results.
#pragma once
#include "core.h"

extern PyType_Spec entry_spec;
