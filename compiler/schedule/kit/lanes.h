// The part of the kit for a CPU, where a block is one core and its threads are the lanes of a vector. A kernel starts
// with its lanes free, and then runs as a single thread would. One parallel op in a nest takes the lanes for its last
// index, and all that is inside it runs in each lane in sequence.
#pragma once
#include "schedule/kit/kit.h"

// ---- lanes_choice.c ----

// Whether the op runs faster with the lanes than without them, when they are left to the ops inside it.
bool lanes_suit(const Host *host, const Op *op);
static inline bool lanes_go_to(const Kernel *k, const Op *op) { return k->has_free_lanes && lanes_suit(k->host, op); }

// How many lanes a kernel for the op should have: those of one register, or of several where its work would else wait
// on itself. Where `op` is the only one that could take them and they do not suit it, that is 1.
int lanes_width(const Host *host, const Op *op);
// Those of one register, for the widest of these values.
int lanes_for_values(const Host *host, Values values);

// ---- lanes_edges.c ----

// Whether the read moves along a row with `index`, but for a rule at the row's edges.
bool lanes_read_neighbours(const Host *host, const Op *read, const Value *index);
// Loads such a read from the array at `place`, as one vector wherever it can. Gives NULL for any other read.
Value *lanes_load_between_edges(Kernel *k, const Op *read, Place place);

// ---- lanes.c ----

// How the lanes cover an op's space.
typedef struct {
    bool is_long; // in code, so that one copy under a mask serves for whole vectors too
    bool is_flat; // they run on from one row into the next
    int margin;   // of cells at both ends of a row, beyond which the code has no edges to mind
} Sweep;

Sweep sweep_for(const Kernel *k, const Op *op);

// Visits the indices from `first` to `end`, a vector at a time and with all lanes running. The lanes that are `inside`
// come first, and that is the constant `true` where all are known to be.
typedef Values (*VectorVisitor)(Kernel *k, void *context, Value *index, Value *inside, Values carried);
Values lanes_each_vector(Kernel *k, Sweep sweep, Value *first, Value *end, Values carried, VectorVisitor visit,
                         void *context);

// Visits the points of a row, whose last index runs from `first` to `end` of `size`. Each lane carries values of its
// own. With a margin nothing may be carried, and a point may be visited twice.
typedef struct {
    Values outer;
    Value *first, *end, *size;
} Row;

Values lanes_along_row(Kernel *k, Sweep sweep, Row row, Values carried, PointVisitor visit, void *context);
// The same for positions in row-major order.
Values lanes_each_point(Kernel *k, Sweep sweep, Values space, Value *first, Value *end, Values carried,
                        PointVisitor visit, void *context);

// Scans a row of `scan` on from `total`, hands each point's indices and then its prefix to `visit`, and gives the
// total.
Values lanes_scan(Kernel *k, const Op *scan, Row row, Values total, PointVisitor visit, void *context);

// A list on the stack or in memory that lanes append to. Its room must reach a vector past the last item.
typedef struct {
    Values arrays;
    Value *start, *count; // the second is a cell
} Appender;

Appender appender_start(Kernel *k, Values arrays, Value *start);
// In the order of the lanes, which must be the first ones.
void append_if(Kernel *k, const Appender *appender, Value *condition, Values item);
Value *appender_count(Kernel *k, const Appender *appender);
