// Which windows stay on a member's device. A step's whole inputs must. Others stay while they leave half of the memory:
// the inputs of earlier steps, and rows that pass after pass reads. The choice depends on the plan and the sizes alone.
#pragma once
#include "split/run.h"

// `windows` are the step's over all of the rank's rows, or NULL if it is no pass. When `is_tight`, only what must
// stays.
gpk_error *residents_settle(Member *member, const Run *run, const StepDescriptor *step, const Window *windows,
                            bool is_tight, Lack *lack);
void residents_clear(Member *member);
