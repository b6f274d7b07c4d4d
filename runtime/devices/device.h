// What a kind of device provides. Pooling, argument checks, failure reports and profiles are built above it, in core/.
//
// Work on one device happens in the order it was asked for. Errors come from core/error.h.
#pragma once
#include "core/descriptor.h"
#include "core/interrupt.h"

// The state of one open device. Each kind embeds this as the first member of its own structure.
typedef struct {
    char description[128];
    char target[16]; // the best to compile for: "sm_90"
    uint64_t memory_bytes;
    int processors;
    int shared_limit; // in bytes, for one block
} Device;

// One entry's kernels on one device.
typedef struct {
    const CodeDescriptor *code;
    void *host_program; // from dlopen
    void *module;       // the kind's own
    void **kernels;     // room for a handle to each
} Program;

typedef struct {
    const KernelDescriptor *kernel;
    void *handle;
    int64_t blocks; // at least 1
    // A slot for each parameter. The first is the address of the KernelStatus, which like its log comes from
    // `allocate`, is filled by `upload` and `clear`, and is read by `download`. Its `failure` comes from `map`.
    const Slot *arguments;
    gpk_counts *counts;               // zeroed, for a kind that counts; NULL where nobody asked
    const Interruption *interruption; // for a kind whose kernels run within `launch`; may be NULL
} Launch;

// The host's end of a copy, which makes or takes a stretch of the bytes at a time, in order. A stretch ends at a
// multiple of CONVEYED_BYTES, or at the end.
typedef struct {
    gpk_error *(*move)(const void *context, void *memory, uint64_t offset, size_t bytes);
    const void *context;
} Conveyor;

enum { CONVEYED_BYTES = 1 << 20 };

typedef struct {
    const char *name;
    bool is_gpu;
    bool counts; // `launch` fills Launch.counts
    // Buffers are rounded up and reused. Without this, each is allocated afresh, at exactly the size asked for.
    bool pooled;
    // The host program uses buffers without `read`, so it must learn of a kernel's failure from the launch itself.
    bool shares_buffers;

    // Gives at least 1, or says why not.
    gpk_error *(*count)(int *count);
    gpk_error *(*open)(int index, Device **device);
    void (*close)(Device *device);
    // How well a target of a module suits the device: higher is better, and 0 means that it cannot run.
    int (*rate_target)(const Device *device, const char *target);

    // An address of its own, at a multiple of 16, even for 0 bytes. Lack of memory is GPK_ERROR_MEMORY, whose message
    // the core replaces. `free` may be called while work that uses the buffer is queued.
    gpk_error *(*allocate)(Device *device, uint64_t bytes, DeviceAddress *address);
    void (*free)(Device *device, DeviceAddress address);
    gpk_error *(*available_memory)(Device *device, uint64_t *bytes);
    // Zeroed host memory that kernels reach at `address`.
    gpk_error *(*map)(Device *device, size_t bytes, void **memory, DeviceAddress *address);
    void (*unmap)(Device *device, void *memory);

    // These move at least 1 byte, anywhere within a buffer, and are done with host memory when they return.
    gpk_error *(*upload)(Device *device, DeviceAddress to, const void *from, uint64_t bytes);
    gpk_error *(*download)(Device *device, void *to, DeviceAddress from, uint64_t bytes);
    gpk_error *(*copy)(Device *device, DeviceAddress to, DeviceAddress from, uint64_t bytes);
    gpk_error *(*clear)(Device *device, DeviceAddress to, uint64_t bytes);
    // Likewise, with the conveyor at work on pinned memory while the card copies. NULL for a kind that has none.
    gpk_error *(*upload_from)(Device *device, DeviceAddress to, Conveyor from, uint64_t bytes);
    gpk_error *(*download_to)(Device *device, Conveyor to, DeviceAddress from, uint64_t bytes);

    // Fills `module` and `kernels`. `unload` follows whether or not it succeeded.
    gpk_error *(*load)(Device *device, Program *program);
    void (*unload)(Device *device, Program *program);
    // A fault that the simulator catches is a GPK_ERROR_PROGRAM from here.
    gpk_error *(*launch)(Device *device, const Launch *launch);
    // A kind may hold back `launch`, `clear` and `copy` until a later operation, which then gives their errors. This
    // one only sends them on their way.
    gpk_error *(*flush)(Device *device);
    gpk_error *(*wait)(Device *device);
    // As gpk.h has them. NULL for a kind with no streams.
    gpk_error *(*set_stream)(Device *device, void *stream);
    gpk_error *(*wait_for_all)(Device *device);
    // Signals the kind's own threads, during a call and perhaps from a handler. NULL for a kind with none.
    void (*signal_workers)(Device *device, int signal);

    // Describes a matrix in the TENSOR_MAP_BYTES of host memory at `map`, which is a multiple of that size, as CUDA 13
    // declares its maps to be. NULL for a kind with no copy engine.
    gpk_error *(*map_matrix)(Device *device, const Matrix *matrix, void *map);

    // Timers measure the work queued between these two, and `stop_timer` waits for it.
    gpk_error *(*start_timer)(Device *device, int timer);
    gpk_error *(*stop_timer)(Device *device, int timer, double *milliseconds);
} DeviceKind;

enum { TIMER_CALL, TIMER_KERNEL, TIMER_COUNT };

extern const DeviceKind cuda_device, hip_device, cpu_device, sim_device, sim64_device;
