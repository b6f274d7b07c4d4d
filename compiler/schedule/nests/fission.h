// The ways in which `distribute` takes a `map` apart. Each builds, at the cursor, ops that give the map's results.
#pragma once
#include "ir/rewrite.h"
#include "schedule/nests/rows.h"

// The map as it is, in one of its forms.
Values fission_keep(Rewriter *r, const Op *map, RowForm form);

// A `map` of this form for each phase, which stores the phase's results for all rows. A `for` goes outside.
bool fission_can_separate(const Op *map, const Rows *rows);
Values fission_separate(Rewriter *r, const Op *map, const Rows *rows, RowForm form);
// The same, with just these ops of the map stored.
Values fission_store(Rewriter *r, const Op *map, Ops phases, RowForm form);

// How to cut a reduction: into about `parts` parts, each a multiple of `step` long, which a map of this form takes.
typedef struct {
    Value *parts;
    int step;
    RowForm form;
} Cut;

// As that, for a map that suits teams, with each reduction cut into parts.
Values fission_split(Rewriter *r, const Op *map, const Rows *rows, Cut cut);

// One row after another on the host, so that each row's own parallel ops get the whole device.
Values fission_serialise(Rewriter *r, const Op *map);
