// An array of any length that starts as all zeros, and takes time and memory only for the parts that are touched. It
// serves for tables by id that are made for each kernel or nest, where whole ones would make long programs quadratic.
#pragma once
#include "support/arena.h"
#include <stdbool.h>

enum { SPARSE_PAGE = 256 }; // items

typedef struct {
    Arena *arena;
    LIST(char *) pages;
} SparseStore;

// Starts as `{sparse_create(arena)}`. Like a pointer, a copy stands for the same items.
#define SPARSE(Type)                                                                                                   \
    union {                                                                                                            \
        SparseStore *store;                                                                                            \
        Type *item_type;                                                                                               \
    }

typedef SPARSE(bool) Marks;

// An lvalue, which stays where it is.
#define SPARSE_AT(sparse, index)                                                                                       \
    (*(__typeof__((sparse).item_type))sparse_find((sparse).store, (unsigned)(index), sizeof *(sparse).item_type))

// A new array with the same contents.
#define SPARSE_COPY(sparse) ((__typeof__(sparse)){sparse_copy((sparse).store, sizeof *(sparse).item_type)})

SparseStore *sparse_create(Arena *arena);
SparseStore *sparse_copy(const SparseStore *store, size_t item_bytes);
void sparse_add_page(SparseStore *store, int page, size_t item_bytes);

static inline void *sparse_find(SparseStore *store, unsigned index, size_t item_bytes) {
    int page = (int)(index / SPARSE_PAGE);
    if (page >= store->pages.count || !store->pages.items[page]) sparse_add_page(store, page, item_bytes);
    return store->pages.items[page] + index % SPARSE_PAGE * item_bytes;
}
