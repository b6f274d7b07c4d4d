// The C library's search trees, for items that live in an arena. A tree is a `void *` that starts as NULL.
#pragma once
#include "support/arena.h"
#include <search.h>

// Where the tree keeps its item that equals `item`, which is added if there is none.
static inline void *tree_insert(void **tree, const void *item, int (*compare)(const void *, const void *)) {
    return memory_or_exit(tsearch(item, tree, compare));
}

static inline void tree_leave_item(void *item) { (void)item; }
static inline void tree_destroy(void *tree) { tdestroy(tree, tree_leave_item); }
