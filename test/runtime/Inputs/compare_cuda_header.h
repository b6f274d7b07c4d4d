// Compiles only if each declaration of api.h agrees with NVIDIA's own.
#include "devices/cuda/api.h"
#include <cuda.h>

#define SAME_TYPE(a, b) __builtin_types_compatible_p(a, b)
#define SPELL(name) #name
#define EXPANDED(name) SPELL(name)

// cuda.h renames each function to its current version with a macro.
#define COMPARE_FUNCTION(ours, theirs, suffix, parameters)                                                             \
    _Static_assert(SAME_TYPE(__typeof__(theirs), CudaResult parameters), #theirs " has other parameters");             \
    _Static_assert(__builtin_strcmp(EXPANDED(theirs), #theirs #suffix) == 0, #theirs " has another version");
DRIVER_FUNCTIONS(COMPARE_FUNCTION)

#define COMPARE_CONSTANT(ours, theirs, value)                                                                          \
    _Static_assert((int)(ours) == (int)(theirs), #theirs " has another value");
DRIVER_CONSTANTS(COMPARE_CONSTANT)
