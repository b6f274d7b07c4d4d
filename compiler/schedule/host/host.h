// The host program under construction: where each value of the array program is, and who holds each buffer.
#pragma once
#include "analysis/integers.h"
#include "analysis/uses.h"
#include "ir/rewrite.h"
#include "schedule/forms.h"
#include "schedule/schedule.h"

typedef struct {
    Arena *arena;
    const Target *target;
    const PassOptions *options;
    Builder *b;
    Rewriter r; // an array's image is its buffer; a scalar's is its value, if the host has that
    Uses uses;
    Integers *old_integers, *new_integers;

    // A scalar that comes from the device stays there until the host needs it. It lies in a cell, which is a buffer
    // of one element; or in the array that it is read from; or it is a pure op on such scalars, and then each kernel
    // that uses it computes it anew.
    bool *is_on_device;  // by old id
    bool *is_size;       // likewise: whether some array's shape names it
    Value **cells;       // likewise
    Value **offsets;     // likewise: where in its cell a scalar lies, if that is an array's buffer
    Values region_cells; // released when the current region ends
    Values temporaries;  // released when the current op has been launched
} Host;

// ---- placement.c ----

// Fills `is_on_device` and `is_size`.
void placement_decide(Host *host);
// Whether the op joins a stretch: sequential work on device data, which one thread does without the host waiting.
bool placement_wants_a_thread(const Host *host, const Op *op);

// The scalar on the host, which waits for the device if it must.
Value *host_scalar(Host *host, const Value *old);
Values host_scalars(Host *host, Values old);
// A reference to a cell with the scalar in it.
Value *host_take_cell(Host *host, const Value *old);
// Gives the scalar `old` a buffer as its cell, along with the caller's reference.
void host_adopt_cell(Host *host, const Value *old, Value *buffer);
// Leaves the result of an `index` where it lies, if its array stays as it is for as long as the scalar is needed. That
// saves the launch that would copy it to a cell. `is_borrowed` says that the array outlives the op's region.
bool host_leave_in_array(Host *host, const Op *read, bool is_borrowed);
// Loads a scalar that has a cell, on the host or in a kernel.
Value *host_load_cell(Host *host, const Value *old);

// ---- buffers.c ----

// `--explain` lists each buffer with its note (see `value_noted`).
Value *host_allocate(Host *host, Scalar scalar, Values sizes);
Value *host_temporary(Host *host, Scalar scalar, Values sizes);
Value *host_cleared_temporary(Host *host, Scalar scalar, Value *count);
// Allocates the buffer of each array result of `op`, with its own shape or else with `sizes`.
void host_allocate_results(Host *host, const Op *op, Values sizes);
Value *host_own(Host *host, Value *buffer, Values sizes);
void host_retain(Host *host, Value *buffer);
void host_release(Host *host, Values buffers);
// Those of the current region.
void host_release_temporaries(Host *host);
// As `otherwise` and `end_when`, for a branch among forms that may have made temporaries.
void host_otherwise(Host *host);
void host_end_when(Host *host);

Value *host_processors(Host *host);
// How many threads the device runs at once.
Value *host_resident_threads(Host *host);
// The number of points in the space of a parallel op, checked not to overflow.
Value *host_count(Host *host, const Op *op);
