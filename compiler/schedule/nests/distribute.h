// What the two halves of `distribute` share: one chooses the forms for a GPU, and the other for a CPU.
#pragma once
#include "analysis/contraction.h"
#include "analysis/uses.h"
#include "schedule/forms.h"
#include "schedule/nests/fission.h"
#include "schedule/target.h"

typedef struct {
    const PassOptions *options;
    const Target *target;
    Integers *integers;
    Uses uses;
} Distributor;

// One map, while its forms are being built.
typedef struct {
    Rewriter *r;
    const Distributor *distributor;
    const Op *map;
    Rows rows;
    Value *count, *length, *threads; // rows; the longest phase whose size the host knows; threads on the device
    int longest_staged;              // array, for the staged form
    Cut cut;                         // for a tiled form
} Nest;

typedef Values (*Way)(const Nest *nest);

// ---- distribute.c ----

Values nest_choose(const Nest *nest, Value *condition, Way yes, Way no);
Value *nest_unless_forced(const Nest *nest, Value *natural, const char *yes, const char *no);
// How many points the indices have together.
Value *nest_count_of(const Nest *nest, Values indices);
// Whether a phase is a contraction once the rows are an axis of it. A thread for each row is then far slower.
bool nest_shares_operands(const Nest *nest);
// Whether there is room to store each phase for all rows, and the rows are long enough.
Value *nest_is_worth_separating(const Nest *nest);

Values nest_by_threads(const Nest *nest);
Values nest_by_phases(const Nest *nest);
Values nest_in_sequence(const Nest *nest);
Values nest_tiled_whole(const Nest *nest);
// As `cut` says: in parts if those are several.
Values nest_tiled(const Nest *nest);

// ---- distribute_cpu.c ----

Values distribute_for_cpu(Nest *nest);
