// The part of NVIDIA's Driver API that gpk uses, declared here so that building needs no SDK. A test compares every
// line with cuda.h where that is installed.
#pragma once
#include <stddef.h>
#include <stdint.h>

typedef unsigned CudaResult;
typedef unsigned long long CudaPointer;
typedef struct CUctx_st *CudaContext;
typedef struct CUmod_st *CudaModule;
typedef struct CUfunc_st *CudaFunction;
typedef struct CUstream_st *CudaStream;
typedef struct CUevent_st *CudaEvent;
typedef struct CUgraph_st *CudaGraph;
typedef struct CUgraphExec_st *CudaExecutable; // a graph that is ready to launch
typedef struct CUtensorMap_st CudaTensorMap;

// X(our name, NVIDIA's name, the version suffix of its symbol, parameters). Each returns a CudaResult.
// clang-format off
#define DRIVER_FUNCTIONS(X)                                                                                            \
    X(error_name,         cuGetErrorName,            ,    (CudaResult, const char **))                                 \
    X(error_text,         cuGetErrorString,          ,    (CudaResult, const char **))                                 \
    X(init,               cuInit,                    ,    (unsigned))                                                  \
    X(version,            cuDriverGetVersion,        ,    (int *))                                                     \
    X(device_count,       cuDeviceGetCount,          ,    (int *))                                                     \
    X(device_get,         cuDeviceGet,               ,    (int *, int))                                                \
    X(device_name,        cuDeviceGetName,           ,    (char *, int, int))                                          \
    X(device_attribute,   cuDeviceGetAttribute,      ,    (int *, unsigned, int))                                      \
    X(device_memory,      cuDeviceTotalMem,          _v2, (size_t *, int))                                             \
    X(context_retain,     cuDevicePrimaryCtxRetain,  ,    (CudaContext *, int))                                        \
    X(context_release,    cuDevicePrimaryCtxRelease, _v2, (int))                                                       \
    X(context_push,       cuCtxPushCurrent,          _v2, (CudaContext))                                               \
    X(context_pop,        cuCtxPopCurrent,           _v2, (CudaContext *))                                             \
    X(stream_create,      cuStreamCreate,            ,    (CudaStream *, unsigned))                                    \
    X(stream_destroy,     cuStreamDestroy,           _v2, (CudaStream))                                                \
    X(stream_wait,        cuStreamSynchronize,       ,    (CudaStream))                                                \
    X(event_create,       cuEventCreate,             ,    (CudaEvent *, unsigned))                                     \
    X(event_destroy,      cuEventDestroy,            _v2, (CudaEvent))                                                 \
    X(event_record,       cuEventRecord,             ,    (CudaEvent, CudaStream))                                     \
    X(event_wait,         cuEventSynchronize,        ,    (CudaEvent))                                                 \
    X(event_elapsed,      cuEventElapsedTime,        _v2, (float *, CudaEvent, CudaEvent))                             \
    X(memory_allocate,    cuMemAlloc,                _v2, (CudaPointer *, size_t))                                     \
    X(memory_free,        cuMemFree,                 _v2, (CudaPointer))                                               \
    X(pinned_allocate,    cuMemHostAlloc,            ,    (void **, size_t, unsigned))                                 \
    X(pinned_free,        cuMemFreeHost,             ,    (void *))                                                    \
    X(pinned_address,     cuMemHostGetDevicePointer, _v2, (CudaPointer *, void *, unsigned))                           \
    X(copy_to_device,     cuMemcpyHtoDAsync,         _v2, (CudaPointer, const void *, size_t, CudaStream))             \
    X(copy_to_host,       cuMemcpyDtoHAsync,         _v2, (void *, CudaPointer, size_t, CudaStream))                   \
    X(copy_on_device,     cuMemcpyDtoDAsync,         _v2, (CudaPointer, CudaPointer, size_t, CudaStream))              \
    X(set_bytes,          cuMemsetD8Async,           ,    (CudaPointer, unsigned char, size_t, CudaStream))            \
    X(module_load,        cuModuleLoadDataEx,        ,    (CudaModule *, const void *, unsigned, unsigned *, void **)) \
    X(module_unload,      cuModuleUnload,            ,    (CudaModule))                                                \
    X(module_function,    cuModuleGetFunction,       ,    (CudaFunction *, CudaModule, const char *))                  \
    X(function_set,       cuFuncSetAttribute,        ,    (CudaFunction, unsigned, int))                               \
    X(encode_tensor_map,  cuTensorMapEncodeTiled,    ,    (CudaTensorMap *, unsigned, uint32_t, void *,                \
                                                           const uint64_t *, const uint64_t *, const uint32_t *,       \
                                                           const uint32_t *, unsigned, unsigned, unsigned, unsigned))  \
    X(capture_begin,      cuStreamBeginCapture,      _v2, (CudaStream, unsigned))                                      \
    X(capture_end,        cuStreamEndCapture,        ,    (CudaStream, CudaGraph *))                                   \
    X(graph_instantiate,  cuGraphInstantiateWithFlags, ,  (CudaExecutable *, CudaGraph, unsigned long long))           \
    X(graph_destroy,      cuGraphDestroy,            ,    (CudaGraph))                                                 \
    X(executable_launch,  cuGraphLaunch,             ,    (CudaExecutable, CudaStream))                                \
    X(executable_destroy, cuGraphExecDestroy,        ,    (CudaExecutable))                                            \
    X(launch,             cuLaunchKernel,            ,    (CudaFunction, unsigned, unsigned, unsigned, unsigned,       \
                                                           unsigned, unsigned, unsigned, CudaStream, void **, void **))

// X(our name, NVIDIA's name, value)
#define DRIVER_CONSTANTS(X)                                                                                            \
    X(DRIVER_OUT_OF_MEMORY,        CUDA_ERROR_OUT_OF_MEMORY,                     2)                                    \
    X(DRIVER_NO_DEVICE,            CUDA_ERROR_NO_DEVICE,                         100)                                  \
    X(DRIVER_PTX_TOO_NEW,          CUDA_ERROR_UNSUPPORTED_PTX_VERSION,           222)                                  \
    X(DRIVER_MOST_BLOCKS,          CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X,           5)                                    \
    X(DRIVER_PROCESSORS,           CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,     16)                                   \
    X(DRIVER_CAPABILITY_MAJOR,     CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                                   \
    X(DRIVER_CAPABILITY_MINOR,     CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                                   \
    X(DRIVER_SHARED_LIMIT,         CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97)                          \
    X(DRIVER_DYNAMIC_SHARED,       CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)                                 \
    X(DRIVER_MAP_BF16,             CU_TENSOR_MAP_DATA_TYPE_BFLOAT16,             9)                                    \
    X(DRIVER_MAP_NO_INTERLEAVE,    CU_TENSOR_MAP_INTERLEAVE_NONE,                0)                                    \
    X(DRIVER_MAP_SWIZZLE_128,      CU_TENSOR_MAP_SWIZZLE_128B,                   3)                                    \
    X(DRIVER_MAP_PROMOTE_128,      CU_TENSOR_MAP_L2_PROMOTION_L2_128B,           2)                                    \
    X(DRIVER_MAP_FILL_ZEROS,       CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE,            0)                                    \
    X(DRIVER_STREAM_NON_BLOCKING,  CU_STREAM_NON_BLOCKING,                       1)                                    \
    X(DRIVER_CAPTURE_THREAD_LOCAL, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL,          1)                                    \
    X(DRIVER_EVENT_UNTIMED,        CU_EVENT_DISABLE_TIMING,                      2)                                    \
    X(DRIVER_PINNED_MAPPED,        CU_MEMHOSTALLOC_DEVICEMAP,                    2)                                    \
    X(DRIVER_JIT_LOG,              CU_JIT_ERROR_LOG_BUFFER,                      5)                                    \
    X(DRIVER_JIT_LOG_BYTES,        CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,           6)                                    \
    X(DRIVER_LAUNCH_BUFFER,        CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT,        1)                                    \
    X(DRIVER_LAUNCH_BUFFER_BYTES,  CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT,           2)
// clang-format on

#define DECLARE_CONSTANT(ours, theirs, value) ours = (value),
enum { DRIVER_CONSTANTS(DECLARE_CONSTANT) };
#undef DECLARE_CONSTANT
