#include "runner/interrupt.h"
#include <signal.h>
#include <stddef.h>

// A handler can reach nothing but globals. Blocking the signals would need none, but a driver's threads would then
// take them instead.
static Cleanup *_Atomic cleanups;
static _Atomic bool is_deferred;
static _Atomic int pending;

static void end_by(int number) {
    for (const Cleanup *cleanup = cleanups; cleanup; cleanup = cleanup->next) cleanup->undo(cleanup->subject);
    signal(number, SIG_DFL);
    raise(number);
}

static void handle(int number) {
    pending = number;
    if (!is_deferred) end_by(number);
}

void interrupt_install(void) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        struct sigaction before;
        sigaction(signals[i], NULL, &before);
        if (before.sa_handler != SIG_IGN) sigaction(signals[i], &(struct sigaction){.sa_handler = handle}, NULL);
    }
}

// Each of these two changes the list with one store, so a handler never finds it broken.
void interrupt_add(Cleanup *cleanup) {
    cleanup->next = cleanups;
    cleanups = cleanup;
}

void interrupt_remove(Cleanup *cleanup) {
    if (cleanups == cleanup) cleanups = cleanup->next;
    for (Cleanup *before = cleanups; before; before = before->next)
        if (before->next == cleanup) before->next = cleanup->next;
}

Deferral interrupt_defer(void) {
    Deferral deferral = {is_deferred};
    is_deferred = true;
    return deferral;
}

int interrupt_pending(void) { return pending; }

void interrupt_resume(const Deferral *deferral) {
    is_deferred = deferral->was_deferred;
    if (pending && !is_deferred) end_by(pending);
}
