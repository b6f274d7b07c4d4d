// Compiles only if each declaration of api.h agrees with the vendor's own: AMD's with -DHIP, and otherwise NVIDIA's.
#ifdef HIP
#define __HIP_PLATFORM_AMD__
#define ModuleHandle ihipModule_t
#define FunctionHandle ihipModuleSymbol_t
#define StreamHandle ihipStream_t
#define EventHandle ihipEvent_t
#define GraphHandle ihipGraph
#define ExecutableHandle hipGraphExec
#else
#define ModuleHandle CUmod_st
#define FunctionHandle CUfunc_st
#define StreamHandle CUstream_st
#define EventHandle CUevent_st
#define GraphHandle CUgraph_st
#define ExecutableHandle CUgraphExec_st
#endif
#include "devices/gpu/api.h"

#define SPELL(name) #name
#define EXPANDED(name) SPELL(name)
#define HAS_TYPE(function, type) __builtin_types_compatible_p(__typeof__(function), type)
#define COMPARE_TYPE(theirs, type) _Static_assert(HAS_TYPE(theirs, type), #theirs " has another type");
// The headers rename a function to its current version with a macro.
#define IS_VERSION(theirs, symbol) (__builtin_strcmp(EXPANDED(theirs), symbol) == 0)
#define COMPARE_CONSTANT(ours, theirs, value)                                                                          \
    _Static_assert((intptr_t)(ours) == (intptr_t)(theirs), #theirs " has another value");

#ifdef HIP
#include "devices/hip/target_id.h"
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

// The source of an upload became `const` in ROCm 7, which changes nothing for a caller.
#define const
#include <hip/hip_runtime_api.h>
#include <hip/hip_version.h>

_Static_assert(sizeof(DriverPointer) == sizeof(hipDeviceptr_t), "a device address has another size");
#define DriverPointer hipDeviceptr_t
#define HipProperties hipDeviceProp_t

#define COMPARE_FUNCTION(ours, theirs, suffix, result, parameters)                                                     \
    COMPARE_TYPE(theirs, result parameters)                                                                            \
    _Static_assert(IS_VERSION(theirs, #theirs #suffix) || IS_VERSION(theirs, #theirs), #theirs " has another "         \
                                                                                               "version");
#define COMPARE_SHARED_FUNCTION(ours, cuda, suffix, hip, parameters)                                                   \
    COMPARE_TYPE(hip, DriverResult parameters)                                                                         \
    _Static_assert(IS_VERSION(hip, #hip), #hip " has another version");
#define COMPARE_SHARED_CONSTANT(ours, cuda, hip, value) COMPARE_CONSTANT(ours, hip, value)
HIP_FUNCTIONS(COMPARE_FUNCTION)
HIP_CONSTANTS(COMPARE_CONSTANT)

_Static_assert(sizeof(hipDeviceProp_t) < PROPERTIES_BYTES, "the properties do not fit");
_Static_assert(offsetof(hipDeviceProp_t, name) == 0 && sizeof((hipDeviceProp_t){0}.name) == PROPERTIES_NAME_BYTES,
               "the card's name has moved");
_Static_assert(HIP_VERSION_MAJOR >= 6
                   ? sizeof(hipDeviceProp_t) == 1472 && offsetof(hipDeviceProp_t, gcnArchName) == 1160
                   : sizeof(hipDeviceProp_t) == 792 && offsetof(hipDeviceProp_t, gcnArchName) == 396,
               "the stand-in has another layout of the properties");
#else
#include <cuda.h>

#define COMPARE_FUNCTION(ours, theirs, suffix, result, parameters)                                                     \
    COMPARE_TYPE(theirs, result parameters)                                                                            \
    _Static_assert(IS_VERSION(theirs, #theirs #suffix), #theirs " has another version");
#define COMPARE_SHARED_FUNCTION(ours, cuda, suffix, hip, parameters)                                                   \
    COMPARE_TYPE(cuda, DriverResult parameters)                                                                        \
    _Static_assert(IS_VERSION(cuda, #cuda #suffix), #cuda " has another version");
#define COMPARE_SHARED_CONSTANT(ours, cuda, hip, value) COMPARE_CONSTANT(ours, cuda, value)
CUDA_FUNCTIONS(COMPARE_FUNCTION)
CUDA_CONSTANTS(COMPARE_CONSTANT)
#if CUDA_VERSION >= 13000
CUDA_LOSSES(COMPARE_CONSTANT)
#endif
#endif

SHARED_FUNCTIONS(COMPARE_SHARED_FUNCTION)
SHARED_CONSTANTS(COMPARE_SHARED_CONSTANT)
SHARED_LOSSES(COMPARE_SHARED_CONSTANT)
