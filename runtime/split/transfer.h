// Between windows and arrays on a lane's device. Both directions stop when the team is interrupted.
#pragma once
#include "split/team.h"

// An array with the window's elements, which count against the lane's share. They are not copied where the device can
// read them as they lie, in a resident or in host memory.
gpk_error *transfer_in(Lane *lane, const Window *window, gpk_array **array);
// Likewise, but a store that is resident does not count again.
gpk_error *transfer_in_whole(Lane *lane, Store *store, gpk_array **array);
// The array has the window's shape.
gpk_error *transfer_out(Lane *lane, const gpk_array *array, const Window *window);
gpk_error *transfer_out_whole(Lane *lane, const gpk_array *array, Store *store);
// The resident that holds a window, and after how many bytes; or NULL.
const Resident *transfer_find(const Member *member, const Window *window, uint64_t *offset);
