// A kernel under construction, and the part of the kit that concerns one thread: its numbers, its memory, and running
// the array program's regions in it.
#pragma once
#include "analysis/nest.h"
#include "schedule/host/host.h"
#include "schedule/kit/arithmetic.h"

// Element `i` of an array, in row-major order, is at `pointer[offset + i * stride]`.
typedef struct {
    Value *pointer, *offset, *stride;
    Ordering ordering; // of its accesses
    Value *streams;    // whether stores should go past the caches, or NULL
} Place;
typedef SPARSE(Place *) Places;

typedef struct {
    const char *role, *summary;
    Value *blocks;
    int threads;
    int resident_blocks;
    bool cooperates; // its threads wait for each other, so one whose check fails must still go on to the end
} Launch;

// An offset that has been built, and its parts that do and do not vary within the launch.
typedef struct {
    Value *own;
    Polynomial uniform;
    Value *value;
} Offset;

typedef struct Kernel Kernel;

struct Kernel {
    Host *host;
    Builder *b;
    Arena *arena;
    Rewriter r; // its visitor runs array ops in sequence
    Op *op;
    KernelInfo *info;
    Value *thread, *block, *blocks;
    int threads;
    bool must_go_on; // `cooperates`, except inside an `attempt`

    Places places;       // by old id: where each array is
    Places destinations; // by old id: where an array should be made, to save copying it there
    Values supplied;     // old results whose ops are skipped, as an element's arguments end with their images
    Value *slot, *slots; // which of how many threads with scratch memory this is; by default, of all
    LIST(Offset) offsets;

    bool has_free_lanes;                        // see lanes.h
    Value *(*read)(Kernel *k, const Op *index); // may be NULL, and gives NULL for an array that has a place
    void *reader;
};

// Enters a new kernel, in which all that `source` uses is at hand. `source` may be NULL.
Kernel *kernel_open(Host *host, const Op *source, Launch launch);
void kernel_close(Kernel *k);
// Makes the inputs of one more op available.
void kernel_admit(Kernel *k, const Op *source);
// The image of a scalar from outside the kernel.
Value *kernel_scalar(Kernel *k, const Value *old);
Values kernel_values(Kernel *k, Values old);

// The thread's number within the launch.
Value *kernel_global_thread(Kernel *k);
Value *kernel_shared(Kernel *k, Scalar scalar, int count);

// ---- Memory ----

Value *load(Builder *b, Value *pointer, Value *offset);
Value *load_as(Builder *b, Ordering ordering, Value *pointer, Value *offset);
void store(Builder *b, Value *pointer, Value *offset, Value *value);
void store_as(Builder *b, Ordering ordering, Value *pointer, Value *offset, Value *value);
// One value for each pointer.
Values load_all(Builder *b, Ordering ordering, Values pointers, Value *offset);
void store_all(Builder *b, Values pointers, Value *offset, Values values);

Place place_of_buffer(Builder *b, Value *buffer);
// The place of a result of a parallel op that the host has allocated.
Place place_of_result(Kernel *k, const Value *result);
// Where the part of an array at its first `indices` lies.
Place place_within(Kernel *k, Place place, Values shape, Values indices);
// Room for an array that this thread makes: registers or the stack if it is small, else global scratch.
Place place_new(Kernel *k, Scalar scalar, Values old_shape);

// The bytes of global scratch that one thread needs for the arrays inside `op`; NULL if there are none.
Value *scratch_bytes(Host *host, const Op *op);

// ---- thread.c: array ops in sequence ----

bool thread_visit(Rewriter *r, const Op *op);

// Runs the body of a `map` at one point, and writes its items into `results`.
void thread_map_point(Kernel *k, const Op *map, Values indices, const Place *results);
// The same in steps. The first gives the items' places, and has those that can be made there.
Place *thread_aim_items(Kernel *k, const Op *map, Values indices, const Place *results);
void thread_write_item(Kernel *k, Place to, const Value *item);
// Whether an array inside `root` is made straight in a result of `root`, and so needs no room of its own.
bool thread_makes_in_place(const Op *root, const Value *array);

// One line of a `scan`: the points that `indices` gives with any index on the scan's axis.
void thread_scan_line(Kernel *k, const Op *scan, Values indices, const Place *results);
// Runs the last region of a `scan` at one point, and writes its items.
void thread_write_prefix(Kernel *k, const Op *scan, Values indices, Values prefix, const Place *results);
void thread_copy(Kernel *k, Place to, Place from, Value *count);
void thread_write_scalar(Kernel *k, Place to, Value *value);
void thread_sort(Kernel *k, const Op *sort, const Place *results);

// Visits the points from `first` to `end`, in row-major order, with a plain loop along the last axis.
typedef Values (*PointVisitor)(Kernel *k, void *context, Values indices, Values carried);
Values thread_each_point(Kernel *k, Values space, Value *first, Value *end, Values carried, PointVisitor visit,
                         void *context);

// A visitor that runs `thread_map_point`, and its context.
typedef struct {
    const Op *op;
    const Place *results;
} Writing;

Values thread_write_point(Kernel *k, void *writing, Values indices, Values carried);

// ---- elements.c: several elements at once ----

// How a thread's elements lie among those of its team: `rows` runs of `run` neighbours.
typedef struct {
    int run, rows;
} Layout;

static inline int layout_count(Layout layout) { return layout.run * layout.rows; }

// One element for each of `count` points. The ops are interleaved, so that all loads are under way together. Where a
// check fails in a kernel that must go on, every element is `fallback`, or zeros without one.
Values *elements_evaluate(Kernel *k, const Region *region, const Values *arguments, int count, Values fallback);
Values element_evaluate(Kernel *k, const Region *region, Values arguments, Values fallback);
// The same for the first region of a parallel op, at positions in the row-major order of its space.
Values *elements_at(Kernel *k, const Op *op, Values positions, Values fallback);

// The layout that keeps memory busy for this op: runs where its accesses can be wide, and fewer elements the more
// code each takes. `written` are the arrays that it writes in order.
Layout layout_for(const Host *host, const Op *op, Values written);
// The same for a thread that takes all elements of a `reduce` or `scan` itself.
Layout layout_in_sequence(const Kernel *k, const Op *op);
Layout layout_within(Layout layout, int most);
// The most elements of `region` that a thread should hold at once.
int elements_that_fit(const Region *region);

// The positions of lane `lane` of `lanes` in the tile that begins at `start`.
Values layout_positions(Builder *b, Layout layout, Value *start, Value *lane, Value *lanes);

// A team's walk over `count` positions from `start`: whole tiles, then the rest, one position for each lane.
typedef struct {
    Value *start, *count, *lane, *lanes;
    Layout layout;
    Values (*visit)(Kernel *k, void *context, Values positions, Values carried);
    void *context;
} Walk;

Values walk(Kernel *k, const Walk *walk, Values carried);
