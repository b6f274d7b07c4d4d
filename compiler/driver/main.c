// gpkc, the compiler.
#include "driver/compile.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>

// Every stage recurses on the program's nesting, and inlining multiplies that. Only the part that is used takes memory.
enum { STACK_BYTES = 512 << 20 };

typedef struct {
    Arena *arena;
    Options options;
    Status status;
    sigset_t signals; // those that were blocked at the start
} Run;

static void *run_compiler(void *context) {
    Run *run = context;
    pthread_sigmask(SIG_SETMASK, &run->signals, NULL);
    run->status = compile(run->arena, &run->options);
    return NULL;
}

// Signals go to the new thread alone, so that it can hold them off while it replaces a file.
static void run_on_large_stack(Run *run) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &run->signals);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_t thread;
    int error = pthread_create(&thread, &attributes, run_compiler, run);
    if (!error) error = pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &run->signals, NULL);
    if (!error) return;
    fprintf(stderr, "gpkc: error: cannot reserve %d MiB for the stack: %s\n", STACK_BYTES >> 20, strerror(error));
    run->status = STATUS_PROGRAM;
}

int main(int count, char **words) {
    signal(SIGXFSZ, SIG_IGN); // a limit on file sizes is then an error like any other
    signal(SIGCHLD, SIG_DFL); // where a parent ignores it, the linker's status would be lost
    Run run = {arena_create()};
    if (options_parse(run.arena, count, words, &run.options, &run.status)) run_on_large_stack(&run);
    arena_destroy(run.arena);
    if (fflush(stdout) != 0 && run.status == STATUS_SUCCESS)
        run.status = usage_error("cannot write the standard output: %s", strerror(errno));
    return run.status;
}
