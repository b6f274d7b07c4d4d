#include "runner/cluster.h"
#include "core/clock.h"
#include "runner/progress.h"
#include "support/terminal.h"
#include <dlfcn.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// The binary interface of Open MPI 3 to 5, where each handle is a pointer. MPI ends the job itself if a call fails.
#define MPI_LIBRARY "libmpi.so.40"
enum { MPI_THREAD_FUNNELED = 1, MPI_ANY_SOURCE = -1 };

#define MPI_FUNCTIONS(X)                                                                                               \
    X(Init_thread, (int *, char ***, int, int *))                                                                      \
    X(Comm_rank, (void *, int *))                                                                                      \
    X(Comm_size, (void *, int *))                                                                                      \
    X(Isend, (const void *, int, void *, int, int, void *, void **))                                                   \
    X(Irecv, (void *, int, void *, int, int, void *, void **))                                                         \
    X(Recv, (void *, int, void *, int, int, void *, void *))                                                           \
    X(Iprobe, (int, int, void *, int *, void *))                                                                       \
    X(Test, (void **, int *, void *))                                                                                  \
    X(Abort, (void *, int))                                                                                            \
    X(Finalize, (void))

enum { TAG_DATA, TAG_FAILURE };
static const double SPIN_SECONDS = 0.002;
enum { NAP_MICROSECONDS = 200 };

typedef struct {
    Status status;
    int rank;
    char text[1 << 14];
} Obituary;

// A process joins one job, once.
static struct {
#define DECLARE(name, parameters) int(*name) parameters; // NOLINT(bugprone-macro-parentheses)
    MPI_FUNCTIONS(DECLARE)
    void *world, *byte;
    gpk_ranks ranks;
    Obituary failure; // that rank 0 has heard of
} mpi;

const gpk_ranks *cluster_ranks(void) { return mpi.ranks.count ? &mpi.ranks : NULL; }

// ---- Messages ----

bool cluster_has_failed(void) {
    if (!cluster_ranks() || mpi.ranks.rank > 0 || mpi.failure.status) return mpi.failure.status;
    int has_come = 0;
    mpi.Iprobe(MPI_ANY_SOURCE, TAG_FAILURE, mpi.world, &has_come, NULL);
    if (has_come) mpi.Recv(&mpi.failure, sizeof mpi.failure, mpi.byte, MPI_ANY_SOURCE, TAG_FAILURE, mpi.world, NULL);
    return has_come;
}

// A long wait leaves the processor to ranks that still have work.
static gpk_error *wait_for(void *request) {
    for (double start = clock_now(); !cluster_has_failed();) {
        int is_done = 0;
        mpi.Test(&request, &is_done, NULL);
        if (is_done) return NULL;
        if (clock_now() - start < SPIN_SECONDS)
            sched_yield();
        else
            usleep(NAP_MICROSECONDS);
    }
    return gpk_error_create(GPK_ERROR_INTERRUPTED, "another rank failed");
}

static gpk_error *send_with_tag(int to, int tag, const void *bytes, size_t size) {
    void *request;
    mpi.Isend(bytes, (int)size, mpi.byte, to, tag, mpi.world, &request);
    return wait_for(request);
}

static gpk_error *send_data(void *context, int to, const void *bytes, size_t size) {
    (void)context;
    return send_with_tag(to, TAG_DATA, bytes, size);
}

static gpk_error *receive_data(void *context, int from, void *bytes, size_t size) {
    (void)context;
    void *request;
    mpi.Irecv(bytes, (int)size, mpi.byte, from, TAG_DATA, mpi.world, &request);
    return wait_for(request);
}

// ---- Joining and leaving ----

static int setting(const char *name) {
    const char *text = getenv(name);
    return text ? (int)strtol(text, NULL, 10) : 0;
}

static bool load_library(void) {
    void *library = dlopen(MPI_LIBRARY, RTLD_NOW | RTLD_GLOBAL);
    bool ok =
        library && (mpi.world = dlsym(library, "ompi_mpi_comm_world")) && (mpi.byte = dlsym(library, "ompi_mpi_byte"));
#define LOAD(name, parameters) ok = ok && (mpi.name = dlsym(library, "MPI_" #name));
    MPI_FUNCTIONS(LOAD)
    return ok;
}

Status cluster_join(void) {
    if (setting("OMPI_COMM_WORLD_SIZE") < 2) return STATUS_SUCCESS;
    if (!load_library())
        return report(STATUS_USAGE, "mpirun started this process, but Open MPI cannot be loaded: %s", dlerror());
    setenv("OMPI_MCA_orte_execute_quiet", "1", false); // or it would follow our message with a page of its own
    int provided;
    mpi.Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    mpi.ranks = (gpk_ranks){.local_rank = setting("OMPI_COMM_WORLD_LOCAL_RANK"),
                            setting("OMPI_COMM_WORLD_LOCAL_SIZE"),
                            send_data,
                            receive_data};
    mpi.Comm_rank(mpi.world, &mpi.ranks.rank);
    mpi.Comm_size(mpi.world, &mpi.ranks.count);
    if (mpi.ranks.rank == 0 || dup2(memfd_create("gpk-messages", MFD_CLOEXEC), STDERR_FILENO) >= 0)
        return STATUS_SUCCESS;
    return report(STATUS_USAGE, "cannot keep the messages of rank %d: %m", mpi.ranks.rank);
}

Status cluster_agree(gpk_error *outcome) {
    char nothing = 0;
    if (!outcome && !cluster_is_first()) outcome = send_data(NULL, 0, &nothing, 1);
    for (int rank = 1; !outcome && mpi.ranks.rank == 0 && rank < mpi.ranks.count; rank++)
        outcome = receive_data(NULL, rank, &nothing, 1);
    if (gpk_error_status(outcome) != GPK_ERROR_INTERRUPTED || !mpi.failure.status) return report_error(outcome);
    gpk_error_free(outcome);
    progress_end();
    terminal_write_message(stderr, mpi.failure.text);
    fprintf(stderr, "note: on rank %d of %d\n", mpi.failure.rank, mpi.ranks.count);
    return mpi.failure.status;
}

Status cluster_leave(Status status) {
    if (!cluster_ranks()) return status;
    if (status == STATUS_SUCCESS) {
        mpi.Finalize();
        return status;
    }
    if (mpi.ranks.rank == 0) mpi.Abort(mpi.world, (int)status);
    Obituary own = {status, mpi.ranks.rank};
    if (pread(STDERR_FILENO, own.text, sizeof own.text - 1, 0) <= 0) strcpy(own.text, "gpk: error: a rank failed\n");
    gpk_error_free(send_with_tag(0, TAG_FAILURE, &own, sizeof own));
    for (;;) pause();
}
