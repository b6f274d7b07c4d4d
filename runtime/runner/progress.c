// An entry may run for minutes without a word to the runner, so a thread of its own keeps the line up to date.
#include "runner/progress.h"
#include "core/clock.h"
#include "runner/interrupt.h"
#include "runner/report.h"
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ERASE "\r\033[K"
static const double PATIENCE_SECONDS = 0.5;
enum { TICK_MICROSECONDS = 100000, BAR_WIDTH = 24 };

// A process has one standard error, and its lock guards this too.
static struct {
    char label[256]; // empty between steps
    double start;
    int64_t done, total;
    bool has_thread;
    _Atomic bool is_shown;
    Cleanup cleanup;
} line;

static void erase(const char *unused) {
    (void)unused;
    if (line.is_shown) line.is_shown = write(STDERR_FILENO, ERASE, strlen(ERASE)) < 0;
}

// Wrapping is off meanwhile, since only the last part of a line that wrapped could be erased.
static void show(double seconds) {
    char text[2048];
    FILE *stream = fmemopen(text, sizeof text, "w");
    if (!stream) return;
    fputs(ERASE "\033[?7l", stream);
    print_escaped(stream, line.label);
    if (line.total > 0) {
        fputs("  ", stream);
        for (int i = 0; i < BAR_WIDTH; i++) fputs(i < BAR_WIDTH * line.done / line.total ? "█" : "░", stream);
        fprintf(stream, "  %" PRId64 "/%" PRId64, line.done, line.total);
    }
    fprintf(stream, "  %.1f s\033[?7h", seconds);
    fclose(stream);
    line.is_shown = true;
    fputs(text, stderr);
}

// Signals are left to the other threads, where they may have a wait to interrupt.
static void *tick(void *unused) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    for (;;) {
        usleep(TICK_MICROSECONDS);
        pid_t foreground = tcgetpgrp(STDERR_FILENO);
        if (foreground > 0 && foreground != getpgrp()) continue;
        flockfile(stderr);
        if (*line.label && clock_now() - line.start >= PATIENCE_SECONDS) show(clock_now() - line.start);
        funlockfile(stderr);
    }
    return unused;
}

static void start_thread(void) {
    const char *terminal = getenv("TERM");
    if (line.has_thread || !isatty(STDERR_FILENO) || (terminal && strcmp(terminal, "dumb") == 0)) return;
    pthread_t thread;
    line.has_thread = pthread_create(&thread, NULL, tick, NULL) == 0;
    if (!line.has_thread) return;
    pthread_detach(thread);
    line.cleanup.undo = erase;
    interrupt_add(&line.cleanup);
}

void progress_begin(const char *verb, const char *subject) {
    start_thread();
    flockfile(stderr);
    erase(NULL);
    snprintf(line.label, sizeof line.label, "%s %s", verb, subject);
    line.start = clock_now();
    line.total = 0;
    funlockfile(stderr);
}

void progress_advance(int64_t done, int64_t total) {
    flockfile(stderr);
    line.done = done;
    line.total = total;
    funlockfile(stderr);
}

void progress_end(void) {
    flockfile(stderr);
    erase(NULL);
    *line.label = '\0';
    funlockfile(stderr);
}

void progress_print(const char *text) {
    flockfile(stderr);
    erase(NULL);
    fprintf(stderr, "%s\n", text);
    funlockfile(stderr);
}
