#include "core/interrupt.h"
#include "core/open_device.h"
#include <errno.h>
#include <link.h>
#include <sched.h>
#include <setjmp.h>

typedef struct Escape {
    const Interruption *interruption;
    sigjmp_buf point;
} Escape;

// A handler can reach nothing but globals. With this model of storage, reaching the first allocates nothing.
static _Thread_local Escape *volatile innermost __attribute__((tls_model("initial-exec")));
static struct sigaction earlier_action;

// ---- The interrupted thread ----

static int find_segment(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size;
    CodeRange *range = context;
    for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type != PT_LOAD || range->start - start >= segment->p_memsz) continue;
        *range = (CodeRange){start, start + segment->p_memsz};
        return 1;
    }
    return 0;
}

CodeRange interrupt_find_code(const void *function) {
    CodeRange range = {(uintptr_t)function};
    dl_iterate_phdr(find_segment, &range);
    return range;
}

static bool is_running(CodeRange code, const ucontext_t *context) {
#if defined(__x86_64__)
    uintptr_t instruction = context->uc_mcontext.gregs[REG_RIP];
#else
    uintptr_t instruction = context->uc_mcontext.pc;
#endif
    return instruction >= code.start && instruction < code.end;
}

static void handle_signal(int number, siginfo_t *info, void *context) {
    Escape *escape = innermost;
    if (escape && escape->interruption->is_asked && is_running(escape->interruption->code, context))
        siglongjmp(escape->point, 1);
    if (earlier_action.sa_handler == SIG_DFL || earlier_action.sa_handler == SIG_IGN) return;
    if (earlier_action.sa_flags & SA_SIGINFO)
        earlier_action.sa_sigaction(number, info, context);
    else
        earlier_action.sa_handler(number);
}

void interrupt_run(const Interruption *interruption, void (*run)(void *context), void *context) {
    Escape escape, *outer = innermost;
    escape.interruption = interruption;
    if (sigsetjmp(escape.point, false) == 0) {
        innermost = &escape;
        if (!interruption->is_asked) run(context);
    }
    innermost = outer;
}

Escape *interrupt_suspend(void) {
    Escape *suspended = innermost;
    innermost = NULL;
    return suspended;
}

void interrupt_resume(Escape *suspended) { innermost = suspended; }

static void mask_signal(int how) {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, INTERRUPT_SIGNAL);
    pthread_sigmask(how, &only, NULL);
}

void interrupt_begin_call(Interruption *interruption, CodeRange code) {
    interruption->code = code;
    interruption->caller = pthread_self();
}

// The thread may end once the call has, and must not be signalled then.
gpk_error *interrupt_end_call(Interruption *interruption, gpk_error *outcome) {
    interruption->caller = 0;
    while (interruption->senders > 0) sched_yield();
    if (interruption->is_asked) mask_signal(SIG_UNBLOCK);
    if (gpk_error_status(outcome) == GPK_ERROR_INTERRUPTED) interruption->is_asked = false;
    return outcome;
}

// ---- The interrupting thread, which may be in a signal handler ----

// A process that interrupts no call never gets the handler. A jump out of it leaves no signal blocked.
static void install_handler(void) {
    struct sigaction action;
    sigaction(INTERRUPT_SIGNAL, NULL, &action);
    if (action.sa_sigaction == handle_signal) return;
    earlier_action = action;
    action = (struct sigaction){.sa_sigaction = handle_signal, .sa_flags = SA_SIGINFO | SA_NODEFER | SA_RESTART};
    sigaction(INTERRUPT_SIGNAL, &action, NULL);
}

// The caller itself may be here, in another signal's handler. The signal then waits until that has returned to the
// code.
static void signal_threads(gpk_device *device, pthread_t caller) {
    install_handler();
    if (device->kind->signal_workers) device->kind->signal_workers(device->state, INTERRUPT_SIGNAL);
    if (pthread_equal(caller, pthread_self())) mask_signal(SIG_BLOCK);
    pthread_kill(caller, INTERRUPT_SIGNAL);
}

void gpk_device_interrupt(gpk_device *device) {
    Interruption *interruption = &device->interruption;
    int cause = errno;
    interruption->senders++;
    interruption->is_asked = true;
    pthread_t caller = interruption->caller;
    if (caller) signal_threads(device, caller);
    interruption->senders--;
    errno = cause;
}
