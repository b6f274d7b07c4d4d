// crew work|fork: holds a crew of GPK_THREADS to its header. Plain counters show ThreadSanitizer any missing order.
#include "devices/cpu/crew.h"
#include "expect.h"
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_PIECES = 3000, MOST_WORKERS = 64, JOBS = 400, SLEEP_MICROSECONDS = 500 };

typedef struct {
    int64_t pieces;
    int *visits, *by_worker;
    pthread_barrier_t *meeting; // of all threads, if each must take a piece
} Tally;

static void visit(const void *context, int64_t first, int64_t end, int64_t worker) {
    const Tally *tally = context;
    EXPECT(first < end && end <= tally->pieces && worker < tally->pieces);
    for (int64_t piece = first; piece < end; piece++) tally->visits[piece]++, tally->by_worker[worker]++;
    if (tally->meeting) pthread_barrier_wait(tally->meeting);
}

static void run_job(Crew *crew, int64_t pieces, pthread_barrier_t *meeting) {
    int visits[MOST_PIECES] = {0}, by_worker[MOST_WORKERS] = {0}, total = 0;
    crew_run(crew, visit, &(Tally){pieces, visits, by_worker, meeting}, pieces);
    for (int piece = 0; piece < pieces; piece++) EXPECT(visits[piece] == 1);
    for (int worker = 0; worker < crew_size(crew); worker++) total += by_worker[worker];
    EXPECT(total == pieces);
}

static void use_every_thread(Crew *crew) {
    pthread_barrier_t meeting;
    pthread_barrier_init(&meeting, NULL, crew_size(crew));
    run_job(crew, crew_size(crew), &meeting);
    pthread_barrier_destroy(&meeting);
}

// Some jobs find the workers looking, and others find them asleep.
static void work(Crew *crew) {
    unsigned seed = 1;
    for (int job = 0; job < JOBS; job++) {
        run_job(crew, 1 + rand_r(&seed) % (job % 2 ? MOST_PIECES : 2 * crew_size(crew)), NULL);
        if (job % 16 == 0) usleep(SLEEP_MICROSECONDS);
    }
    use_every_thread(crew);
}

static void work_in_children(Crew *crew) {
    for (int round = 0; round < 8; round++) {
        use_every_thread(crew);
        pid_t child = fork();
        if (child == 0) {
            if (round % 2) use_every_thread(crew);
            crew_destroy(crew);
            _exit(0);
        }
        int status = -1;
        EXPECT(waitpid(child, &status, 0) == child && status == 0);
    }
}

int main(int argc, char **argv) {
    Crew *crew;
    EXPECT(argc == 2);
    MUST(crew_create(&crew));
    (strcmp(argv[1], "fork") == 0 ? work_in_children : work)(crew);
    crew_destroy(crew);
    return 0;
}
