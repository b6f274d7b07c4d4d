// The parts of NVIDIA's Driver API and of AMD's HIP that gpk uses, declared here so that building needs neither SDK.
// HIP mirrors the Driver API, so most rows serve both. Tests compare every row with the vendors' own headers.
#pragma once
#include <stddef.h>
#include <stdint.h>

typedef unsigned DriverResult;            // 0 for success
typedef unsigned long long DriverPointer; // HIP has a `void *`, which is passed in the same way
typedef struct ModuleHandle *DriverModule;
typedef struct FunctionHandle *DriverFunction;
typedef struct StreamHandle *DriverStream;
typedef struct EventHandle *DriverEvent;
typedef struct GraphHandle *DriverGraph;
typedef struct ExecutableHandle *DriverExecutable; // a graph that is ready to launch
typedef struct CUctx_st *CudaContext;
typedef struct CUtensorMap_st CudaTensorMap;
typedef struct HipProperties HipProperties; // only ever searched as bytes: see hip/target_id.h

// X(our name, NVIDIA's name, the version suffix of its symbol, AMD's name, parameters). Each gives a DriverResult.
// clang-format off
#define SHARED_FUNCTIONS(X)                                                                                            \
    X(init,               cuInit,                    ,    hipInit,                  (unsigned))                        \
    X(version,            cuDriverGetVersion,        ,    hipRuntimeGetVersion,     (int *))                           \
    X(device_count,       cuDeviceGetCount,          ,    hipGetDeviceCount,        (int *))                           \
    X(device_get,         cuDeviceGet,               ,    hipDeviceGet,             (int *, int))                      \
    X(device_name,        cuDeviceGetName,           ,    hipDeviceGetName,         (char *, int, int))                \
    X(device_attribute,   cuDeviceGetAttribute,      ,    hipDeviceGetAttribute,    (int *, unsigned, int))            \
    X(device_memory,      cuDeviceTotalMem,          _v2, hipDeviceTotalMem,        (size_t *, int))                   \
    X(stream_create,      cuStreamCreate,            ,    hipStreamCreateWithFlags, (DriverStream *, unsigned))        \
    X(stream_destroy,     cuStreamDestroy,           _v2, hipStreamDestroy,         (DriverStream))                    \
    X(stream_wait,        cuStreamSynchronize,       ,    hipStreamSynchronize,     (DriverStream))                    \
    X(stream_follow,      cuStreamWaitEvent,         ,    hipStreamWaitEvent,                                          \
      (DriverStream, DriverEvent, unsigned))                                                                           \
    X(card_wait,          cuCtxSynchronize,          ,    hipDeviceSynchronize,     (void))                            \
    X(event_create,       cuEventCreate,             ,    hipEventCreateWithFlags,  (DriverEvent *, unsigned))         \
    X(event_destroy,      cuEventDestroy,            _v2, hipEventDestroy,          (DriverEvent))                     \
    X(event_record,       cuEventRecord,             ,    hipEventRecord,           (DriverEvent, DriverStream))       \
    X(event_wait,         cuEventSynchronize,        ,    hipEventSynchronize,      (DriverEvent))                     \
    X(event_elapsed,      cuEventElapsedTime,        _v2, hipEventElapsedTime,                                         \
      (float *, DriverEvent, DriverEvent))                                                                             \
    X(memory_allocate,    cuMemAlloc,                _v2, hipMalloc,                (DriverPointer *, size_t))         \
    X(memory_left,        cuMemGetInfo,              _v2, hipMemGetInfo,            (size_t *, size_t *))              \
    X(memory_free,        cuMemFree,                 _v2, hipFree,                  (DriverPointer))                   \
    X(pinned_allocate,    cuMemHostAlloc,            ,    hipHostMalloc,            (void **, size_t, unsigned))       \
    X(pinned_free,        cuMemFreeHost,             ,    hipHostFree,              (void *))                          \
    X(pinned_address,     cuMemHostGetDevicePointer, _v2, hipHostGetDevicePointer,                                     \
      (DriverPointer *, void *, unsigned))                                                                             \
    X(copy_to_device,     cuMemcpyHtoDAsync,         _v2, hipMemcpyHtoDAsync,                                          \
      (DriverPointer, const void *, size_t, DriverStream))                                                             \
    X(copy_to_host,       cuMemcpyDtoHAsync,         _v2, hipMemcpyDtoHAsync,                                          \
      (void *, DriverPointer, size_t, DriverStream))                                                                   \
    X(copy_on_device,     cuMemcpyDtoDAsync,         _v2, hipMemcpyDtoDAsync,                                          \
      (DriverPointer, DriverPointer, size_t, DriverStream))                                                            \
    X(set_bytes,          cuMemsetD8Async,           ,    hipMemsetD8Async,                                            \
      (DriverPointer, unsigned char, size_t, DriverStream))                                                            \
    X(module_unload,      cuModuleUnload,            ,    hipModuleUnload,          (DriverModule))                    \
    X(module_function,    cuModuleGetFunction,       ,    hipModuleGetFunction,                                        \
      (DriverFunction *, DriverModule, const char *))                                                                  \
    X(launch,             cuLaunchKernel,            ,    hipModuleLaunchKernel,                                       \
      (DriverFunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, DriverStream, void **,    \
       void **))                                                                                                       \
    X(capture_begin,      cuStreamBeginCapture,      _v2, hipStreamBeginCapture,    (DriverStream, unsigned))          \
    X(capture_end,        cuStreamEndCapture,        ,    hipStreamEndCapture,      (DriverStream, DriverGraph *))     \
    X(graph_instantiate,  cuGraphInstantiateWithFlags, ,  hipGraphInstantiateWithFlags,                                \
      (DriverExecutable *, DriverGraph, unsigned long long))                                                           \
    X(graph_destroy,      cuGraphDestroy,            ,    hipGraphDestroy,          (DriverGraph))                     \
    X(executable_launch,  cuGraphLaunch,             ,    hipGraphLaunch,           (DriverExecutable, DriverStream))  \
    X(executable_destroy, cuGraphExecDestroy,        ,    hipGraphExecDestroy,      (DriverExecutable))

// X(our name, the vendor's name, the version suffix of its symbol, result, parameters)
#define CUDA_FUNCTIONS(X)                                                                                              \
    X(error_name,         cuGetErrorName,            ,    DriverResult, (DriverResult, const char **))                 \
    X(error_text,         cuGetErrorString,          ,    DriverResult, (DriverResult, const char **))                 \
    X(context_retain,     cuDevicePrimaryCtxRetain,  ,    DriverResult, (CudaContext *, int))                          \
    X(context_release,    cuDevicePrimaryCtxRelease, _v2, DriverResult, (int))                                         \
    X(context_push,       cuCtxPushCurrent,          _v2, DriverResult, (CudaContext))                                 \
    X(context_pop,        cuCtxPopCurrent,           _v2, DriverResult, (CudaContext *))                               \
    X(load_ptx,           cuModuleLoadDataEx,        ,    DriverResult,                                                \
      (DriverModule *, const void *, unsigned, unsigned *, void **))                                                   \
    X(function_set,       cuFuncSetAttribute,        ,    DriverResult, (DriverFunction, unsigned, int))               \
    X(encode_tensor_map,  cuTensorMapEncodeTiled,    ,    DriverResult,                                                \
      (CudaTensorMap *, unsigned, uint32_t, void *, const uint64_t *, const uint64_t *, const uint32_t *,              \
       const uint32_t *, unsigned, unsigned, unsigned, unsigned))

#define HIP_FUNCTIONS(X)                                                                                               \
    X(result_name,        hipGetErrorName,           ,      const char *, (DriverResult))                              \
    X(result_text,        hipGetErrorString,         ,      const char *, (DriverResult))                              \
    X(take_last_error,    hipGetLastError,           ,      DriverResult, (void))                                      \
    X(device_properties,  hipGetDeviceProperties,    R0600, DriverResult, (HipProperties *, int))                      \
    X(device_current,     hipGetDevice,              ,      DriverResult, (int *))                                     \
    X(device_select,      hipSetDevice,              ,      DriverResult, (int))                                       \
    X(load_code_object,   hipModuleLoadData,         ,      DriverResult, (DriverModule *, const void *))

// X(our name, NVIDIA's name, AMD's name, value)
#define SHARED_CONSTANTS(X)                                                                                            \
    X(DRIVER_OUT_OF_MEMORY,        CUDA_ERROR_OUT_OF_MEMORY,              hipErrorOutOfMemory,             2)          \
    X(DRIVER_NO_DEVICE,            CUDA_ERROR_NO_DEVICE,                  hipErrorNoDevice,                100)        \
    X(DRIVER_STREAM_NON_BLOCKING,  CU_STREAM_NON_BLOCKING,                hipStreamNonBlocking,            1)          \
    X(DRIVER_CAPTURE_THREAD_LOCAL, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL,   hipStreamCaptureModeThreadLocal, 1)          \
    X(DRIVER_EVENT_UNTIMED,        CU_EVENT_DISABLE_TIMING,               hipEventDisableTiming,           2)          \
    X(DRIVER_PINNED_MAPPED,        CU_MEMHOSTALLOC_DEVICEMAP,             hipHostMallocMapped,             2)          \
    X(DRIVER_LAUNCH_BUFFER,        CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT, HIP_LAUNCH_PARAM_BUFFER_POINTER, 1)          \
    X(DRIVER_LAUNCH_BUFFER_BYTES,  CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT,    HIP_LAUNCH_PARAM_BUFFER_SIZE,    2)

// X(our name, the vendor's name, value)
#define CUDA_CONSTANTS(X)                                                                                              \
    X(CUDA_PTX_TOO_NEW,       CUDA_ERROR_UNSUPPORTED_PTX_VERSION,                    222)                              \
    X(CUDA_MOST_BLOCKS,       CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X,                    5)                                \
    X(CUDA_PROCESSORS,        CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,              16)                               \
    X(CUDA_CAPABILITY_MAJOR,  CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,          75)                               \
    X(CUDA_CAPABILITY_MINOR,  CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,          76)                               \
    X(CUDA_SHARED_LIMIT,      CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97)                               \
    X(CUDA_DYNAMIC_SHARED,    CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,       8)                                \
    X(CUDA_MAP_BF16,          CU_TENSOR_MAP_DATA_TYPE_BFLOAT16,                      9)                                \
    X(CUDA_MAP_NO_INTERLEAVE, CU_TENSOR_MAP_INTERLEAVE_NONE,                         0)                                \
    X(CUDA_MAP_SWIZZLE_128,   CU_TENSOR_MAP_SWIZZLE_128B,                            3)                                \
    X(CUDA_MAP_PROMOTE_128,   CU_TENSOR_MAP_L2_PROMOTION_L2_128B,                    2)                                \
    X(CUDA_MAP_FILL_ZEROS,    CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE,                     0)                                \
    X(CUDA_JIT_LOG,           CU_JIT_ERROR_LOG_BUFFER,                               5)                                \
    X(CUDA_JIT_LOG_BYTES,     CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,                    6)                                \
    X(CUDA_LAUNCH_END,        CU_LAUNCH_PARAM_END_AS_INT,                            0)

#define HIP_CONSTANTS(X)                                                                                               \
    X(HIP_INVALID_DEVICE,     hipErrorInvalidDevice,                                 101)                              \
    X(HIP_MOST_BLOCKS,        hipDeviceAttributeMaxGridDimX,                         29)                               \
    X(HIP_PROCESSORS,         hipDeviceAttributeMultiprocessorCount,                 63)                               \
    X(HIP_SHARED_LIMIT,       hipDeviceAttributeMaxSharedMemoryPerBlock,             74)                               \
    X(HIP_PINNED_COHERENT,    hipHostMallocCoherent,                                 0x40000000)                       \
    X(HIP_LAUNCH_END,         HIP_LAUNCH_PARAM_END,                                  3)

// The results after which a card is of no more use to the process, as rows of those two forms.
#define SHARED_LOSSES(X)                                                                                               \
    X(DRIVER_SHUTTING_DOWN,        CUDA_ERROR_DEINITIALIZED,              hipErrorDeinitialized,           4)          \
    X(DRIVER_BAD_MEMORY,           CUDA_ERROR_ECC_UNCORRECTABLE,          hipErrorECCNotCorrectable,       214)        \
    X(DRIVER_BAD_ADDRESS,          CUDA_ERROR_ILLEGAL_ADDRESS,            hipErrorIllegalAddress,          700)        \
    X(DRIVER_WATCHDOG,             CUDA_ERROR_LAUNCH_TIMEOUT,             hipErrorLaunchTimeOut,           702)        \
    X(DRIVER_CONTEXT_GONE,         CUDA_ERROR_CONTEXT_IS_DESTROYED,       hipErrorContextIsDestroyed,      709)        \
    X(DRIVER_ASSERTION,            CUDA_ERROR_ASSERT,                     hipErrorAssert,                  710)        \
    X(DRIVER_KERNEL_FAULT,         CUDA_ERROR_LAUNCH_FAILED,              hipErrorLaunchFailure,           719)

#define CUDA_LOSSES(X)                                                                                                 \
    X(CUDA_BAD_LINK,          CUDA_ERROR_NVLINK_UNCORRECTABLE,                       220)                              \
    X(CUDA_CONTAINED,         CUDA_ERROR_CONTAINED,                                  226)                              \
    X(CUDA_BAD_STACK,         CUDA_ERROR_HARDWARE_STACK_ERROR,                       714)                              \
    X(CUDA_BAD_INSTRUCTION,   CUDA_ERROR_ILLEGAL_INSTRUCTION,                        715)                              \
    X(CUDA_MISALIGNED,        CUDA_ERROR_MISALIGNED_ADDRESS,                         716)                              \
    X(CUDA_BAD_SPACE,         CUDA_ERROR_INVALID_ADDRESS_SPACE,                      717)                              \
    X(CUDA_BAD_JUMP,          CUDA_ERROR_INVALID_PC,                                 718)                              \
    X(CUDA_TENSOR_LEAK,       CUDA_ERROR_TENSOR_MEMORY_LEAK,                         721)                              \
    X(CUDA_MPS_ENDED,         CUDA_ERROR_MPS_CLIENT_TERMINATED,                      810)                              \
    X(CUDA_OTHER_DEVICE,      CUDA_ERROR_EXTERNAL_DEVICE,                            911)
// clang-format on

#define DECLARE_CONSTANT(ours, theirs, value) ours = (value),
#define DECLARE_SHARED_CONSTANT(ours, cuda, hip, value) ours = (value),
enum { SHARED_CONSTANTS(DECLARE_SHARED_CONSTANT) CUDA_CONSTANTS(DECLARE_CONSTANT) HIP_CONSTANTS(DECLARE_CONSTANT) };
enum { SHARED_LOSSES(DECLARE_SHARED_CONSTANT) CUDA_LOSSES(DECLARE_CONSTANT) };
#undef DECLARE_CONSTANT
#undef DECLARE_SHARED_CONSTANT
