#include "devices/cpu/crew.h"
#include "core/clock.h"
#include "core/threads.h"
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MOST_THREADS = 1024,
    TURNS_EACH = 64, // into which a thread's share is cut, so that uneven pieces even out
};

static const double SPIN_SECONDS = 1e-4; // before a thread sleeps; launches often come sooner than it could wake

typedef struct {
    Task *task;
    const void *context;
    int64_t pieces, step, turns; // a turn is `step` pieces
} Job;

// A count that threads wait on: first by looking, and then asleep.
typedef struct {
    _Alignas(64) _Atomic int64_t count;
    _Atomic int sleepers;
    pthread_cond_t changed;
} Counter;

typedef struct {
    Crew *crew;
    pthread_t thread;
} Worker;

// `job` is written only while no turn is unfinished, and read only by a thread that holds one.
struct Crew {
    Counter unclaimed, unfinished; // turns; the first is -1 when the crew disbands
    Job job;
    pthread_mutex_t lock;
    _Atomic pid_t process; // in which the workers run, or 0 before they start
    _Atomic int started;
    int size;
    Worker workers[MOST_THREADS]; // the first stands for the caller
};

// ---- Waiting ----

static void wait_until(Crew *crew, Counter *counter, bool is_zero) {
    for (double end = clock_now() + SPIN_SECONDS; clock_now() < end;)
        if ((counter->count == 0) == is_zero) return;
    pthread_mutex_lock(&crew->lock);
    counter->sleepers++;
    while ((counter->count == 0) != is_zero) pthread_cond_wait(&counter->changed, &crew->lock);
    counter->sleepers--;
    pthread_mutex_unlock(&crew->lock);
}

// Follows a change of the count. A sleeper counts itself before it looks, so one of the two sees the other.
static void wake(Crew *crew, Counter *counter) {
    if (counter->sleepers == 0) return;
    pthread_mutex_lock(&crew->lock);
    pthread_cond_broadcast(&counter->changed);
    pthread_mutex_unlock(&crew->lock);
}

// ---- Working ----

// Returns false once the crew disbands.
static bool take_turns(Crew *crew, int64_t worker) {
    for (int64_t left = crew->unclaimed.count; left != 0;) {
        if (left < 0) return false;
        if (!atomic_compare_exchange_weak(&crew->unclaimed.count, &left, left - 1)) continue;
        const Job *job = &crew->job;
        int64_t turn = job->turns - left, first = turn * job->step;
        int64_t end = job->pieces - first < job->step ? job->pieces : first + job->step;
        job->task(job->context, first, end, job->turns < crew->size ? turn : worker);
        if (--crew->unfinished.count == 0) wake(crew, &crew->unfinished);
        left = crew->unclaimed.count;
    }
    return true;
}

static void *work(void *argument) {
    Worker *worker = argument;
    Crew *crew = worker->crew;
    while (take_turns(crew, worker - crew->workers)) wait_until(crew, &crew->unclaimed, false);
    return NULL;
}

// The child of a `fork` has none of its parent's threads, and a lock that one of them may have held, so it starts
// afresh. A thread that cannot be had leaves its work to the others.
static void start_workers(Crew *crew) {
    crew->started = 1;
    crew->process = getpid();
    crew->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    crew->unclaimed = crew->unfinished = (Counter){.changed = PTHREAD_COND_INITIALIZER};
    for (; crew->started < crew->size; crew->started++) {
        Worker *worker = &crew->workers[crew->started];
        worker->crew = crew;
        if (!thread_start(&worker->thread, work, worker)) break;
    }
}

void crew_run(Crew *crew, Task *task, const void *context, int64_t pieces) {
    if (pieces == 1 || crew->size == 1) {
        task(context, 0, pieces, 0);
        return;
    }
    if (crew->process != getpid()) start_workers(crew);
    int64_t step = 1 + (pieces - 1) / ((int64_t)crew->size * TURNS_EACH), turns = 1 + (pieces - 1) / step;
    crew->job = (Job){task, context, pieces, step, turns};
    crew->unfinished.count = turns;
    crew->unclaimed.count = turns;
    wake(crew, &crew->unclaimed);
    take_turns(crew, 0);
    wait_until(crew, &crew->unfinished, true);
}

void crew_signal(const Crew *crew, int signal) {
    if (crew->process != getpid()) return;
    for (int i = 1; i < crew->started; i++) pthread_kill(crew->workers[i].thread, signal);
}

// ---- The crew ----

static gpk_error *choose_size(int *size) {
    const char *asked = getenv("GPK_THREADS");
    if (!asked || !*asked) {
        cpu_set_t allowed;
        *size = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : MOST_THREADS;
        return NULL;
    }
    char *end;
    long number = strtol(asked, &end, 10);
    if (*end || number < 1 || number > MOST_THREADS)
        return error_new(GPK_ERROR_DEVICE, "GPK_THREADS is `%s`, but must be a number from 1 to %d", asked,
                         MOST_THREADS);
    *size = (int)number;
    return NULL;
}

gpk_error *crew_create(Crew **crew) {
    int size = 0;
    TRY(choose_size(&size));
    *crew = aligned_alloc(_Alignof(Crew), sizeof **crew);
    if (!*crew) return error_no_host_memory();
    (*crew)->process = 0;
    (*crew)->size = size;
    return NULL;
}

void crew_destroy(Crew *crew) {
    if (crew->process == getpid()) {
        crew->unclaimed.count = -1;
        wake(crew, &crew->unclaimed);
        for (int i = 1; i < crew->started; i++) pthread_join(crew->workers[i].thread, NULL);
    }
    free(crew);
}

int crew_size(const Crew *crew) { return crew->size; }
