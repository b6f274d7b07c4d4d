// The interpreter of plans.
#pragma once
#include "split/run.h"

// Runs the plan on the run's cells, and delivers its results.
gpk_error *steps_run(Run *run);
