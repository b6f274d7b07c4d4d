// A stable radix sort that crosses memory few times. One pass spreads the elements over buckets that fit in a core's
// cache, by the highest bits in which their first keys differ. Each bucket is then sorted there by the remaining
// bits, lowest first.
#include "schedule/cpu/cpu.h"

#include "analysis/work.h"

enum {
    BUCKET = 1 << 15,      // elements, where the keys are spread evenly
    MOST_BUCKET_BITS = 10, // more streams of stores than this outrun the caches
    DIGIT_BITS = 11,       // at most, within a bucket
    NEARBY = 1 << 17,      // elements of room that each core reuses
    LIGHT_ELEMENT = 8,     // up to which computing it three times beats storing it
    PARTS_FOR_A_CORE = 2,
};

typedef struct {
    Host *host;
    const Op *op;
    Share parts;
    Value *bits, *buckets;
    bool is_stored; // whether the elements are kept in `spare` until they are spread
    Values sorted, spare;
    Value *ranges;      // the lowest and highest first key of each part
    Value *counts;      // for each part, of each bucket; then where its elements go
    Value *starts;      // of each bucket, and the end of the last
    Value *low, *shift; // in the kernel at hand: a bucket's number is (key - low) >> shift
} Sorter;

static Value *key_of(Kernel *k, const Sorter *sorter, Values element, int which) {
    return rewrite_inline(&k->r, sorter->op->regions[1], element).items[which];
}

static Value *bit_length(Builder *b, Value *x) {
    return minus(b, number(b, 64), build_convert(b, I64, build_unary(b, OP_CLZ, build_convert(b, U64, x))));
}

static void fill_with_zeros(Builder *b, Value *counts, Value *count) {
    Value *at = open_for(b, count, NULL);
    allow_unrolling(b);
    store(b, counts, at, number(b, 0));
    close_for(b, NO_VALUES);
}

// Gives the count that it has raised.
static Value *count_one(Builder *b, Value *counts, Value *at) {
    Value *count = load(b, counts, at);
    store(b, counts, at, shifted(b, count, 1));
    return count;
}

static Value *open_unrolled(Builder *b, Value *first, Value *end) {
    Value *turn = open_for(b, minus(b, end, first), NULL);
    allow_unrolling(b);
    return plus(b, first, turn);
}

// ---- Spreading ----

static Values empty_range(Kernel *k, const Sorter *sorter) {
    Scalar scalar = value_scalar(sorter->ranges);
    return values_join(k->arena, VALUES(build_integer(k->b, scalar, -1), build_integer(k->b, scalar, 0)), NO_VALUES);
}

static Values widen_range(Kernel *k, Values range, Value *low, Value *high) {
    return values_join(k->arena, VALUES(least(k->b, range.items[0], low), most(k->b, range.items[1], high)), NO_VALUES);
}

static void launch_ranges(const Sorter *sorter) {
    Builder *b = sorter->host->b;
    Kernel *k = kernel_open(sorter->host, sorter->op,
                            (Launch){"sort_range", "each block finds the range of its keys", sorter->parts.blocks, 1});
    Values range = empty_range(k, sorter);
    Value *first = share_first(k, sorter->parts);
    Value *at = plus(b, first, open_for(b, minus(b, share_end(k, sorter->parts), first), &range));
    allow_unrolling(b);
    Values element = element_evaluate(k, sorter->op->regions[0], VALUES(at), NO_VALUES);
    if (sorter->is_stored) store_all(b, sorter->spare, at, element);
    Value *key = key_of(k, sorter, element, 0);
    range = close_for(b, widen_range(k, range, key, key));
    for (int i = 0; i < 2; i++) store(b, sorter->ranges, shifted(b, scaled(b, k->block, 2), i), range.items[i]);
    kernel_close(k);
}

static Kernel *open_with_range(Sorter *sorter, Launch launch) {
    Builder *b = sorter->host->b;
    Kernel *k = kernel_open(sorter->host, sorter->op, launch);
    Values range = empty_range(k, sorter);
    Value *at = scaled(b, open_for(b, sorter->parts.blocks, &range), 2);
    range =
        close_for(b, widen_range(k, range, load(b, sorter->ranges, at), load(b, sorter->ranges, shifted(b, at, 1))));
    sorter->low = range.items[0];
    sorter->shift = clamped(b, minus(b, bit_length(b, minus(b, range.items[1], range.items[0])), sorter->bits), 0, 64);
    return k;
}

// Counts each element of a part, which tells it its place if the counts start as places.
static void launch_part_sweep(Sorter *sorter, bool moves) {
    Builder *b = sorter->host->b;
    Kernel *k = open_with_range(
        sorter,
        moves ? (Launch){"sort_spread", "each block moves its elements to their buckets", sorter->parts.blocks, 1}
              : (Launch){"sort_count", "each block counts its elements for each bucket", sorter->parts.blocks, 1});
    Place own = place_of_buffer(b, kernel_shared(k, I64, 1 << MOST_BUCKET_BITS));
    Place kept = {sorter->counts, times(b, k->block, sorter->buckets), number(b, 1)};
    if (moves)
        thread_copy(k, own, kept, sorter->buckets);
    else
        fill_with_zeros(b, own.pointer, sorter->buckets);
    Value *at = open_unrolled(b, share_first(k, sorter->parts), share_end(k, sorter->parts));
    Values element = sorter->is_stored ? load_all(b, ORDER_PLAIN, sorter->spare, at)
                                       : element_evaluate(k, sorter->op->regions[0], VALUES(at), NO_VALUES);
    Value *bucket = bits_down(b, minus(b, key_of(k, sorter, element, 0), sorter->low), sorter->shift);
    Value *place = count_one(b, own.pointer, build_convert(b, I64, bucket));
    for (int i = 0; moves && i < element.count; i++)
        store_as(b, ORDER_APPENDING, sorter->sorted.items[i], place, element.items[i]);
    close_for(b, NO_VALUES);
    if (!moves) thread_copy(k, kept, own, sorter->buckets);
    kernel_close(k);
}

static void launch_places(const Sorter *sorter) {
    Builder *b = sorter->host->b;
    Kernel *k = kernel_open(sorter->host, NULL,
                            (Launch){"sort_places", "one block turns the counts into places", number(b, 1), 1});
    Values place = VALUES(number(b, 0));
    Value *bucket = open_for(b, sorter->buckets, &place);
    store(b, sorter->starts, bucket, place.items[0]);
    Value *at = plus(b, times(b, open_for(b, sorter->parts.blocks, &place), sorter->buckets), bucket);
    Value *next = plus(b, place.items[0], load(b, sorter->counts, at));
    store(b, sorter->counts, at, place.items[0]);
    store(b, sorter->starts, sorter->buckets, close_for(b, close_for(b, VALUES(next))).items[0]);
    kernel_close(k);
}

// ---- Within a bucket ----

typedef struct {
    Values buffers;
    Value *start;
} Stretch;

typedef struct {
    Kernel *k;
    const Sorter *sorter;
    Stretch sides[2]; // the bucket's own place, and room for as much
    Value *length, *counts;
    int key;
    Value *shift, *digits; // of the digit at hand, and how many values it has
} Bucket;

static Value *digit_of(const Bucket *bucket, Values element) {
    Builder *b = bucket->k->b;
    Value *key = key_of(bucket->k, bucket->sorter, element, bucket->key);
    if (bucket->key == 0) key = minus(b, key, bucket->sorter->low);
    Value *shift =
        both(b, bucket->shift, number(b, 8 * scalar_bytes(value_scalar(key)) - 1)); // so that it needs no guard
    return both(b, build_convert(b, I64, bits_down(b, key, shift)), shifted(b, bucket->digits, -1));
}

static Values open_elements(const Bucket *bucket, Stretch side) {
    Builder *b = bucket->k->b;
    return load_all(b, ORDER_PLAIN, side.buffers, open_unrolled(b, side.start, plus(b, side.start, bucket->length)));
}

// Gives whether it has moved the elements, which it need not if all have the same digit.
static Value *sort_by_digit(const Bucket *bucket, Stretch from, Stretch to) {
    Builder *b = bucket->k->b;
    fill_with_zeros(b, bucket->counts, bucket->digits);
    count_one(b, bucket->counts, digit_of(bucket, open_elements(bucket, from)));
    close_for(b, NO_VALUES);
    Value *first = digit_of(bucket, load_all(b, ORDER_PLAIN, from.buffers, from.start));
    Value *differ = below(b, load(b, bucket->counts, first), bucket->length);

    when(b, differ);
    Values place = VALUES(to.start);
    Value *digit = open_for(b, bucket->digits, &place), *count = load(b, bucket->counts, digit);
    store(b, bucket->counts, digit, place.items[0]);
    close_for(b, VALUES(plus(b, place.items[0], count)));
    Values element = open_elements(bucket, from);
    store_all(b, to.buffers, count_one(b, bucket->counts, digit_of(bucket, element)), element);
    close_for(b, NO_VALUES);
    end_when(b);
    return differ;
}

// Takes and gives whether the elements are away from their own place. A short bucket gets short digits.
static Value *sort_by_key(Bucket *bucket, Value *bits, Value *are_away) {
    Builder *b = bucket->k->b;
    Value *passes = over_rounded_up(b, bits, clamped(b, shifted(b, bit_length(b, bucket->length), -1), 4, DIGIT_BITS));
    Value *width = over_rounded_up(b, bits, most(b, passes, number(b, 1)));
    Values state = VALUES(are_away);
    bucket->digits = bits_up(b, number(b, 1), width);
    bucket->shift = times(b, open_for(b, passes, &state), width);
    build_open_if(b, state.items[0]);
    build_next(b, VALUES(opposite(b, sort_by_digit(bucket, bucket->sides[1], bucket->sides[0]))));
    return close_for(b, build_close(b, VALUES(sort_by_digit(bucket, bucket->sides[0], bucket->sides[1])))).items[0];
}

static void launch_buckets(Sorter *sorter, Value *nearby) {
    Builder *b = sorter->host->b;
    Kernel *k = open_with_range(
        sorter, (Launch){"sort", "radix sort: each block sorts a bucket in its cache", sorter->buckets, 1});
    Value *start = load(b, sorter->starts, k->block),
          *length = minus(b, load(b, sorter->starts, shifted(b, k->block, 1)), start);
    Value *room =
        build_select(b, at_most(b, length, nearby), plus(b, sorter->parts.count, times(b, k->slot, nearby)), start);
    Bucket bucket = {
        k, sorter, {{sorter->sorted, start}, {sorter->spare, room}}, length, kernel_shared(k, I64, 1 << DIGIT_BITS)};
    Values keys = sorter->op->regions[1]->yields;
    Value *are_away = build_bool(b, false);
    when(b, below(b, number(b, 1), length));
    for (bucket.key = keys.count - 1; bucket.key >= 0; bucket.key--) {
        Value *bits = number(b, INT64_C(8) * scalar_bytes(value_scalar(keys.items[bucket.key])));
        are_away = sort_by_key(&bucket, bucket.key ? bits : sorter->shift, are_away);
    }
    when(b, are_away);
    Value *at = open_unrolled(b, number(b, 0), length);
    store_all(b, sorter->sorted, plus(b, start, at), load_all(b, ORDER_PLAIN, sorter->spare, plus(b, room, at)));
    close_for(b, NO_VALUES);
    end_when(b);
    end_when(b);
    kernel_close(k);
}

void cpu_schedule_sort(Host *host, const Op *sort) {
    Builder *b = host->b;
    Value *count = host_count(host, sort), *cores = host_processors(host);
    Sorter sorter = {host, sort, share_out(host, count, build_float(b, F64, 4), 1, scaled(b, cores, PARTS_FOR_A_CORE))};
    Value *wanted = form_is_forced(host->options, "parts")
                        ? number(b, 7)
                        : over(b, shifted(b, most(b, count, number(b, 1)), -1), number(b, BUCKET));
    sorter.bits = least(b, bit_length(b, wanted), number(b, MOST_BUCKET_BITS));
    sorter.buckets = bits_up(b, number(b, 1), sorter.bits);
    sorter.is_stored = region_size(sort->regions[0]) > LIGHT_ELEMENT || op_contains(sort, OP_PRINT);
    sorter.sorted = rewrite_values(&host->r, sort->results);
    Value *nearby = least(b, over(b, count, cores), number(b, NEARBY));
    sorter.spare = temporaries_like(host, sort->results, plus(b, count, times(b, cores, nearby)),
                                    "room for a sort to move its elements through");
    sorter.ranges = host_temporary(host, value_scalar(sort->regions[1]->yields.items[0]),
                                   VALUES(sorter.parts.blocks, number(b, 2)));
    sorter.counts = host_temporary(host, I64, VALUES(sorter.parts.blocks, sorter.buckets));
    sorter.starts = host_temporary(host, I64, VALUES(shifted(b, sorter.buckets, 1)));
    launch_ranges(&sorter);
    launch_part_sweep(&sorter, false);
    launch_places(&sorter);
    launch_part_sweep(&sorter, true);
    launch_buckets(&sorter, nearby);
}
