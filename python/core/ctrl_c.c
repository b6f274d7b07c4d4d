#include "ctrl_c.h"
#include <pthread.h>
#include <signal.h>

static unsigned long main_thread; // the only one that Python interrupts
static const Stopper *_Atomic watched;
static struct sigaction before;

static void become_main_thread(void) { main_thread = PyThread_get_thread_ident(); }

bool ctrl_c_start(void) {
    PyObject *threading = PyImport_ImportModule("threading");
    PyObject *thread = threading ? PyObject_CallMethod(threading, "main_thread", NULL) : NULL;
    PyObject *number = thread ? PyObject_GetAttrString(thread, "ident") : NULL;
    if (number) main_thread = PyLong_AsUnsignedLong(number);
    Py_XDECREF(threading);
    Py_XDECREF(thread);
    Py_XDECREF(number);
    return !PyErr_Occurred() && (pthread_atfork(NULL, NULL, become_main_thread) == 0 || PyErr_NoMemory());
}

static void interrupt(int number, siginfo_t *info, void *context) {
    if (before.sa_flags & SA_SIGINFO)
        before.sa_sigaction(number, info, context);
    else
        before.sa_handler(number);
    const Stopper *stopper = watched;
    if (stopper) stopper->stop(stopper->target);
}

// A call may begin within another, from code that `print` runs. The outer one keeps the watch.
bool ctrl_c_watch(const Stopper *stopper) {
    if (PyThread_get_thread_ident() != main_thread || watched) return false;
    sigaction(SIGINT, NULL, &before);
    if (before.sa_handler == SIG_DFL || before.sa_handler == SIG_IGN) return false;
    watched = stopper;
    struct sigaction action = {.sa_sigaction = interrupt, .sa_flags = before.sa_flags | SA_SIGINFO};
    sigfillset(&action.sa_mask);
    sigaction(SIGINT, &action, NULL);
    return true;
}

void ctrl_c_unwatch(void) {
    sigaction(SIGINT, &before, NULL);
    watched = NULL;
}
