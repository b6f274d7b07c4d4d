// Some rows of a store along one axis, seen as a dense array of their own. plan.h says what rows outside the store are.
#pragma once
#include "devices/device.h"
#include "split/store.h"

typedef struct {
    Store *store;
    int axis;
    int64_t start, length; // the length is not negative
    bool wraps;
} Window;

// A scalar counts as one row.
Window window_of_all(Store *store);
void window_shape(const Window *window, int64_t *shape);
// UINT64_MAX if that overflows.
uint64_t window_bytes(const Window *window);
// Whether the elements of `inner` lie side by side among those of `outer`, and after how many bytes.
bool window_holds(const Window *outer, const Window *inner, uint64_t *offset);
// The rows of `rows`, which is inside the store, that `wanted` shows. They make up to two windows, and this many.
int window_overlap(const Window *wanted, const Window *rows, Window parts[2]);

// These take whole elements, by their bytes within the window. Only a window that is inside its store is written.
gpk_error *window_read(const Window *window, void *to, uint64_t offset, size_t bytes);
gpk_error *window_write(const Window *window, const void *from, uint64_t offset, size_t bytes);
// Between two of one shape.
gpk_error *window_copy(const Window *to, const Window *from);

// Moves so many bytes from one conveyor to another, through a small buffer.
gpk_error *convey(Conveyor to, Conveyor from, uint64_t bytes);
// Lets a conveyor make or take the bytes where they lie.
gpk_error *convey_in_place(Conveyor conveyor, void *memory, uint64_t bytes);
Conveyor window_reader(const Window *window);
Conveyor window_writer(const Window *window);
