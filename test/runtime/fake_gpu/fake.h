// Strict stand-ins for libcuda and libamdhip64, for machines with no GPU. Put build/test/fake-cuda or
// build/test/fake-hip on LD_LIBRARY_PATH to use one. Each is the files of this folder with a front, cuda/ or hip/.
//
// A stand-in aborts on any misuse of the driver, even one that a real driver would let pass, and on anything left
// unfreed. Queued work happens only when it is waited for, so a missing wait shows. Device memory is host memory.
//
// Its settings start with FAKE_CUDA_ or FAKE_HIP_:
//
//   CARDS     one for each card, or "" for none: compute capabilities ("90" by default, "75,120"), or target IDs
//             ("gfx942:sramecc+:xnack-" by default)
//   MEMORY    the bytes on each card
//   VERSION   the driver's, in the vendor's own numbers: 12020 for CUDA 12.2
//   PTX       the newest PTX that loads, as 90 for 9.0
//   FAIL      a call to fail once, by its number from 1 or by its name, and then perhaps ":STATUS". With a "+" after
//             that, every later call fails too
//   TRACE     if set, each call's name goes to standard error
//   LOG       if set, each launch, fill and copy goes to standard output as it runs, in a graph or not, with
//             addresses as "@ALLOCATION+OFFSET"
//   SIMULATE  modules, as "a:b", whose kernels for `sim` (`sim64` under HIP) run in place of those of the same names
//   KERNELS   a library whose CpuKernels do so; without either setting, kernels do nothing
//   REPORT    slots, as "1,7,3", that the first kernel to run leaves as the report of a failed check
//
// It stands for a driver, so its state is global. Threads take turns in it, and each has its own current card.
#pragma once
#include "devices/gpu/api.h"
#include "engine/engine.h"
#include <stdbool.h>
#include <stdint.h>

#ifdef FAKE_HIP
#define FAKE_NAME "hip"
#define FAKE_PREFIX "FAKE_HIP_"
#define FAKE_SYMBOL(cuda, suffix, hip) #hip
#else
#define FAKE_NAME "cuda"
#define FAKE_PREFIX "FAKE_CUDA_"
#define FAKE_SYMBOL(cuda, suffix, hip) #cuda #suffix
#endif

// A function that both vendors have is defined as `fake_` and our name, and exported under the vendor's.
#define EXPORT __attribute__((visibility("default")))
#define DECLARE_EXPORT(ours, theirs, suffix, result, parameters) EXPORT result theirs##suffix parameters;
#define DECLARE_SHARED_EXPORT(ours, cuda, suffix, hip, parameters)                                                     \
    EXPORT DriverResult fake_##ours parameters __asm__(FAKE_SYMBOL(cuda, suffix, hip));
SHARED_FUNCTIONS(DECLARE_SHARED_EXPORT)

static inline void *pointer(uint64_t address) { return (void *)(uintptr_t)address; }

// ---- calls.c ----

_Noreturn void misuse(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define REQUIRE(condition, ...) ((condition) ? (void)0 : misuse(__VA_ARGS__))

// These take the name without its prefix.
const char *setting(const char *name);
long long number_setting(const char *name, long long otherwise);

// Counts and traces a call, and gives the status that it is to fail with, or 0.
DriverResult begin_call(const char *function);
// The name of the call that was made to fail, or "".
const char *failed_call(void);
// Whether that was this one, or all calls fail by now.
bool has_failed(const char *name);
// Gives `result`, and keeps it as the last failure until that is taken.
DriverResult unsuccessful(DriverResult result);
DriverResult take_last_failure(void);

typedef struct {
    DriverResult result;
    const char *name, *text;
} Status;

// The list ends with zeros, which an unknown result gets.
void describe_status(const Status *statuses, DriverResult result, const char **name, const char **text);

// Holds the driver's lock to the end of the block.
int take_turn(void);
void end_turn(const int *turn);
#define TAKE_TURN() __attribute__((cleanup(end_turn), unused)) const int turn = take_turn()

// A call that frees or pops does so even when it is to fail. So it takes its turn, and returns `begin_call` at its end.
#define BEGIN()                                                                                                        \
    TAKE_TURN();                                                                                                       \
    DriverResult planted = begin_call(__func__);                                                                       \
    if (planted) return planted

// ---- cards.c and objects.c ----

typedef enum { DEVICE_MEMORY, PINNED_MEMORY, STREAM, EVENT, MODULE, GRAPH, EXECUTABLE } ObjectKind;

// Whatever must be freed. Its handle is the address of its memory.
typedef struct Object {
    ObjectKind kind;
    char *memory;
    size_t bytes;
    unsigned flags;
    struct Object *next;
    int number; // counts allocations of memory
} Object;

// Work that runs later, and is then freed. Each kind embeds this first.
typedef struct Work {
    void (*run)(struct Work *work);
    size_t bytes;
    struct Work *next;
} Work;

typedef struct {
    Work *first, *last;
    uint64_t added;
} WorkList;

struct StreamHandle {
    WorkList queue;
    uint64_t done;
};

typedef struct {
    char model[64]; // from the setting CARDS
    int handle;
    int references; // to its primary context
    int streams;    // beside the default one
    struct StreamHandle default_stream;
    size_t bytes_in_use;
    Object *objects;
    int allocations, frees; // of memory, and for `frees` of modules too
    Engine *engine;         // with the setting SIMULATE
} FakeCard;

FakeCard *card_of(int handle);
// Both take NULL for none.
bool card_is_current(const FakeCard *card);
void card_make_current(FakeCard *card);
FakeCard *current_card(void);
// These work on the current card. `object_find` wants the range to lie within an object of that kind.
Object *object_new(ObjectKind kind, size_t bytes, unsigned flags);
Object *object_find(ObjectKind kind, const void *start, size_t bytes);
void object_free(ObjectKind kind, const void *handle);
// Frees what is left, which is a leak unless it may remain.
void objects_sweep(FakeCard *card, bool may_remain);

// ---- work.c ----

void *work_add(WorkList *list, size_t bytes, void (*run)(Work *work));
void work_copy(WorkList *to, const WorkList *from);
Work *work_take(WorkList *list);
void work_clear(WorkList *list);
void work_log(const char *what, const uint64_t *slots, size_t count);

// ---- streams.c ----

// Where work for this stream goes: its queue, or the graph that is being captured from it.
WorkList *stream_work(DriverStream stream);
void require_idle(const char *action);

// ---- graphs.c ----

typedef struct Graph {
    WorkList work;
    DriverStream stream; // that it was captured from
    bool is_spoilt;
    int frees; // the card's, when it was made
} Graph;

// That of this thread, or NULL.
Graph *current_capture(void);

// ---- The front ----

// A launch.
typedef struct {
    Work work;
    char name[256];
    unsigned blocks, threads, shared_bytes;
    size_t argument_count;
    Slot arguments[];
} Kernel;

typedef struct {
    const char *default_card, *simulator;
    int version;
    int first_handle;
    DriverResult no_card; // from starting without one
    bool starts_current;  // the first card is, without being asked
    bool frees_queued_graphs;
    unsigned pinned_flags;
    uintptr_t launch_end;
    // Holds a launch to the kernel's code, and fills in its name.
    void (*check_launch)(DriverFunction function, Kernel *kernel);
    void (*check_at_exit)(FakeCard *card);
} Front;

extern const Front front;
