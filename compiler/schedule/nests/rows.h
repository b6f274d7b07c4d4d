// A `map` with parallel ops inside: what its rows look like, and the forms that it can take. `distribute` chooses
// among the forms by the sizes, and marks each `map` that it leaves with the one that the schedule is to use.
#pragma once
#include "analysis/nest.h"

typedef enum {
    ROWS_UNDECIDED,
    ROWS_APART,       // undecided, but a phase of a heavy map, which is taken apart further in only one form
    ROWS_THREAD,      // the general schedule
    ROWS_TILED,       // a contraction
    ROWS_TILED_PARTS, // one whose first axis numbers the parts of a longer reduction
    ROWS_PAIRS,       // all pairs, or a window
    ROWS_TEAM,        // from one lane to a whole block for each row, as the host finds best
    ROWS_RAGGED,      // a few lanes for each of many rows that differ in length
    ROWS_BLOCK,       // a block for each row, which is a part of a longer one
    ROWS_SHORT,       // a team that keeps the row in registers across its phases, with more of them for longer rows
    ROWS_MEDIUM,
    ROWS_LONG,
    ROWS_COLUMNS, // on a CPU: a reduction down the columns
    ROWS_STAGED, // a team with the row's arrays in shared memory. The most elements that one may have are added to this
} RowForm;

static inline bool form_is_resident(RowForm form) { return form >= ROWS_SHORT && form <= ROWS_LONG; }

// For the resident forms.
typedef struct {
    int threads, each;
    int longest; // row that it is used for
} Residence;

Residence residence_of(RowForm form);

typedef struct {
    Ops phases;       // the ops of the body that hold parallel work or make arrays in memory
    bool is_ragged;   // a phase's size differs from row to row
    bool suits_teams; // each phase is a `reduce`, or a `map` that makes an item, and needs no memory of its own
    bool reads_rows;  // neighbouring rows lie apart in memory, so threads that take one each would not read together
    bool can_reside;  // it suits teams, and has several short phases of one length whose order is free
} Rows;

Rows rows_study(const Function *function, Integers *integers, const Op *map);

// Whether the op is a phase of the body that it stands in.
bool op_is_phase(const Op *op);
