// The contract between generated code and the runtime. Stored modules depend on every layout here, so tables only
// ever grow at their end, and nothing else changes.
//
// Values cross in slots of 64 bits. A scalar takes one slot, with its bits zero-extended. An array takes one slot for
// each size and then one for its device address. Arrays are dense and row-major, a `bool` is a byte that holds 0 or
// 1, every buffer starts at a multiple of 16 bytes, and no size of an argument exceeds ABI_MAX_SIZE.
#pragma once
#include "core/tensor_abi.h"
#include <stdint.h>

#define ABI_MAX_SIZE (INT64_C(1) << 48)
enum { ABI_MAX_RANK = 8 };

typedef uint64_t Slot;
typedef uint64_t DeviceAddress;

// ---- The host program ----

// One running entry. The runtime owns every buffer that it allocates, so generated code has no clean-up paths.
typedef struct Call Call;

// A function that returns a status gives 0 for success, and one that returns an address gives 0 for failure. After
// a failure the call holds the error, and the entry returns 1 at once. A `site` indexes the entry's sites.
typedef struct {
    // A buffer with one reference; 0 bytes are fine. A size that overflowed comes as UINT64_MAX.
    DeviceAddress (*allocate)(Call *call, uint64_t bytes, uint32_t site);
    // An argument starts with one reference of the entry's, and has another that the caller keeps.
    void (*retain)(Call *call, DeviceAddress buffer);
    void (*release)(Call *call, DeviceAddress buffer);
    // Trades a reference for the only reference to the same first `bytes`: the buffer itself, or else a copy.
    DeviceAddress (*own)(Call *call, DeviceAddress buffer, uint64_t bytes, uint32_t site);

    // These take any address within a buffer. `read` waits for queued work and fails if a kernel has failed; `write`
    // and `clear` are queued, and `write` is done with `from` when it returns.
    int32_t (*read)(Call *call, void *to, DeviceAddress from, uint64_t bytes);
    int32_t (*write)(Call *call, DeviceAddress to, const void *from, uint64_t bytes);
    int32_t (*clear)(Call *call, DeviceAddress to, uint64_t bytes);

    // Queues one of the entry's kernels on a row of blocks; 0 blocks launch nothing. `arguments` has a slot for each
    // of the kernel's parameters, and the runtime fills the first with the address of the KernelStatus.
    int32_t (*launch)(Call *call, uint32_t kernel, int64_t blocks, Slot *arguments);
    // How many multiprocessors the device has. It never changes for a device, since sums are split by it.
    int64_t (*processors)(Call *call);

    // Both wait for queued work first, and the failure of an earlier kernel comes before them.
    void (*fail)(Call *call, uint32_t site, const Slot *values);
    int32_t (*print)(Call *call, uint32_t site, const Slot *values);

    // The most bytes of shared memory that a block may have, if they are dynamic.
    int64_t (*shared_limit)(Call *call);
    // Queues the writing of a tensor map into a buffer of TENSOR_MAP_BYTES.
    int32_t (*map_matrix)(Call *call, DeviceAddress map, const Matrix *matrix);
} HostTable;

// Exported as `gpk_entry_N`, for the module's Nth entry. It may return with work still queued. Each array result
// is the only reference to its buffer, which may be larger than the array.
typedef int32_t HostEntry(const HostTable *table, Call *call, const Slot *arguments, Slot *results);

// ---- Kernels ----

// In device memory. A report is a slot that holds its site plus 1, and then the slots of the site's values.
typedef struct {
    uint64_t failed;       // 0 until a check fails; the thread that exchanges it for 1 writes `failure`
    DeviceAddress failure; // room for the entry's longest report, which the host can read without a copy
    uint64_t log_used;     // slots claimed by `print` with an atomic add; a report that does not fit is left out
    uint64_t log_capacity; // in slots
    DeviceAddress log;     // zeroed
} KernelStatus;

// On `cpu`, a kernel is exported under its name and runs the blocks from `first` up to `end`. Calls that overlap
// differ in `worker`, which is below both `processors` and the number of blocks. Launches end before `launch`
// returns, and the host program reads and writes buffers directly.
typedef void CpuKernel(const Slot *arguments, int64_t first, int64_t end, int64_t worker);

// ---- Kernels on the simulator ----

typedef enum {
    ACCESS_LOAD,
    ACCESS_STORE,
    ACCESS_RACING_STORE, // an ordinary store that may meet others of its kind, as with `scatter`'s repeated keys
    ACCESS_ATOMIC_LOAD,  // atomics are relaxed, at the scope of the device
    ACCESS_ATOMIC_STORE,
    ACCESS_ATOMIC_UPDATE,
} AccessKind;

typedef struct SimThread SimThread;

// A `point` names one instruction of a kernel: its number from 0 in the low 32 bits, and its source line in the high
// 32. Any of these functions may run other threads first, and none returns after a fault.
typedef struct {
    // Comes before each access to global or shared memory, which the kernel then makes itself, on that address.
    void (*access)(SimThread *thread, void *address, uint32_t bytes, uint32_t kind, uint64_t point);
    void (*barrier)(SimThread *thread, uint64_t point);
    // Orders memory across the device, as `fence.acq_rel.gpu` does.
    void (*fence)(SimThread *thread, uint64_t point);
    // Every lane of the warp takes part in these three. Only `warp_barrier` orders memory.
    void (*warp_barrier)(SimThread *thread, uint64_t point);
    uint32_t (*shuffle)(SimThread *thread, uint32_t word, uint32_t from_lane, uint64_t point);
    uint64_t (*ballot)(SimThread *thread, uint32_t vote, uint64_t point);
    // Runs a TensorInstruction. Its results replace its operands in `values`, which is NULL if it has neither.
    void (*tensor)(SimThread *thread, uint32_t instruction, uint32_t attribute, Slot *values, uint64_t point);
} SimTable;

// What a kernel sees of its thread. It reaches the KernelStatus and its reports without calling `access`.
struct SimThread {
    const SimTable *table;
    void *shared; // the block's shared memory, at a multiple of 128 bytes
    int64_t thread, block, blocks;
};

// Exported under the kernel's name.
typedef void SimKernel(const Slot *arguments, SimThread *thread);
