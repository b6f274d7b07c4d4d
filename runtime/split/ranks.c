#include "split/ranks.h"
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

int ranks_with_rows(const Run *run, int64_t size) {
    int count = run->team->ranks.count;
    return size >= count ? count : size > 0 ? (int)size : 1;
}

int64_t ranks_bound(const Run *run, int64_t size, int rank) {
    int count = ranks_with_rows(run, size);
    return rank >= count ? size : (int64_t)((__int128)size * rank / count);
}

// ---- Bytes ----

typedef struct {
    const gpk_ranks *ranks;
    int other;
} Link;

static gpk_error *send_stretch(const void *context, void *memory, uint64_t offset, size_t bytes) {
    (void)offset;
    const Link *link = context;
    return link->ranks->send(link->ranks->context, link->other, memory, bytes);
}

static gpk_error *receive_stretch(const void *context, void *memory, uint64_t offset, size_t bytes) {
    (void)offset;
    const Link *link = context;
    return link->ranks->receive(link->ranks->context, link->other, memory, bytes);
}

gpk_error *ranks_send(const Run *run, int to, const void *bytes, size_t size) {
    return convey_in_place((Conveyor){send_stretch, &(Link){&run->team->ranks, to}}, (void *)bytes, size);
}

gpk_error *ranks_receive(const Run *run, int from, void *bytes, size_t size) {
    return convey_in_place((Conveyor){receive_stretch, &(Link){&run->team->ranks, from}}, bytes, size);
}

// A rank's place in a binomial tree.
typedef struct {
    int parent; // or -1
    int children[32], child_count;
} Tree;

static Tree tree_from(const gpk_ranks *ranks, int root) {
    int64_t count = ranks->count, place = (ranks->rank - root + count) % count, lowest = place & -place;
    Tree tree = {place ? (int)((place - lowest + root) % count) : -1};
    for (int64_t step = INT64_C(1) << 30; step > 0; step /= 2)
        if ((place == 0 || step < lowest) && place + step < count)
            tree.children[tree.child_count++] = (int)((place + step + root) % count);
    return tree;
}

gpk_error *ranks_broadcast(const Run *run, void *bytes, size_t size) {
    Tree tree = tree_from(&run->team->ranks, 0);
    if (tree.parent >= 0) TRY(ranks_receive(run, tree.parent, bytes, size));
    for (int i = 0; i < tree.child_count; i++) TRY(ranks_send(run, tree.children[i], bytes, size));
    return NULL;
}

gpk_error *ranks_compare_arguments(Run *run, int cell_count) {
    uint64_t own = XXH3_64bits(run->entry->public.name, strlen(run->entry->public.name)) + run->plan->step_count;
    for (int i = 0; i < cell_count; i++) own = XXH3_64bits_withSeed(&run->cells[i]->scalar, sizeof(Slot), own);
    uint64_t first = own;
    TRY(ranks_broadcast(run, &first, sizeof first));
    if (first == own) return NULL;
    return error_new(GPK_ERROR_ARGUMENT,
                     "rank %d has another program than rank 0, or arguments of other sizes or values",
                     run->team->ranks.rank);
}

// ---- Whole stores ----

static gpk_error *send_rows(const Run *run, int to, const Window *rows) {
    return convey((Conveyor){send_stretch, &(Link){&run->team->ranks, to}}, window_reader(rows), window_bytes(rows));
}

static gpk_error *receive_rows(const Run *run, int from, const Window *rows) {
    return convey(window_writer(rows), (Conveyor){receive_stretch, &(Link){&run->team->ranks, from}},
                  window_bytes(rows));
}

typedef struct {
    int64_t type, rank, shape[GPK_MAX_RANK];
} Header;

gpk_error *ranks_send_store(const Run *run, int to, Store *store) {
    Header header = {store->type, store->rank};
    memcpy(header.shape, store->shape, sizeof header.shape);
    TRY(ranks_send(run, to, &header, sizeof header));
    Window all = window_of_all(store);
    return send_rows(run, to, &all);
}

gpk_error *ranks_receive_store(Run *run, int from, Store **store) {
    Header header;
    TRY(ranks_receive(run, from, &header, sizeof header));
    store_replace(store, NULL);
    TRY(store_create(&run->allowance, (gpk_type)header.type, (int)header.rank, header.shape, store));
    Window all = window_of_all(*store);
    return receive_rows(run, from, &all);
}

gpk_error *ranks_broadcast_store(Run *run, int root, Store **store) {
    Tree tree = tree_from(&run->team->ranks, root);
    if (tree.parent >= 0) TRY(ranks_receive_store(run, tree.parent, store));
    for (int i = 0; i < tree.child_count; i++) TRY(ranks_send_store(run, tree.children[i], *store));
    return NULL;
}

// ---- Stores that are spread over the ranks ----

static Window rows_of_rank(const Store *spread, Store *store, int rank) {
    return (Window){store, spread->axis, spread->bounds[rank], spread->bounds[rank + 1] - spread->bounds[rank]};
}

static gpk_error *pass_on(const Run *run, int owner, int reader, const Window *wanted) {
    Window owned = rows_of_rank(wanted->store, wanted->store, owner), parts[2];
    for (int i = 0, count = window_overlap(wanted, &owned, parts); i < count; i++)
        TRY(owner == run->team->ranks.rank ? send_rows(run, reader, &parts[i]) : receive_rows(run, owner, &parts[i]));
    return NULL;
}

// All ranks go through the pairs in one order, so none waits for another that waits for it.
gpk_error *ranks_fetch(const Run *run, const Window *windows, int count, int stride) {
    int self = run->team->ranks.rank;
    for (int owner = 0; windows->store->bounds && owner < run->team->ranks.count; owner++) {
        if (owner != self && self < count) TRY(pass_on(run, owner, self, &windows[(ptrdiff_t)self * stride]));
        for (int reader = 0; owner == self && reader < count; reader++)
            if (reader != self) TRY(pass_on(run, owner, reader, &windows[(ptrdiff_t)reader * stride]));
    }
    return NULL;
}

gpk_error *ranks_fetch_cells(const Run *run, Cells cells, int count) {
    for (int i = 0; i < cells.count; i++) {
        Window all = window_of_all(run->cells[cells.items[i].cell]);
        TRY(ranks_fetch(run, &all, count, 0));
        if (count < run->team->ranks.count) continue;
        free(all.store->bounds);
        all.store->bounds = NULL;
    }
    return NULL;
}

gpk_error *ranks_gather(const Run *run, Store *from, Store *to) {
    const gpk_ranks *ranks = &run->team->ranks;
    Window own = from->bounds ? rows_of_rank(from, from, ranks->rank) : window_of_all(from), place = own;
    if (ranks->rank > 0) return from->bounds ? send_rows(run, 0, &own) : NULL;
    place.store = to;
    if (to != from) TRY(window_copy(&place, &own));
    for (int rank = 1; from->bounds && rank < ranks->count; rank++) {
        Window rows = rows_of_rank(from, to, rank);
        TRY(receive_rows(run, rank, &rows));
    }
    return NULL;
}
