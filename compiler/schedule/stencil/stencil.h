// Several turns of a stencil loop in one pass over memory.
//
// A block holds a patch of every field in registers, a brick for each thread, and steps it in a loop. A cell beside
// the brick comes by shuffle, or from another warp through a seam in shared memory. With each step more of the
// patch's rim goes stale, so patches overlap by a halo that is not stored.
//
// Along an axis that wraps, a patch may lie anywhere. Along any other, the first and last patches lie flush with the
// array's ends, so that no cell is outside it and only the rim of a brick can be at an edge.
#pragma once
#include "analysis/stencil.h"
#include "schedule/kit/kit.h"

enum {
    RUN_WORDS = 4,      // that a thread moves in one access, along the last axis
    PARKED_NUMBERS = 3, // for each axis, which a block keeps in shared memory beside its seams
};

typedef struct {
    int threads;
    int words;       // of a brick; a word is a cell, or along the last axis `pack` of them
    int cells, side; // of a brick and of a patch
    int halo, stride;
    int gap; // that a patch keeps from an end with which it is not flush
    bool is_in_warp;
} PatchAxis;

typedef struct {
    const Stencil *stencil;
    int rank;
    PatchAxis axes[MAX_RANK];
    int threads, words;  // of a block and of a brick
    int pack;            // cells in a word
    int depth;           // steps in a pass
    int weight;          // about how many instructions a word takes in a step
    bool peels;          // the first step runs alone, and leaves cells small enough to pack
    bool alternates;     // between two sets of seams, which saves a barrier
    int64_t least_cells; // of the fields, for passes to pay
} Tiling;

// ---- stencil.c: the host's part ----

// Whether `count` steps on arrays of these sizes run in passes.
Value *stencil_applies(Builder *b, const Tiling *tiling, Values space, Value *count);

// A host `for` of which the last turns may run in passes.
typedef struct {
    const Tiling *tiling; // NULL if none will
    Value *single_steps, *steps;
} StencilLoop;

// `count` is the image of the loop's own. The caller makes the loop with `single_steps` turns instead, and hands its
// results, with their references, to `stencil_finish`.
StencilLoop stencil_begin(Host *host, const Op *loop, Value *count);
Values stencil_finish(Host *host, StencilLoop loop, Values carried);

// ---- plan.c ----

// Gives an obstacle, or else fills `tiling`.
const char *stencil_plan(const Stencil *stencil, const PassOptions *options, const Target *target, Tiling *tiling);

// Which words of a brick of `array` other warps read in `stage`: the slot of each in the seam or -1, by `slots`.
// Gives how many there are.
int stencil_seam(const Tiling *tiling, Arena *arena, const Op *stage, const Value *array, int *slots);

typedef struct {
    int at[MAX_RANK];
} Spot; // in a brick

Spot spot_of_word(const Tiling *tiling, int word);

static inline Scalar word_scalar(const Tiling *tiling, const Value *array) {
    return tiling->pack > 1 ? U32 : value_scalar(array);
}

// ---- patch.c ----

// The steps of a pass, the first of which is the loop's turn `turn`.
typedef struct {
    Value *turn, *count;
    Values counters; // before it
} Steps;

// From the fields' buffers `from` into `to`.
void stencil_launch(Host *host, const Tiling *tiling, Steps steps, Values from, Values to);

// ---- cpu/stencil.c: a CPU's own plan and kernel, which take only `stride` and `halo` from a PatchAxis ----

const char *cpu_stencil_plan(Tiling *tiling, bool is_forced);
void cpu_stencil_launch(Host *host, const Tiling *tiling, Steps steps, Values from, Values to);

// ---- step.c ----

typedef struct {
    const Op *stage;
    const Value *array;
    int *slots, count;
    Value *room;
} Seam;

typedef struct {
    const Value *array;
    int word, distance; // in the brick of the thread that far on
    Value *value;
} Fetched;

// One thread's view of its block's patch.
typedef struct {
    Kernel *k;
    const Tiling *tiling;
    Rewriter r;               // evaluates the loop's ops for `cell`
    Values indices[MAX_RANK]; // in the array, of each cell along the brick
    SPARSE(Values) bricks;    // by old id: the words of each array
    LIST(Seam) seams;

    bool may_touch_edges;
    const Op *stage;
    Region *step;  // of the kernel's loop, where all threads are together
    Value *parity; // which set of seams this step uses
    LIST(Fetched) fetched;
    Spot cell;
} Patch;

// Makes the rewriter and the seams.
void patch_prepare(Patch *patch);
// Steps the fields' words, which are given and returned one brick after another.
Values patch_iterate(Patch *patch, Values words, Steps steps, bool may_touch_edges);
// Moves to a cell and binds the stage's indices.
void patch_enter_cell(Patch *patch, Spot cell);
// What `read` gives for the word that begins at the current cell.
Value *patch_read(Patch *patch, const Op *read);

// ---- bytes.c ----

// The words that the current stage yields for the four cells from `first` on.
Values patch_evaluate_bytes(Patch *patch, Spot first);

// ---- wrap.c ----

// Serves any kernel: builds the `remainder` of an index plus a constant by the index's own size without dividing.
// Gives false for other ops.
bool thread_wrap_index(Kernel *k, const Op *op);
