// Spreading a sort's elements over buckets. The highest bits in which the first keys differ give a bin, and a sample
// shares the bins out so that the buckets fill evenly, also where the keys crowd together as floats do.
#include "schedule/cpu/sort.h"

#include "analysis/work.h"

enum {
    BUCKET = 1 << 15,      // elements, on average
    MOST_BUCKET_BITS = 10, // more streams of stores than this outrun the caches
    BIN_BITS = 7,          // beyond those of a bucket
    SAMPLES_FOR_A_BUCKET = 16,
    NEARBY = 1 << 17,  // elements of room that each core reuses
    LIGHT_ELEMENT = 8, // up to which computing it three times beats storing it
    PARTS_FOR_A_CORE = 2,
};

typedef struct {
    Host *host;
    const Op *op;
    Share parts;
    Value *buckets, *bin_bits;
    bool is_stored; // whether the elements are kept in `spare` until they are spread
    Values sorted, spare;
    Value *ranges;      // the lowest and highest first key of each part
    Value *table;       // the bucket of each bin
    Value *counts;      // for each part, of each bucket; then where its elements go
    Value *starts;      // of each bucket, and the end of the last
    Value *low, *shift; // in the kernel at hand: a bin's number is (key - low) >> shift
} Sorter;

static void launch_ranges(const Sorter *sorter) {
    Builder *b = sorter->host->b;
    Kernel *k = kernel_open(sorter->host, sorter->op,
                            (Launch){"sort_range", "each block finds the range of its keys", sorter->parts.blocks, 1});
    Values range = key_range_empty(k, sorter->op);
    Value *first = share_first(k, sorter->parts);
    Value *at = plus(b, first, open_for(b, minus(b, share_end(k, sorter->parts), first), &range));
    allow_unrolling(b);
    Values element = element_evaluate(k, sorter->op->regions[0], VALUES(at), NO_VALUES);
    if (sorter->is_stored) store_all(b, sorter->spare, at, element);
    Value *key = sort_key(k, sorter->op, element, 0);
    range = close_for(b, key_range_widen(k, range, key, key));
    for (int i = 0; i < 2; i++) store(b, sorter->ranges, shifted(b, scaled(b, k->block, 2), i), range.items[i]);
    kernel_close(k);
}

static Kernel *open_with_range(Sorter *sorter, Launch launch) {
    Builder *b = sorter->host->b;
    Kernel *k = kernel_open(sorter->host, sorter->op, launch);
    Values range = key_range_empty(k, sorter->op);
    Value *at = scaled(b, open_for(b, sorter->parts.blocks, &range), 2);
    range = close_for(
        b, key_range_widen(k, range, load(b, sorter->ranges, at), load(b, sorter->ranges, shifted(b, at, 1))));
    sorter->low = range.items[0];
    sorter->shift = clamped(b, minus(b, bit_length(b, minus(b, range.items[1], range.items[0])), sorter->bin_bits), 0,
                            8 * scalar_bytes(value_scalar(sorter->low)) - 1);
    return k;
}

static Values element_at(Kernel *k, const Sorter *sorter, Value *at) {
    return sorter->is_stored ? load_all(k->b, ORDER_PLAIN, sorter->spare, at)
                             : element_evaluate(k, sorter->op->regions[0], VALUES(at), NO_VALUES);
}

static Value *bin_of(Kernel *k, const Sorter *sorter, Values element) {
    Builder *b = k->b;
    return build_convert(b, I64,
                         bits_down(b, minus(b, sort_key(k, sorter->op, element, 0), sorter->low), sorter->shift));
}

// The table first counts the samples in each bin. They are evenly spaced but for a jitter, against periodic data.
static void launch_sample(Sorter *sorter) {
    Builder *b = sorter->host->b;
    Kernel *k = open_with_range(sorter, (Launch){"sort_sample", "one block gives each bin a bucket", number(b, 1), 1});
    Value *bins = bits_up(b, number(b, 1), sorter->bin_bits);
    Value *samples = least(b, sorter->parts.count, scaled(b, sorter->buckets, SAMPLES_FOR_A_BUCKET));
    Value *spacing = over(b, sorter->parts.count, most(b, samples, number(b, 1)));
    counts_clear(b, sorter->table, bins);
    Value *sample = open_for(b, samples, NULL);
    Value *at = plus(b, times(b, sample, spacing), modulo(b, times(b, sample, sample), spacing));
    counts_raise(b, sorter->table, bin_of(k, sorter, element_at(k, sorter, at)));
    close_for(b, NO_VALUES);

    Values seen = VALUES(number(b, 0));
    Value *bin = open_for(b, bins, &seen), *here = build_convert(b, I64, load(b, sorter->table, bin));
    Value *bucket = least(b, over(b, seen.items[0], number(b, SAMPLES_FOR_A_BUCKET)), shifted(b, sorter->buckets, -1));
    store(b, sorter->table, bin, build_convert(b, U16, bucket));
    close_for(b, VALUES(plus(b, seen.items[0], here)));
    kernel_close(k);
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
        counts_clear(b, own.pointer, sorter->buckets);
    Value *at = open_unrolled(b, share_first(k, sorter->parts), share_end(k, sorter->parts));
    Values element = element_at(k, sorter, at);
    Value *bucket = load(b, sorter->table, bin_of(k, sorter, element));
    Value *place = counts_raise(b, own.pointer, build_convert(b, I64, bucket));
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

static void launch_buckets(const Sorter *sorter, Value *nearby) {
    Builder *b = sorter->host->b;
    Kernel *k = kernel_open(sorter->host, sorter->op,
                            (Launch){"sort", "radix sort: each block sorts a bucket in its cache", sorter->buckets, 1});
    Value *start = load(b, sorter->starts, k->block);
    Value *length = minus(b, load(b, sorter->starts, shifted(b, k->block, 1)), start);
    Value *own_room = plus(b, sorter->parts.count, times(b, k->slot, nearby));
    Stretch away = {sorter->spare, build_select(b, at_most(b, length, nearby), own_room, start)};
    sort_bucket(k, sorter->op, (Stretch){sorter->sorted, start}, away, length);
    kernel_close(k);
}

void cpu_schedule_sort(Host *host, const Op *sort) {
    Builder *b = host->b;
    Value *count = host_count(host, sort), *cores = host_processors(host);
    Sorter sorter = {host, sort, share_out(host, count, build_float(b, F64, 4), 1, scaled(b, cores, PARTS_FOR_A_CORE))};
    Value *wanted = form_is_forced(host->options, "parts")
                        ? number(b, 7)
                        : over(b, shifted(b, most(b, count, number(b, 1)), -1), number(b, BUCKET));
    Value *bits = least(b, bit_length(b, wanted), number(b, MOST_BUCKET_BITS));
    sorter.buckets = bits_up(b, number(b, 1), bits);
    sorter.bin_bits = shifted(b, bits, BIN_BITS);
    sorter.table = host_temporary(host, U16, VALUES(bits_up(b, number(b, 1), sorter.bin_bits)));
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
    launch_sample(&sorter);
    launch_part_sweep(&sorter, false);
    launch_places(&sorter);
    launch_part_sweep(&sorter, true);
    launch_buckets(&sorter, nearby);
}
