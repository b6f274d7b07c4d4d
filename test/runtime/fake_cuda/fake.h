// A strict stand-in for libcuda, for machines with no GPU. Put build/test/fake-cuda on LD_LIBRARY_PATH to use it.
//
// It aborts on any misuse of the driver, even one that a real driver would let pass, and on anything left unfreed.
// Queued work happens only when it is waited for, so a missing wait shows. Device memory is host memory.
//
//   FAKE_CUDA_CARDS    compute capabilities, one for each card: "90" by default, "75,120", or "" for none
//   FAKE_CUDA_MEMORY   the bytes on each card
//   FAKE_CUDA_PTX      the newest PTX that loads, as 90 for 9.0
//   FAKE_CUDA_FAIL     a call to fail once, by its number from 1 or by its name, and then perhaps ":STATUS"
//   FAKE_CUDA_TRACE    if set, each call's name goes to standard error
//   FAKE_CUDA_LOG      if set, each launch, fill and copy goes to standard output as it runs, in a graph or not, with
//                      addresses as "@ALLOCATION+OFFSET"
//   FAKE_CUDA_KERNELS  a library whose CpuKernels run in place of the PTX kernels of the same names; without it,
//                      kernels do nothing
//   FAKE_CUDA_REPORT   slots, as "1,7,3", that the first kernel to run leaves as the report of a failed check
//
// It stands for a driver, so its state is global. It serves one thread.
#pragma once
#include "devices/cuda/api.h"
#include <stdbool.h>
#include <stdint.h>

#define EXPORT __attribute__((visibility("default")))
#define DECLARE_EXPORT(ours, theirs, suffix, parameters) EXPORT CudaResult theirs##suffix parameters;
DRIVER_FUNCTIONS(DECLARE_EXPORT)

// ---- calls.c ----

_Noreturn void misuse(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define REQUIRE(condition, ...) ((condition) ? (void)0 : misuse(__VA_ARGS__))

long long setting(const char *variable, long long otherwise);
// Counts and traces a call, and gives the status that it is to fail with, or 0.
CudaResult begin_call(const char *name);
// The name of the call that was made to fail, or "".
const char *failed_call(void);

// A call that frees or pops does so even when it is to fail, and so returns `begin_call` at its end instead.
#define BEGIN()                                                                                                        \
    do {                                                                                                               \
        CudaResult planted = begin_call(__func__);                                                                     \
        if (planted) return planted;                                                                                   \
    } while (0)

// ---- contexts.c ----

typedef enum { DEVICE_MEMORY, PINNED_MEMORY, STREAM, EVENT, MODULE, GRAPH, EXECUTABLE } ObjectKind;

// Whatever must be freed. Its handle is the address of its memory.
typedef struct Object {
    ObjectKind kind;
    CudaContext context;
    char *memory;
    size_t bytes;
    unsigned flags;
    struct Object *next;
    int number; // counts allocations of memory
} Object;

struct CUctx_st {
    int capability;
    int references;
    size_t bytes_in_use;
    Object *objects;
    int allocations, frees; // of memory, and for `frees` of modules too
    struct Graph *capture;  // the one in progress
};

static inline int shared_limit(int capability) {
    return (capability == 90 || capability == 100 ? 227 : capability == 80 ? 163 : capability == 75 ? 64 : 99) * 1024;
}

CudaContext current_context(void);
// The capture in progress in the current context, if there is one of each.
struct Graph *current_capture(void);
// These work in the current context. `object_find` wants the range to lie within an object of that kind.
Object *object_new(ObjectKind kind, size_t bytes, unsigned flags);
Object *object_find(ObjectKind kind, const void *start, size_t bytes);
void object_free(ObjectKind kind, const void *handle);

// ---- work.c ----

// Work that runs later, and is then freed. Each kind embeds this first.
typedef struct Work {
    void (*run)(struct Work *work);
    size_t bytes;
    struct Work *next;
} Work;

typedef struct {
    Work *first, *last;
    uint64_t added;
} WorkList;

void *work_add(WorkList *list, size_t bytes, void (*run)(Work *work));
void work_copy(WorkList *to, const WorkList *from);
Work *work_take(WorkList *list);
void work_clear(WorkList *list);
void work_log(const char *what, const uint64_t *slots, size_t count);

// ---- streams.c ----

// Where work for this stream goes: its queue, or the graph that is being captured from it.
WorkList *stream_work(CudaStream stream);
void require_idle(const char *action);

// ---- graphs.c ----

typedef struct Graph {
    WorkList work;
    CudaStream stream; // that it was captured from
    bool is_spoilt;
    int frees; // the context's, when it was made
} Graph;
