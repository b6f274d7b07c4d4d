#include "runner/interrupt.h"
#include <stddef.h>

static const int signals[INTERRUPT_SIGNALS] = {SIGINT, SIGTERM, SIGHUP};

// A handler can reach nothing but a global. Blocking the signals would need none, but a driver's threads would then
// take them instead.
static volatile sig_atomic_t pending;

static void remember(int number) { pending = number; }

Deferral interrupt_defer(void) {
    Deferral deferral;
    for (int i = 0; i < INTERRUPT_SIGNALS; i++) {
        sigaction(signals[i], NULL, &deferral.before[i]);
        if (deferral.before[i].sa_handler != SIG_IGN)
            sigaction(signals[i], &(struct sigaction){.sa_handler = remember}, NULL);
    }
    return deferral;
}

int interrupt_pending(void) { return pending; }

void interrupt_resume(const Deferral *deferral) {
    for (int i = 0; i < INTERRUPT_SIGNALS; i++) sigaction(signals[i], &deferral->before[i], NULL);
    if (pending) raise(pending);
}
