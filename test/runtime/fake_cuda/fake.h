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

typedef enum { DEVICE_MEMORY, PINNED_MEMORY, STREAM, EVENT, MODULE } ObjectKind;

// Whatever must be freed. Its handle is the address of its memory.
typedef struct Object {
    ObjectKind kind;
    CudaContext context;
    char *memory;
    size_t bytes;
    unsigned flags;
    struct Object *next;
} Object;

struct CUctx_st {
    int capability;
    int references;
    size_t bytes_in_use;
    Object *objects;
};

CudaContext current_context(void);
// These work in the current context. `object_find` wants the range to lie within an object of that kind.
Object *object_new(ObjectKind kind, size_t bytes, unsigned flags);
Object *object_find(ObjectKind kind, const void *start, size_t bytes);
void object_free(ObjectKind kind, const void *handle);

// ---- streams.c ----

// Work that runs later, and is then freed. Each kind embeds this first.
typedef struct Work {
    void (*run)(struct Work *work);
    struct Work *next;
} Work;

void *stream_queue(CudaStream stream, size_t bytes, void (*run)(Work *work));
void require_idle(const char *action);
