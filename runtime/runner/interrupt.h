// Ctrl-C ends the process at once, which stops an entry on any device. What must not outlast the process is undone
// first. The same goes for the other signals that ask a process to end.
#pragma once
#include <stdbool.h>

void interrupt_install(void);

// `undo` runs inside a signal handler. A cleanup must not move while it is listed.
typedef struct Cleanup {
    void (*undo)(const char *subject);
    const char *subject;
    struct Cleanup *next;
} Cleanup;

void interrupt_add(Cleanup *cleanup);
// Does nothing if it is not listed.
void interrupt_remove(Cleanup *cleanup);

typedef struct {
    bool was_deferred;
} Deferral;

// For short steps that belong together, and for what a signal handler could not undo. Until `interrupt_resume`, a
// signal only makes a waiting system call fail with EINTR.
Deferral interrupt_defer(void);
// The signal that has arrived meanwhile, or 0.
int interrupt_pending(void);
// Does not return if a signal has arrived.
void interrupt_resume(const Deferral *deferral);
