// A stable radix sort that crosses memory few times. One pass spreads the elements over buckets that fit in a core's
// cache (sort.c), and each bucket is then sorted there (sort_bucket.c).
#pragma once
#include "schedule/cpu/cpu.h"

static inline Value *sort_key(Kernel *k, const Op *sort, Values element, int which) {
    return rewrite_inline(&k->r, sort->regions[1], element).items[which];
}

// ---- sort_bucket.c ----

typedef struct {
    Values buffers;
    Value *start;
} Stretch;

// Sorts the `length` elements at `home`, with room for as many at `away`.
void sort_bucket(Kernel *k, const Op *sort, Stretch home, Stretch away, Value *length);

// What both files use.
Value *bit_length(Builder *b, Value *x);
Value *open_unrolled(Builder *b, Value *first, Value *end);
void counts_clear(Builder *b, Value *counts, Value *count);
// Gives the count that it has raised.
Value *counts_raise(Builder *b, Value *counts, Value *at);
// A range is the lowest and the highest of some keys.
Values key_range_empty(Kernel *k, const Op *sort);
Values key_range_widen(Kernel *k, Values range, Value *low, Value *high);
