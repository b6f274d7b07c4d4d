// The processes that Open MPI's `mpirun` started together. Its library is loaded only then, so gpk needs it nowhere
// else.
//
// Only rank 0 speaks. Another rank that fails sends it what it would have said, and waits to be ended.
#pragma once
#include "runner/report.h"

// Outside `mpirun`, this and the rest do nothing.
Status cluster_join(void);
// NULL for a process that is alone.
const gpk_ranks *cluster_ranks(void);
static inline bool cluster_is_first(void) { return !cluster_ranks() || cluster_ranks()->rank == 0; }

// Whether rank 0 has heard of a failure by now.
bool cluster_has_failed(void);
// Reports the outcome of the work that the ranks shared. Rank 0 succeeds only once all others have.
Status cluster_agree(gpk_error *outcome);
// After a failure, it ends all ranks and does not return.
Status cluster_leave(Status status);
