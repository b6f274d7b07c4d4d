// Stopping a call from outside.
//
// The runtime looks at a flag whenever generated code comes to it. But a loop on the host or in a CPU's kernel may
// never come, and to have every loop look would slow them all. So a signal makes each thread that is in generated code
// jump out of it. That is safe, since such code holds nothing: no lock, and no memory that the runtime does not know
// of.
#pragma once
#include "core/error.h"
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

// Nothing happens to a process that gets this signal and has no handler for it.
enum { INTERRUPT_SIGNAL = SIGURG };

typedef struct {
    uintptr_t start, end;
} CodeRange;

// One for each device.
typedef struct {
    atomic_bool is_asked;
    CodeRange code;           // of the call that is running
    _Atomic pthread_t caller; // of that call, or 0
    atomic_int senders;       // threads that are about to signal it
} Interruption;

static inline gpk_error *interrupt_check(const Interruption *interruption) {
    return interruption && interruption->is_asked ? error_new(GPK_ERROR_INTERRUPTED, "the call was interrupted") : NULL;
}

// The loaded segment that holds a function.
CodeRange interrupt_find_code(const void *function);

// These enclose a call. The second passes on its outcome, and takes back the request if that was it.
void interrupt_begin_call(Interruption *interruption, CodeRange code);
gpk_error *interrupt_end_call(Interruption *interruption, gpk_error *outcome);

// Runs generated code, on any thread, and returns early or at once if an interruption is asked for. Such runs may nest.
void interrupt_run(const Interruption *interruption, void (*run)(void *context), void *context);

// Between these two, the thread is not made to jump, unless from a run that begins there.
struct Escape *interrupt_suspend(void);
void interrupt_resume(struct Escape *suspended);
