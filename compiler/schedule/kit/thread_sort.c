// Sorting within one thread: a merge sort from the bottom up, which is stable and takes n log n steps.
#include "schedule/kit/kernel.h"

// The values lie in two halves of a scratch array, and each level merges from one half into the other.
typedef struct {
    Kernel *k;
    const Op *op;
    Place *scratch;
    Value *count;
} Sorter;

static Value *offset_at(Builder *b, Place place, Value *position) {
    return plus(b, place.offset, times(b, position, place.stride));
}

static Values read_values(const Sorter *sorter, Value *position) {
    Builder *b = sorter->k->b;
    Values values = {0};
    for (int i = 0; i < sorter->op->results.count; i++)
        LIST_PUSH(sorter->k->arena, values,
                  load(b, sorter->scratch[i].pointer, offset_at(b, sorter->scratch[i], position)));
    return values;
}

static void write_values(Builder *b, const Place *places, Value *position, Values values) {
    for (int i = 0; i < values.count; i++)
        store(b, places[i].pointer, offset_at(b, places[i], position), values.items[i]);
}

static Value *comes_before(const Sorter *sorter, Values first, Values second) {
    Builder *b = sorter->k->b;
    Values x = rewrite_inline(&sorter->k->r, sorter->op->regions[1], first),
           y = rewrite_inline(&sorter->k->r, sorter->op->regions[1], second);
    Value *before = build_bool(b, false);
    for (int i = x.count - 1; i >= 0; i--)
        before = either(b, below(b, x.items[i], y.items[i]), both(b, equals(b, x.items[i], y.items[i]), before));
    return before;
}

// Merges the runs from `start` to `middle` and from there to `end`. A run that is used up is read at the last place.
static void merge(const Sorter *sorter, Value *from, Value *to, Value *start, Value *middle, Value *end) {
    Builder *b = sorter->k->b;
    Values cursors = VALUES(start, middle);
    Value *out = plus(b, start, open_for(b, minus(b, end, start), &cursors));
    Value *left = cursors.items[0], *right = cursors.items[1], *last = shifted(b, end, -1);
    Values x = read_values(sorter, plus(b, from, least(b, left, last))),
           y = read_values(sorter, plus(b, from, least(b, right, last)));
    Value *takes_right = either(b, at_most(b, middle, left), both(b, below(b, right, end), comes_before(sorter, y, x)));
    write_values(b, sorter->scratch, plus(b, to, out), select_all(b, takes_right, y, x));
    Value *step = build_convert(b, I64, takes_right);
    close_for(b, VALUES(minus(b, shifted(b, left, 1), step), plus(b, right, step)));
}

// Gives where the sorted values begin.
static Value *merge_levels(const Sorter *sorter) {
    Builder *b = sorter->k->b;
    Value *count = sorter->count;
    Values state = VALUES(number(b, 1), number(b, 0));
    open_for(b, build_unary(b, OP_CTZ, power_of_two_from(b, count)), &state);
    Value *width = state.items[0], *from = state.items[1], *to = minus(b, count, from), *pair = scaled(b, width, 2);
    Value *start = times(b, open_for(b, over_rounded_up(b, count, pair), NULL), pair);
    merge(sorter, from, to, start, least(b, plus(b, start, width), count), least(b, plus(b, start, pair), count));
    close_for(b, NO_VALUES);
    return close_for(b, VALUES(pair, to)).items[1];
}

void thread_sort(Kernel *k, const Op *sort, const Place *results) {
    Builder *b = k->b;
    Sorter sorter = {k, sort, ARENA_ARRAY(k->arena, Place, sort->results.count),
                     rewrite_value(&k->r, op_operand(sort, 0))};
    LIST_EACH (result, sort->results)
        sorter.scratch[result->place] = place_new(k, value_scalar(result), VALUES(number(b, 2), op_operand(sort, 0)));

    Value *index = open_for(b, sorter.count, NULL);
    write_values(b, sorter.scratch, index, rewrite_inline(&k->r, sort->regions[0], VALUES(index)));
    close_for(b, NO_VALUES);
    Value *sorted = merge_levels(&sorter);
    index = open_for(b, sorter.count, NULL);
    write_values(b, results, index, read_values(&sorter, plus(b, sorted, index)));
    close_for(b, NO_VALUES);
}
