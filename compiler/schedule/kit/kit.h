// The part of the kit that crosses threads: operators, and reductions and scans over warps, blocks and the grid. All
// of it keeps operands in order, so no operator need commute, and takes the warp's width from the target.
#pragma once
#include "schedule/kit/kernel.h"

// ---- kit.c ----

int warp_width(const Kernel *k);
Value *lane_number(Kernel *k);
Value *warp_number(Kernel *k);

void barrier(Builder *b);
void warp_barrier(Builder *b);
void fence(Builder *b);
Value *atomic(Builder *b, AtomicKind kind, Value *pointer, Value *offset, Value *value);
Value *ballot(Kernel *k, Value *vote);
// How many of the lanes in `votes` are below this one, as a value of the same type.
Value *votes_before(Kernel *k, Value *votes);
Values shuffle(Builder *b, ShuffleKind kind, Values values, Value *amount);
// A shared array of `count` elements for each of `values`.
Values shared_like(Kernel *k, Values values, int count);

// Around work that may fail in a kernel that must go on.
void open_attempt(Kernel *k, Values fallback);
Values close_attempt(Kernel *k, Values values);

// An associative operator on lists of scalars.
typedef struct {
    Kernel *k;
    const Region *region; // of the array program; NULL adds
    Values neutral;
    bool is_segmented; // a last `bool` marks a state that begins a segment, and so forgets all before it
} Operator;

Operator operator_of(Kernel *k, const Op *op);
Operator operator_sum(Kernel *k, Scalar scalar);
Values combine(const Operator *combiner, Values left, Values right);

// The total of each aligned group of `width` lanes, in the group's first lane. `width` is a power of two.
Values warp_reduce(const Operator *combiner, Values own, Value *width);
// Inclusive.
Values warp_scan(const Operator *combiner, Values own);
// The total of the warps' totals, each given in the warp's first lane. It arrives in the block's first thread.
Values block_reduce(const Operator *combiner, Values warp_total);

// ---- fold.c ----

// Where the elements of a reduction come from: the op itself, or else buffers of partial results.
typedef struct {
    Operator combiner;
    const Op *op;
    Values partials;
    Layout layout;
    bool commutes;
} Fold;

Fold fold_of(Kernel *k, const Op *reduce, Layout layout);

// This lane's share of the first `count` elements. Combining the shares in lane order gives the total.
Values fold_share(const Fold *fold, Value *count, Value *lane, Value *lanes);
// The total of `count` elements from `start`, in the block's first thread.
Values fold_in_block(const Fold *fold, Value *start, Value *count);
// The same by this thread alone; and of all elements of `reduce`.
Values fold_in_pieces(const Fold *fold, Value *start, Value *count);
Values reduce_in_sequence(Kernel *k, const Op *reduce);

// A total for each block, which one more launch folds into the first. That is then the result's cell.
Values partials_allocate(Host *host, const Op *reduce, Value *blocks);
void fold_into_partials(const Fold *fold, Value *start, Value *count, Values partials);
void partials_finish(Host *host, const Op *reduce, Values partials, Value *blocks);

// ---- look_back.c ----

// The board of a single-pass scan: zeroed memory with a ticket counter, and `words` 64-bit words for each tile.
Value *board_allocate(Host *host, Value *tiles, int words);
int board_words_for(Values state);
Value *board_offset(Builder *b, Value *tile, int words);

// The block's tile. Tiles go out in the order in which blocks start, so none waits for a block that is not running.
Value *take_tile(Kernel *k, Value *board);
// From each warp's total, which all its lanes hold: everything before this warp, in this tile and all earlier ones.
Values before_warp(const Operator *combiner, Value *board, Value *tile, Values warp_total);

// Runs `visit` on the block's tile of `count` positions. Whole tiles have `layout`; the rest is cut into small tiles
// of one position for each thread, so that no guard weighs on the whole ones. `inside` is true in a whole tile.
typedef void (*TileVisitor)(Kernel *k, void *context, Value *tile, Layout layout, Values positions, Value *inside);
Value *tiles_for(Builder *b, Value *count, int threads, Layout layout);
void visit_tile(Kernel *k, Value *board, Value *count, Layout layout, TileVisitor visit, void *context);
