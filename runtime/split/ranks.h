// What ranks send each other. All ranks call these in the same order, and with one rank they send nothing.
//
// A pass gives each rank one range of its rows. The arrays that it joins stay spread over the ranks, as their `bounds`
// say, and rows travel only when another rank is about to read them. Every rank has all other values.
#pragma once
#include "split/run.h"

// The first ranks get one or more of `size` rows each. With no rows, rank 0 still counts.
int ranks_with_rows(const Run *run, int64_t size);
// Where a rank's range starts, and the one before it ends.
int64_t ranks_bound(const Run *run, int64_t size, int rank);

// Refuses a call whose first cells differ in a size or a scalar from those of rank 0.
gpk_error *ranks_compare_arguments(Run *run, int cell_count);

gpk_error *ranks_send(const Run *run, int to, const void *bytes, size_t size);
gpk_error *ranks_receive(const Run *run, int from, void *bytes, size_t size);
gpk_error *ranks_broadcast(const Run *run, void *bytes, size_t size);

// What is received replaces the store in its place, which may hold NULL.
gpk_error *ranks_send_store(const Run *run, int to, Store *store);
gpk_error *ranks_receive_store(Run *run, int from, Store **store);
gpk_error *ranks_broadcast_store(Run *run, int root, Store **store);

// Brings each rank below `count` its own of these windows onto one store, which lie `stride` apart.
gpk_error *ranks_fetch(const Run *run, const Window *windows, int count, int stride);
// Brings each rank below `count` all of each cell.
gpk_error *ranks_fetch_cells(const Run *run, Cells cells, int count);
// Brings all of `from` to rank 0's `to`, which may be the same store. The other ranks' `to` is not used.
gpk_error *ranks_gather(const Run *run, Store *from, Store *to);
