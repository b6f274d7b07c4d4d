// How an entry runs in pieces: a short list of steps, which call the entry's parts. A part is an entry of the module
// that only a plan calls. Parts follow the user's entries, so that no part has the number 0, which stands for none.
//
// Steps pass values in numbered cells, each of which holds a scalar or an array that is on no device. The first cells
// start as the entry's slots do (abi.h): for each parameter, its sizes as i64s, and then its value. Nothing changes an
// array in a cell. Stored modules depend on the numbers of these enumerations.
#pragma once
#include <stdbool.h>

typedef struct {
    int cell;
} CellDescriptor;

typedef struct {
    CellDescriptor *items;
    int count;
} Cells;

// Some rows of an array: its elements at `length` indices from `start` along one axis. The indices are counted in i64
// arithmetic and may lie outside the array. Such a row is the nearest one or, if the window wraps, the one at the index
// modulo the size. If the array has no rows, it holds anything.
typedef struct {
    int cell;
    int axis;
    bool wraps;
} WindowDescriptor;

// How one result of each piece, in the pieces' order, becomes one value.
typedef enum {
    JOIN_ROWS,    // side by side along `axis`, where each has `count` rows
    JOIN_VARYING, // side by side along the first axis, where each has any number of rows
    JOIN_COMBINE, // through the step's `combine`, in any grouping
    JOIN_CARRY,   // it is an argument of the next piece. The first gets what the cell holds, and the last sets the cell
} Join;

typedef struct {
    int cell;
    int join;
    int axis;
} OutputDescriptor;

typedef enum {
    // outputs = part(inputs.., windows..)
    //     With windows, (start, length).. = reach(reach_inputs..) says which rows each one has.
    STEP_WHOLE,
    // The indices below the i64 in the cell `size` are cut anywhere into one or more pieces; no index means one empty
    // piece. Sizes past ABI_MAX_SIZE are refused. For each piece:
    //     outputs = part(first, count, inputs.., windows.., the JOIN_CARRY outputs of the piece before..)
    //     (start, length).. = reach(first, count, reach_inputs..), if there are windows
    // For the JOIN_COMBINE outputs, if there are any:
    //     combined.. = combine(left.., right.., combine_inputs..)
    STEP_PASS,
    STEP_MOVE, // all `inputs` go to the cells of `outputs` at once
    STEP_JUMP, // to the step `target`, which may be the end; with an input, only if that `bool` equals `on`
} StepKind;

typedef struct {
    int kind;
    int part, reach, combine; // `reach` launches no kernel and cannot fail
    int size;
    int target;
    bool on;
    Cells inputs, reach_inputs, combine_inputs;
    WindowDescriptor *windows;
    OutputDescriptor *outputs;
    int window_count, output_count;
    Cells expired; // arrays that nothing reads once the following step is reached from this one
    // Why it may need more memory as the size grows, as "FILE:LINE:COLUMN: note: TEXT"; or NULL.
    const char *obstacle;
} StepDescriptor;

typedef struct {
    // The size along which the entry splits, as its source spells it. If it does not split, this is NULL, and
    // `obstacle` says why, as a step's does; that is NULL too if the module was built with `--no-split`.
    const char *size;
    const char *obstacle;
    int cell_count;
    StepDescriptor *steps;
    int step_count;
    Cells results; // one for each of the entry's
} PlanDescriptor;
