// Sorts one bucket by the bits in which its keys differ, a digit at a time from the lowest. Where those are many, the
// highest few digits nearly always decide the order, and insertion settles the rest.
#include "schedule/cpu/sort.h"

enum {
    DIGIT_BITS = 11,  // at most
    SPARE_BITS = 5,   // beyond those of a bucket's length, after which few keys still tie
    MOVES_FOR_ONE = 2 // element, on average, past which insertion gives up
};

// ---- Counts and ranges ----

Value *bit_length(Builder *b, Value *x) {
    return minus(b, number(b, 64), build_convert(b, I64, build_unary(b, OP_CLZ, build_convert(b, U64, x))));
}

Value *open_unrolled(Builder *b, Value *first, Value *end) {
    Value *turn = open_for(b, minus(b, end, first), NULL);
    allow_unrolling(b);
    return plus(b, first, turn);
}

void counts_clear(Builder *b, Value *counts, Value *count) {
    store(b, counts, open_unrolled(b, number(b, 0), count), build_integer(b, value_scalar(counts), 0));
    close_for(b, NO_VALUES);
}

Value *counts_raise(Builder *b, Value *counts, Value *at) {
    Value *count = load(b, counts, at);
    store(b, counts, at, shifted(b, count, 1));
    return count;
}

Values key_range_empty(Kernel *k, const Op *sort) {
    Scalar scalar = value_scalar(sort->regions[1]->yields.items[0]);
    return values_join(k->arena, VALUES(build_integer(k->b, scalar, -1), build_integer(k->b, scalar, 0)), NO_VALUES);
}

Values key_range_widen(Kernel *k, Values range, Value *low, Value *high) {
    return values_join(k->arena, VALUES(least(k->b, range.items[0], low), most(k->b, range.items[1], high)), NO_VALUES);
}

// ---- Digits ----

typedef struct {
    Kernel *k;
    const Op *sort;
    Stretch home, away;
    Value *length, *counts;
    Value *low, *widest; // of the first keys; the bits of a digit
    int key;
    Value *shift, *digits; // of the digit at hand, and how many values it has
} Bucket;

static Values element_at(const Bucket *bucket, Stretch side, Value *position) {
    return load_all(bucket->k->b, ORDER_PLAIN, side.buffers, plus(bucket->k->b, side.start, position));
}

static void store_at_home(const Bucket *bucket, Value *position, Values element) {
    store_all(bucket->k->b, bucket->home.buffers, plus(bucket->k->b, bucket->home.start, position), element);
}

static Value *open_positions(const Bucket *bucket) {
    return open_unrolled(bucket->k->b, number(bucket->k->b, 0), bucket->length);
}

static Value *digit_of(const Bucket *bucket, Values element) {
    Builder *b = bucket->k->b;
    Value *key = sort_key(bucket->k, bucket->sort, element, bucket->key);
    if (bucket->key == 0) key = minus(b, key, bucket->low);
    Value *last_bit = number(b, 8 * scalar_bytes(value_scalar(key)) - 1); // a mask, so that the shift needs no guard
    return both(b, build_convert(b, I64, bits_down(b, key, both(b, bucket->shift, last_bit))),
                shifted(b, bucket->digits, -1));
}

// Gives whether it has moved the elements, which it need not if all have the same digit.
static Value *sort_by_digit(const Bucket *bucket, Stretch from, Stretch to) {
    Builder *b = bucket->k->b;
    counts_clear(b, bucket->counts, bucket->digits);
    counts_raise(b, bucket->counts, digit_of(bucket, element_at(bucket, from, open_positions(bucket))));
    close_for(b, NO_VALUES);
    Value *first = digit_of(bucket, element_at(bucket, from, number(b, 0)));
    Value *differ = below(b, load(b, bucket->counts, first), bucket->length);

    when(b, differ);
    Values place = VALUES(to.start);
    Value *digit = open_for(b, bucket->digits, &place), *count = load(b, bucket->counts, digit);
    store(b, bucket->counts, digit, place.items[0]);
    close_for(b, VALUES(plus(b, place.items[0], count)));
    Values element = element_at(bucket, from, open_positions(bucket));
    store_all(b, to.buffers, counts_raise(b, bucket->counts, digit_of(bucket, element)), element);
    close_for(b, NO_VALUES);
    end_when(b);
    return differ;
}

// By the bits from `first` up to `end`. Takes and gives whether the elements are away from home.
static Value *sort_by_bits(Bucket *bucket, Value *first, Value *end, Value *are_away) {
    Builder *b = bucket->k->b;
    Value *bits = minus(b, end, first), *passes = over_rounded_up(b, bits, bucket->widest);
    Value *width = over_rounded_up(b, bits, most(b, passes, number(b, 1)));
    Values state = VALUES(are_away);
    bucket->digits = bits_up(b, number(b, 1), width);
    bucket->shift = plus(b, first, times(b, open_for(b, passes, &state), width));
    build_open_if(b, state.items[0]);
    build_next(b, VALUES(opposite(b, sort_by_digit(bucket, bucket->away, bucket->home))));
    return close_for(b, build_close(b, VALUES(sort_by_digit(bucket, bucket->home, bucket->away)))).items[0];
}

// The last key goes first. Of the first, only the bits from `first` up to `end` count.
static void sort_by_keys(Bucket *bucket, Value *first, Value *end) {
    Builder *b = bucket->k->b;
    Values keys = bucket->sort->regions[1]->yields;
    Value *are_away = build_bool(b, false);
    for (bucket->key = keys.count - 1; bucket->key > 0; bucket->key--) {
        Value *bits = number(b, INT64_C(8) * scalar_bytes(value_scalar(keys.items[bucket->key])));
        are_away = sort_by_bits(bucket, number(b, 0), bits, are_away);
    }
    when(b, sort_by_bits(bucket, first, end, are_away));
    Value *position = open_positions(bucket);
    store_at_home(bucket, position, element_at(bucket, bucket->away, position));
    close_for(b, NO_VALUES);
    end_when(b);
}

// ---- Insertion ----

static Value *key_at_home(const Bucket *bucket, Value *position) {
    return sort_key(bucket->k, bucket->sort, element_at(bucket, bucket->home, position), 0);
}

// The element at `position` is below the one before it. Gives the place that it sinks to.
static Value *sink(const Bucket *bucket, Value *position) {
    Builder *b = bucket->k->b;
    Values element = element_at(bucket, bucket->home, position);
    Value *key = sort_key(bucket->k, bucket->sort, element, 0);
    Value *gap = build_open_loop(b, VALUES(position), NULL).items[0], *next = shifted(b, gap, -1);
    store_at_home(bucket, gap, element_at(bucket, bucket->home, next));
    Value *before = key_at_home(bucket, most(b, shifted(b, next, -1), number(b, 0)));
    gap = build_close(b, VALUES(both(b, below(b, number(b, 0), next), below(b, key, before)), next)).items[0];
    store_at_home(bucket, gap, element);
    return gap;
}

// Gives false if it gave up, which leaves equal keys in their order too.
static Value *sort_by_insertion(const Bucket *bucket) {
    Builder *b = bucket->k->b;
    Values state = VALUES(scaled(b, bucket->length, MOVES_FOR_ONE));
    Value *before = open_for(b, shifted(b, bucket->length, -1), &state), *position = shifted(b, before, 1);
    Value *moves = state.items[0], *is_low = below(b, key_at_home(bucket, position), key_at_home(bucket, before));
    build_open_if(b, both(b, is_low, at_most(b, number(b, 0), moves)));
    build_next(b, VALUES(minus(b, moves, minus(b, position, sink(bucket, position)))));
    return at_most(b, number(b, 0), close_for(b, build_close(b, VALUES(moves))).items[0]);
}

// The loop's second turn, by all bits, comes only if insertion gives up.
static void sort_by_highest_bits(Bucket *bucket, Value *bits) {
    Builder *b = bucket->k->b;
    Value *passes = over_rounded_up(b, shifted(b, bit_length(b, bucket->length), SPARE_BITS), bucket->widest);
    Value *rest = minus(b, bits, times(b, passes, bucket->widest));
    Value *skipped = build_select(b, below(b, bucket->widest, rest), rest, number(b, 0));
    skipped = build_open_loop(b, VALUES(skipped), NULL).items[0];
    sort_by_keys(bucket, skipped, bits);
    build_open_if(b, is(b, skipped, 0));
    build_next(b, VALUES(build_bool(b, true)));
    Value *is_sorted = build_close(b, VALUES(sort_by_insertion(bucket))).items[0];
    build_close(b, VALUES(opposite(b, is_sorted), number(b, 0)));
}

// A short bucket gets short digits.
void sort_bucket(Kernel *k, const Op *sort, Stretch home, Stretch away, Value *length) {
    Builder *b = k->b;
    Bucket bucket = {k, sort, home, away, length, kernel_shared(k, I64, 1 << DIGIT_BITS)};
    when(b, below(b, number(b, 1), length));
    Values range = key_range_empty(k, sort);
    Value *position = open_for(b, length, &range);
    allow_unrolling(b);
    Value *key = key_at_home(&bucket, position);
    range = close_for(b, key_range_widen(k, range, key, key));
    bucket.low = range.items[0];
    bucket.widest = clamped(b, shifted(b, bit_length(b, length), -1), 4, DIGIT_BITS);
    Value *bits = bit_length(b, minus(b, range.items[1], range.items[0]));
    Values keys = sort->regions[1]->yields;
    if (keys.count == 1 && scalar_bytes(value_scalar(key)) > 2)
        sort_by_highest_bits(&bucket, bits);
    else
        sort_by_keys(&bucket, number(b, 0), bits);
    end_when(b);
}
