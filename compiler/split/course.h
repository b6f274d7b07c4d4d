// The analysis of splitting: an entry's ops, gathered into the steps of a plan along one size.
//
// Scalar arithmetic belongs to no step: each part works out again what it needs. A loop or branch around growing work
// becomes jumps. Of the other ops, neighbours that range over one growing size form a pass, and the rest run whole.
#pragma once
#include "analysis/nest.h"
#include "core/plan.h"
#include "split/windows.h"

// An op of the entry, with how it is cut.
typedef struct {
    const Op *op;
    const Op *cut; // whose axis is cut: the op, or the `reduce` that gives its elements. NULL outside a pass
    int axis;
    Join join; // of its arrays
    Needs needs;
    const Op *filter; // whose kept elements it ranges over in the same piece (selection.h), or NULL
} Task;

typedef struct {
    StepKind kind;
    LIST(Task) tasks;
    Value *size;     // of a pass
    Windows windows; // of all tasks, but for those onto the step's own results
    Values asked;    // scalar arithmetic that a whole step does for the step after it
    Values from, to; // of a move. A jump's condition is in `from`
    int target;      // of a jump, which happens if its condition is false
    const Op *turn;  // a whole step that only advances this `for`: from (index, count, more) to (index, more)
    // The first op that needs a growing array as a whole, and why.
    const Op *obstacle;
    const char *reason;
    bool is_blocked; // that op does growing work, and is not cut at all
} Step;

typedef struct {
    const Function *function;
    Integers *integers;
    Marks growth;
    const Value *root; // the size
    LIST(Step *) steps;
    Values results;
    int pass_count;
} Course;

// Along the size that splits best. With no pass, the entry does not split.
Course course_find(const Function *function);

// What `course_find` is made of: the function in the forms that can be cut; then its steps.
Function *course_prepare(const Function *function, int slot);
Course course_along(Function *prepared, int slot);

// Whether each part that needs the value computes it, from values that have cells.
static inline bool value_is_derived(const Value *value) { return value->op && op_has(value->op, TRAIT_PURE); }
static inline bool op_is_argument(const Op *op) { return op->opcode == OP_ARGUMENT || op->opcode == OP_SIZE_ARGUMENT; }

// Whether one of the step's tasks gives the value.
bool step_gives(const Step *step, const Value *value);
// The first step with an obstacle, or NULL.
const Step *course_obstacle(const Course *course);

// For messages: the size as the source spells it; why a course with no obstacle has no pass.
const char *course_size_name(const Course *course);
extern const char course_lacks_size[];

// Whether the branch or loop is left to the plan, so that the ops in it can be cut.
bool op_is_opened(Marks growth, const Op *op);
// The reductions over a growing size that stand directly in a `map` whose own space does not grow.
Ops map_growing_reductions(Arena *arena, Marks growth, const Op *map);
