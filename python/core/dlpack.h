// The part of DLPack 1.3 that gpk uses, in the layouts of its specification (https://dmlc.github.io/dlpack).
#pragma once
#include <stdint.h>

enum { DL_MAJOR = 1, DL_MINOR = 3 };
enum { DL_CPU = 1, DL_CUDA = 2, DL_CUDA_HOST = 3, DL_ROCM = 10, DL_ROCM_HOST = 11, DL_CUDA_MANAGED = 13 };
enum { DL_INT = 0, DL_UINT = 1, DL_FLOAT = 2, DL_BFLOAT = 4, DL_BOOL = 6 };
enum { DL_IS_COPIED = 1 << 1 };

// What `stream=` may be, beside a handle. ROCm's default stream is 0.
enum { DL_NO_ORDERING = -1, DL_CUDA_DEFAULT_STREAM = 1, DL_CUDA_THREAD_STREAM = 2 };

// A consumer that takes over a tensor renames its capsule.
#define DL_CAPSULE "dltensor_versioned"
#define DL_LEGACY_CAPSULE "dltensor"

typedef struct {
    uint32_t major, minor;
} DLVersion;

typedef struct {
    int32_t type, index;
} DLDevice;

typedef struct {
    uint8_t code, bits;
    uint16_t lanes;
} DLType;

typedef struct {
    void *data;
    DLDevice device;
    int32_t rank;
    DLType type;
    int64_t *shape;
    int64_t *strides; // in elements; before 1.2, NULL stood for dense
    uint64_t byte_offset;
} DLTensor;

typedef struct DLLegacy {
    DLTensor tensor;
    void *context;
    void (*deleter)(struct DLLegacy *self); // may be NULL
} DLLegacy;

// Only the first three members are the same in every major version.
typedef struct DLVersioned {
    DLVersion version;
    void *context;
    void (*deleter)(struct DLVersioned *self); // may be NULL
    uint64_t flags;
    DLTensor tensor;
} DLVersioned;

// What a type may offer as `__dlpack_c_exchange_api__`. A function that fails gives -1, with an exception set.
typedef struct DLExchange {
    DLVersion version;
    struct DLExchange *older; // of an earlier major version, or NULL
    void *allocate;
    int (*export_unordered)(void *object, DLVersioned **tensor);
    void *import, *lend;
    int (*current_stream)(int32_t device_type, int32_t device_index, void **stream);
} DLExchange;
