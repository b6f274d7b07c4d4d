#include "support/sparse.h"

#include <string.h>

SparseStore *sparse_create(Arena *arena) { return arena_copy(arena, &(SparseStore){arena}, sizeof(SparseStore)); }

SparseStore *sparse_copy(const SparseStore *store, size_t item_bytes) {
    SparseStore *copy = sparse_create(store->arena);
    for (int page = store->pages.count - 1; page >= 0; page--) {
        if (!store->pages.items[page]) continue;
        sparse_add_page(copy, page, item_bytes);
        memcpy(copy->pages.items[page], store->pages.items[page], SPARSE_PAGE * item_bytes);
    }
    return copy;
}

void sparse_add_page(SparseStore *store, int page, size_t item_bytes) {
    if (page >= store->pages.count) {
        int count = page < 2 * store->pages.count ? 2 * store->pages.count : page + 1;
        char **pages = ARENA_ARRAY(store->arena, char *, count);
        for (int i = 0; i < store->pages.count; i++) pages[i] = store->pages.items[i];
        store->pages.items = pages;
        store->pages.count = count;
    }
    store->pages.items[page] = arena_allocate(store->arena, SPARSE_PAGE * item_bytes);
}
