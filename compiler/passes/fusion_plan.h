// Which arrays are computed where they are read, and why the others are stored. `fuse.c` carries the plan out, and
// `--explain` quotes it.
#pragma once
#include "analysis/uses.h"

// Each level includes those before it. Multiply-adds are formed between the last two: the first two never copy
// arithmetic, so a product that seems to have one use then really has one.
typedef enum {
    FUSE_VIEWS,  // arrays that only rearrange others
    FUSE_FORCED, // with these alone, also arrays that cannot be stored: what `--no-fuse` leaves
    FUSE_ONCE,   // arrays whose elements are each read once
    FUSE_ALL,    // arrays that cannot be stored, and those that are cheaper to compute again than to store
} FusionLevel;

// The work for one element, with that of the arrays fused into it.
typedef struct {
    int weight;
    int reads, bytes; // of stored arrays; `bytes` leaves out those that a cache would serve
    bool computes;    // does more than move elements
    bool loops, is_parallel, has_math;
    int deadline; // in program order, the first op that overwrites an array that it reads
} Cost;

typedef struct {
    bool is_fused;
    bool is_needed_whole; // used in another way than by `index`
    const char *reason;   // why it is stored
    Cost cost;
} Verdict;

typedef struct {
    Uses uses;
    Verdict *verdicts; // by the id of an op that gives arrays
} FusionPlan;

FusionPlan fusion_plan(const Function *function, FusionLevel level);

// A kernel's memory is allocated before its launch, so no array can be stored whose size it computes itself.
bool op_cannot_be_stored(const Op *op);

// Whether the array is a `pack` of constants, to any depth.
bool array_is_table(const Value *array);

// When the program reaches `op`, the first op in program order after it that overwrites an array that `op` reads.
int fusion_deadline(Arena *arena, const Uses *uses, const Op *op);
