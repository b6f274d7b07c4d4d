// The lanes that take one row of a `map` together. Each of them runs the row's scalar work, and they share out its
// reductions.
#pragma once
#include "schedule/kit/kit.h"
#include "schedule/nests/rows.h"

typedef struct {
    Kernel *k;
    const Op *map;
    RowForm form;
    Value *lanes, *lane;
    Value *is_live; // the row exists, and no check has failed in it
    bool may_fail;  // a check has been passed, so what follows is safe only where the row is live
    Place *items;
} Team;

void team_run_scalar_op(Team *team, const Op *op);

// Every lane gets the total.
Values team_reduce(const Team *team, const Op *reduce);

// In a resident form, the columns of this lane's elements. Those past the end repeat the last.
Values team_resident_columns(const Team *team, Value *length, Values *are_inside);
