// The stencil analysis: whether each turn of a `for` makes new arrays from nearby cells of the old ones, which cells,
// and what changes near the edges. It runs the index arithmetic on symbols, so any spelling of an edge rule serves.
#pragma once
#include "analysis/nest.h"
#include "support/sparse.h"

// A cell's place along an axis is INTERIOR, or `1 + d` at a distance `d` from the first cell, or `-1 - d` at that
// distance from the last.
enum { INTERIOR = 0, FARTHEST_PLACE = 8 };

// What an op gives at each place of each axis: a read, its offset from the own cell; a comparison, its truth.
enum { OUTCOME_UNREACHED = INT8_MIN, OUTCOME_VARIES = INT8_MAX };
typedef struct {
    int8_t at[MAX_RANK][2 * FARTHEST_PLACE + 1];
} Outcomes;

static inline int outcome_at(const Outcomes *outcomes, int axis, int place) {
    return outcomes->at[axis][FARTHEST_PLACE + place];
}

typedef struct {
    int studied; // places at each end. The analysis holds where the size is more than twice this
    int margin;  // those of them at which something differs from the interior
    int reach;   // how far a turn of the loop can carry a value
    int drift;   // how far it can away from the edges
    bool wraps;  // whether offsets count round the ends
} StencilAxis;

typedef struct {
    const Function *function;
    Integers *integers;
    const Op *loop;
    const char *obstacle; // why turns cannot be run together, or NULL. With one, the rest is incomplete
    Values space;
    StencilAxis axes[MAX_RANK];
    Ops stages;                  // the `map`s of one turn
    Values fields;               // the carried arrays
    Values counters;             // the carried scalars, which depend on no array
    Values sides;                // arrays from outside that have the fields' shape and are read only nearby
    bool reads_others;           // than those and the stages' results
    SPARSE(Outcomes *) outcomes; // by op id, for comparisons and for reads of nearby cells
    Marks is_data;               // by id: whether a value of the loop comes from a read or a branch
} Stencil;

// NULL unless some `map` in the loop reads a carried array, or one made from it, beside its own cell. Where there is
// no obstacle, no check in the loop can fail and no read can leave its array, whatever the fields hold.
Stencil *stencil_study(Integers *integers, const Function *function, const Op *loop);

// The lowest and highest offsets at which `stage` reads `array` along `axis`, and 0.
Range stencil_offsets(const Stencil *stencil, Arena *arena, const Op *stage, const Value *array, int axis);

// Whether `reduce` takes a window of cells around that of a `map`, from an array of the host's loop around that `map`.
// The analysis sees the reads of a window only once they are written out.
bool stencil_is_window(Arena *arena, const Op *reduce);

// ---- stencil_edges.c ----

// Fills `outcomes` and `wraps`, and drops the `sides` that are read afar. Gives an obstacle or NULL.
const char *stencil_trace(Stencil *stencil);

// ---- stencil_ranges.c ----

typedef enum { BYTES_NEVER, BYTES_ALWAYS, BYTES_AFTER_A_TURN } ByteRanges;

// When all that the stages compute from their reads is `bool` or lies in 0..127, and comes from ops that can work on
// the bytes of a word side by side.
ByteRanges stencil_byte_ranges(const Stencil *stencil);
