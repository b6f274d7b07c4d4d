// Tensor cores and what feeds them. docs/tensor-cores.md says what is modelled.
//
//   tensor.c          runs one instruction
//   tensor_copy.c     copies into shared memory, by threads and by the copy engine
//   tensor_product.c  fragments and products
//   tensor_signal.c   mbarriers
//
// Asynchronous work is done at once. Its accesses to shared memory enter the history both when it starts and when it
// is known to be over, so whatever could overlap it on a card is a race here.
#pragma once
#include "core/abi.h"
#include "devices/sim/order.h"

enum {
    CHUNK_BYTES = 16,
    LINE_BYTES = 128,
    GROUP_TOTALS = 128,
    MOST_UNFINISHED = 256,
    MOST_SIGNALS = 32,
    MOST_MAPS = 8,
    FRAGMENT_WORDS = 6,
};

// The chunks of shared memory that a thread's unfinished work touches, oldest first, and the groups that they are in.
typedef struct {
    struct {
        uint32_t address, group;
    } chunks[MOST_UNFINISHED];
    int count;
    uint32_t committed; // groups so far
} Unfinished;

typedef struct {
    Unfinished copies, products;
    float totals[GROUP_TOTALS]; // what the last product gives, which the kernel sees only after its wait
    bool is_fenced;             // so that a product may start from the kernel's own totals
    uint64_t maps[MOST_MAPS];   // those that it has fenced
    int map_count;
} TensorThread;

typedef struct {
    uint32_t address, arrivals, phase;
    int64_t missing_arrivals, missing_bytes;
    Event gathered, completed; // what this phase has been told, and what the last one passes on
} Signal;

typedef struct {
    Signal signals[MOST_SIGNALS];
    int signal_count;
    uint32_t fragments[MAX_WARPS][2][MAX_LANES][FRAGMENT_WORDS]; // for each warp, as its `words`
    TensorThread threads[];
} TensorBlock;

// One thread's execution of an instruction. The results replace the operands.
typedef struct {
    struct Thread *thread;
    TensorBlock *block;
    TensorThread *own;
    uint32_t attribute;
    Slot *values;
    uint64_t point;
} Step;

// ---- tensor.c ----

void tensor_perform(SimThread *view, uint32_t instruction, uint32_t attribute, Slot *values, uint64_t point);
// The thread exits, which is a fault if it has products under way.
void tensor_leave(struct Thread *thread);

#define STEP_FAULT(step, ...) grid_fault((step)->thread->grid, (step)->point, __VA_ARGS__)

char *step_shared(const Step *step, uint64_t address);
// Enters an access to a chunk now, and again when `unfinished_wait` is told that it is over.
void unfinished_add(const Step *step, Unfinished *work, uint32_t address, AccessKind kind);
// Finishes all but as many groups as the attribute says.
void unfinished_wait(const Step *step, Unfinished *work, AccessKind kind);

// The 128-byte swizzle: a chunk's place in its line is changed by the line's place among eight.
static inline uint32_t swizzle(uint32_t address) { return address ^ address / LINE_BYTES % 8 * CHUNK_BYTES; }

// ---- tensor_copy.c ----

void copy_async(const Step *step);
void copy_fence_map(const Step *step);
void copy_box(const Step *step);

// ---- tensor_product.c ----

void product_load_matrices(const Step *step);
void product_of_warp(const Step *step);
void product_of_wave(const Step *step);
void product_of_group(const Step *step);
void product_wait(const Step *step);

// ---- tensor_signal.c ----

void signal_init(const Step *step);
// Passes on all that the thread has done, and changes what the phase still waits for.
void signal_tell(const Step *step, uint64_t address, int arrivals, int64_t bytes);
void signal_test(const Step *step);
