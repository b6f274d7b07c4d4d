// The ways in which `distribute` takes a `map` apart. Each builds, at the cursor, ops that give the map's results.
#pragma once
#include "ir/rewrite.h"
#include "schedule/rows.h"
#include "schedule/target.h"

// The map as it is, in one of its forms.
Values fission_keep(Rewriter *r, const Op *map, RowForm form);

// A `map` for each phase, which stores the phase's results for all rows. A `for` goes outside.
bool fission_can_separate(const Op *map, const Rows *rows);
Values fission_separate(Rewriter *r, const Op *map, const Rows *rows);

// As that, for a map that suits teams, with each reduction cut into parts that together fill `threads` threads.
Values fission_split(Rewriter *r, const Op *map, const Rows *rows, const Target *target, Value *threads);

// One row after another on the host, so that each row's own parallel ops get the whole device.
Values fission_serialise(Rewriter *r, const Op *map);
