// Ctrl-C ends the process at once, which stops an entry on any device. Only while temporary files exist is it put
// off, until they are gone. The same goes for the other signals that ask a process to end.
#pragma once
#include <signal.h>

enum { INTERRUPT_SIGNALS = 3 };

typedef struct {
    struct sigaction before[INTERRUPT_SIGNALS];
} Deferral;

// Until `interrupt_resume`, a signal only makes a waiting system call fail with EINTR.
Deferral interrupt_defer(void);
// The signal that has arrived meanwhile, or 0.
int interrupt_pending(void);
// Does not return if a signal has arrived.
void interrupt_resume(const Deferral *deferral);
