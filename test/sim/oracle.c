// Random kernels, judged both by the simulator and by plain vector clocks over every earlier access. The simulator
// must never invent a race. It may miss one only where fences are used and the other side is not an ordinary store.
#include "harness.h"
#include <stdlib.h>
#include <string.h>

// Two lanes act in each of two warps of each of two blocks. The other lanes only attend barriers.
enum { BLOCKS = 2, THREADS = 34, ACTORS = 8, PHASES = 5, STEPS = 6, DATA_BYTES = 16, FLAGS = 2, PROGRAMS = 1500 };

typedef struct {
    int times[ACTORS];
} Vector;

typedef struct {
    int actor, time, offset, bytes;
    AccessKind kind;
} Record;

typedef struct {
    Vector now, observed, released;
    Record attempt;
} Actor;

static struct {
    unsigned random, layout;
    bool has_fences, has_raced, is_wrong;
    Actor actors[ACTORS];
    Vector flags[FLAGS], meetings[PHASES][ACTORS];
    Record history[ACTORS * PHASES * STEPS];
    int history_count;
} trial;

static int choose(int bound) { return rand_r(&trial.random) % bound; }

static int actor_of(int64_t block, int64_t thread) { return (int)(block * 4 + thread / 32 * 2 + thread % 32); }

static void join(Vector *into, const Vector *from) {
    for (int i = 0; i < ACTORS; i++)
        if (into->times[i] < from->times[i]) into->times[i] = from->times[i];
}

// A bit for each kind of earlier access that the actor's attempt races with.
static unsigned rivals(const Actor *actor) {
    unsigned kinds = 0;
    const Record *own = &actor->attempt;
    for (const Record *other = trial.history; other < trial.history + trial.history_count; other++) {
        bool overlaps = other->offset < own->offset + own->bytes && own->offset < other->offset + other->bytes;
        bool conflicts = other->kind != own->kind || own->kind == ACCESS_STORE;
        if (overlaps && conflicts && other->time > actor->now.times[other->actor]) kinds |= 1u << other->kind;
    }
    return kinds;
}

// Most accesses that would race are left out, so that programs get far.
static void use_data(SimThread *self, char *data, int index) {
    Actor *actor = &trial.actors[index];
    int bytes = 1 << choose(4);
    Record access = {index, actor->now.times[index], choose(DATA_BYTES / bytes) * bytes, bytes, choose(3)};
    actor->attempt = access;
    if (rivals(actor) && choose(60)) return;
    TOUCH(access.kind, data + access.offset, bytes);
    unsigned missed = trial.has_raced ? 0 : rivals(actor);
    trial.has_raced |= missed != 0;
    trial.is_wrong |= (trial.has_fences ? missed & 1u << ACCESS_STORE : missed) != 0;
    trial.history[trial.history_count++] = access;
}

static void use_flag(SimThread *self, uint32_t *flags, Actor *actor) {
    int flag = choose(FLAGS);
    AccessKind kind = ACCESS_ATOMIC_LOAD + choose(3);
    TOUCH(kind, flags + flag, 4);
    if (kind == ACCESS_ATOMIC_STORE)
        trial.flags[flag] = (Vector){0};
    else
        join(&actor->observed, &trial.flags[flag]);
    if (kind != ACCESS_ATOMIC_LOAD) join(&trial.flags[flag], &actor->released);
}

static void use_fence(SimThread *self, int index) {
    Actor *actor = &trial.actors[index];
    FENCE();
    join(&actor->now, &actor->observed);
    actor->released = actor->now;
    actor->now.times[index]++;
}

static void take_step(const Slot *arguments, SimThread *self, int index) {
    int step = trial.has_fences ? choose(3) : 0;
    if (step == 0) use_data(self, host_pointer(arguments[1]), index);
    if (step == 1) use_flag(self, WORDS(2), &trial.actors[index]);
    if (step == 2) use_fence(self, index);
}

KERNEL(random_program) {
    int index = actor_of(self->block, self->thread);
    bool acts = LANE < 2;
    for (int phase = 0; phase < PHASES; phase++) {
        for (int i = 0; acts && i < STEPS; i++) take_step(arguments, self, index);
        bool whole_block = trial.layout >> phase & 1;
        Vector *meeting = &trial.meetings[phase][acts ? index & (whole_block ? ~3 : ~1) : 0];
        if (acts) join(meeting, &trial.actors[index].now);
        if (whole_block)
            BARRIER();
        else
            WARP_BARRIER();
        if (!acts) continue;
        trial.actors[index].now = *meeting;
        trial.actors[index].now.times[index]++;
    }
}

static bool is_true_race(const gpk_error *error) {
    const char *message = gpk_error_message(error), *place = strstr(message, "`, block ");
    if (!place || !strstr(message, "data race")) return false;
    char *rest;
    long block = strtol(place + strlen("`, block "), &rest, 10), thread = strtol(rest + strlen(", thread "), NULL, 10);
    return rivals(&trial.actors[actor_of(block, thread)]);
}

void run_cases(void) {
    Shape shape = {BLOCKS, THREADS, 0, {zeroed(DATA_BYTES), zeroed(4 * FLAGS)}};
    int clean = 0, caught = 0, wrong = 0;
    for (unsigned program = 0; program < PROGRAMS; program++) {
        memset(&trial, 0, sizeof trial);
        trial.random = program;
        trial.layout = choose(1 << PHASES);
        trial.has_fences = program % 4;
        for (int i = 0; i < ACTORS; i++) trial.actors[i].now.times[i] = 1;
        gpk_error *error = launch_quietly("random_program", random_program, shape, NULL);
        if (trial.is_wrong || (error && !is_true_race(error))) wrong++, printf("program %u is misjudged\n", program);
        clean += !error && !trial.has_raced;
        caught += error != NULL;
        gpk_error_free(error);
    }
    printf("%d clean, %d caught, %d misjudged\n", clean, caught, wrong);
}
