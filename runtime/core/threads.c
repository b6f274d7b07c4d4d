#include "core/threads.h"
#include "core/interrupt.h"
#include <stdlib.h>

bool thread_start(pthread_t *thread, void *(*run)(void *argument), void *argument) {
    sigset_t others, before;
    sigfillset(&others);
    sigdelset(&others, INTERRUPT_SIGNAL);
    pthread_sigmask(SIG_SETMASK, &others, &before);
    bool has_started = pthread_create(thread, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return has_started;
}

typedef struct {
    void (*work)(void *context, int number);
    void *context;
    int number;
    pthread_t thread;
    bool has_started;
} Helper;

static void *help(void *argument) {
    const Helper *helper = argument;
    helper->work(helper->context, helper->number);
    return NULL;
}

void threads_run_together(int count, void (*work)(void *context, int number), void *context) {
    Helper *helpers = count > 1 ? calloc(count, sizeof *helpers) : NULL;
    for (int i = 1; helpers && i < count; i++) {
        helpers[i] = (Helper){work, context, i};
        helpers[i].has_started = thread_start(&helpers[i].thread, help, &helpers[i]);
    }
    for (int i = 0; i < count; i++) {
        if (helpers && helpers[i].has_started)
            pthread_join(helpers[i].thread, NULL);
        else
            work(context, i);
    }
    free(helpers);
}
