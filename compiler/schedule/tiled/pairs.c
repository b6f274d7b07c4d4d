// All pairs, and windows: a `reduce` whose reads do not vary along the `map`, or slide along it.
//
// A block stages a chunk of the reduction in shared memory, and each thread keeps several totals in registers, so
// that one read serves them all. With a window, a thread's elements are neighbours, and one run of the window serves
// several steps too. Steps past the end are skipped, not padded: a zero weight would turn an infinite input into NaN.
#include "schedule/kit/tiles.h"

#include "analysis/work.h"
#include "schedule/nests/rows.h"

enum { THREADS = 128, MOST_WORDS = 16, MOST_WEIGHT = 400 };

typedef struct {
    int each;  // elements of the map for a thread. With a window an odd multiple of 4, so that wide reads do not
               // conflict
    int steps; // of the reduction, taken together
    int chunk;
} Shape;

typedef struct {
    Kernel *k;
    const Pairs *pairs;
    Shape shape;
    Value *index, *step; // of the array program: the map's last, and the reduction's
    Slice sources, windows, element;
    Values staged_sources, staged_windows;
    Operator combiner;
    Value *first, *valid; // of the block's elements
    Value *start, *count; // of the chunk
} Sweep;

static int step_weight(const Pairs *pairs) {
    int weight = region_size(pairs->reduce->regions[1]);
    LIST_EACH (op, pairs->mixed) weight += op_size(op);
    return weight;
}

static Shape shape_for(const Pairs *pairs) {
    int weight = step_weight(pairs), words = words_of(pairs->reduce->results);
    if (pairs->windows.count == 0) return (Shape){words > 6 || weight > 100 ? 1 : 4, weight > 40 ? 4 : 8, 2 * THREADS};
    bool is_light = weight <= 4 && words == 1 && words_of(pairs->windows) + words_of(pairs->sources) <= 2;
    return (Shape){is_light ? 20 : 4, is_light ? 16 : 4, THREADS};
}

int pairs_tile(const Pairs *pairs) { return THREADS * shape_for(pairs).each; }

bool pairs_fit(const Pairs *pairs) {
    int words = words_of(pairs->reduce->results) + words_of(pairs->sources) + words_of(pairs->windows);
    return words <= MOST_WORDS && op_size(pairs->map) <= (pairs->windows.count ? MOST_WEIGHT / 4 : MOST_WEIGHT);
}

// ---- Staging ----

static void bind_pair(const Sweep *sweep, Value *element, Value *step) {
    Kernel *k = sweep->k;
    rewrite_bind(&k->r, sweep->index, plus(k->b, sweep->first, element));
    rewrite_bind(&k->r, sweep->step, plus(k->b, sweep->start, step));
}

// Element `i` at step `k` finds its window at this slot, plus `i + direction * k`.
static int window_origin(const Sweep *sweep) { return sweep->pairs->direction < 0 ? sweep->shape.chunk : 0; }

// Any pair of an element and a step that meet at the slot will do. A slot that no pair needs gets some other's value.
static void stage_window_slot(const Sweep *sweep, Value *slot) {
    Builder *b = sweep->k->b;
    Value *reach = shifted(b, slot, -window_origin(sweep));
    Value *element = least(b, most(b, reach, number(b, 0)), shifted(b, sweep->valid, -1));
    bind_pair(sweep, element, least(b, build_unary(b, OP_ABS, minus(b, reach, element)), shifted(b, sweep->count, -1)));
    store_all(b, sweep->staged_windows, slot, slice_run(sweep->k, &sweep->windows, NO_VALUES));
}

static void stage_windows(const Sweep *sweep) {
    Kernel *k = sweep->k;
    Builder *b = k->b;
    int each = sweep->shape.each, origin = window_origin(sweep);
    Values *values = ARENA_ARRAY(k->arena, Values, each);
    when(b, is(b, sweep->valid, THREADS * each));
    for (int i = 0; i < each; i++) {
        bind_pair(sweep, shifted(b, k->thread, i * THREADS), number(b, 0));
        values[i] = slice_run(k, &sweep->windows, NO_VALUES);
    }
    stage_window_slot(sweep, shifted(b, k->thread, origin ? 0 : THREADS * each));
    for (int i = 0; i < each; i++)
        store_all(b, sweep->staged_windows, shifted(b, k->thread, origin + i * THREADS), values[i]);
    otherwise(b);
    stage_window_slot(sweep, plus(b, k->thread, scaled(b, open_for(b, number(b, each + 1), NULL), THREADS)));
    close_for(b, NO_VALUES);
    end_when(b);
}

static void stage(const Sweep *sweep) {
    Kernel *k = sweep->k;
    Builder *b = k->b;
    for (int skipped = 0; skipped < sweep->shape.chunk; skipped += THREADS) {
        Value *slot = shifted(b, k->thread, skipped);
        bind_pair(sweep, number(b, 0), least(b, slot, shifted(b, sweep->count, -1)));
        store_all(b, sweep->staged_sources, slot, slice_run(k, &sweep->sources, NO_VALUES));
    }
    if (sweep->staged_windows.count) stage_windows(sweep);
}

// ---- Steps ----

static Value *own_element(const Sweep *sweep, int own) {
    Builder *b = sweep->k->b;
    Value *thread = sweep->k->thread;
    return sweep->staged_windows.count ? shifted(b, scaled(b, thread, sweep->shape.each), own)
                                       : shifted(b, thread, own * THREADS);
}

static Value *clamp_element(const Sweep *sweep, Value *element) {
    return least(sweep->k->b, element, shifted(sweep->k->b, sweep->valid, -1));
}

static Values take_step(const Sweep *sweep, Value *step, Values sources, const Values *windows, Values totals) {
    Kernel *k = sweep->k;
    Values next = {0};
    for (int own = 0; own < sweep->shape.each; own++) {
        bind_pair(sweep, clamp_element(sweep, own_element(sweep, own)), step);
        Values element = slice_run(k, &sweep->element, values_join(k->arena, sources, windows[own]));
        Values total = combine(&sweep->combiner, values_slice(totals, next.count, element.count), element);
        LIST_EACH (value, total) LIST_PUSH(k->arena, next, value);
    }
    return next;
}

// Takes the steps from `first`, all of a group or else just `wanted` of them.
static Values take_group(const Sweep *sweep, Value *first, Value *wanted, Values totals) {
    Kernel *k = sweep->k;
    Builder *b = k->b;
    int steps = sweep->shape.steps;
    bool runs_back = sweep->pairs->direction < 0;
    Value *reach = runs_back ? minus(b, number(b, window_origin(sweep) - steps), first) : first;
    Values *sources = load_neighbours(k, sweep->staged_sources, first, steps);
    Values *windows =
        load_neighbours(k, sweep->staged_windows, plus(b, own_element(sweep, 0), reach), sweep->shape.each + steps);
    for (int i = 0; i < steps; i++) {
        Values before = totals;
        if (wanted) build_open_if(b, below(b, number(b, i), wanted));
        totals = take_step(sweep, shifted(b, first, i), sources[i], windows + (runs_back ? steps - i : i), totals);
        if (!wanted) continue;
        build_next(b, totals);
        totals = build_close(b, before);
    }
    return totals;
}

static Values take_chunk(const Sweep *sweep, Values totals) {
    Kernel *k = sweep->k;
    Builder *b = k->b;
    Value *steps = number(b, sweep->shape.steps), *groups = over(b, sweep->count, steps);
    Value *done = times(b, groups, steps), *left = minus(b, sweep->count, done),
          *first = times(b, open_for(b, groups, &totals), steps);
    totals = close_for(b, take_group(sweep, first, NULL, totals));
    if (sweep->staged_windows.count) {
        build_open_if(b, is_not(b, left, 0));
        build_next(b, take_group(sweep, done, left, totals));
        return build_close(b, totals);
    }
    Value *step = plus(b, done, open_for(b, left, &totals));
    Values *none = ARENA_ARRAY(k->arena, Values, sweep->shape.each);
    return close_for(b, take_step(sweep, step, load_all(b, ORDER_PLAIN, sweep->staged_sources, step), none, totals));
}

static Values take_chunks(Sweep *sweep) {
    Kernel *k = sweep->k;
    Builder *b = k->b;
    Values totals = {0};
    for (int own = 0; own < sweep->shape.each; own++) {
        totals = values_join(k->arena, totals, sweep->combiner.neutral);
        rewrite_bind(&k->r, sweep->index, plus(b, sweep->first, clamp_element(sweep, own_element(sweep, own))));
        slice_run_outside(k, &sweep->element, sweep->pairs->reduce->regions[0]);
    }
    Value *length = rewrite_value(&k->r, index_size(sweep->step)), *chunk = number(b, sweep->shape.chunk);
    sweep->start = times(b, open_for(b, over_rounded_up(b, length, chunk), &totals), chunk);
    sweep->count = least(b, chunk, minus(b, length, sweep->start));
    stage(sweep);
    barrier(b);
    totals = take_chunk(sweep, totals);
    barrier(b);
    return close_for(b, totals);
}

// Neighbouring totals of one thread go through shared memory, so that neighbouring lanes store them.
static void finish(const Sweep *sweep, Values totals) {
    Kernel *k = sweep->k;
    Builder *b = k->b;
    const Op *map = sweep->pairs->map;
    int each = sweep->shape.each, parts = sweep->combiner.neutral.count;
    Values exchange = sweep->staged_windows.count ? shared_like(k, sweep->combiner.neutral, THREADS * each) : NO_VALUES;
    for (int part = 0; part < exchange.count; part++) {
        int width = scalar_bytes(value_scalar(exchange.items[part])) == 8 ? 2 : 4;
        for (int own = 0; own < each; own += width) {
            Values operands = values_join(k->arena, VALUES(exchange.items[part], own_element(sweep, own)), NO_VALUES);
            for (int i = 0; i < width; i++) LIST_PUSH(k->arena, operands, totals.items[(own + i) * parts + part]);
            build_op(b, (OpParts){OP_STORE, operands});
        }
    }
    if (exchange.count) barrier(b);
    for (int own = 0; own < each; own++) {
        Value *element = shifted(b, k->thread, own * THREADS);
        rewrite_bind(&k->r, sweep->index, plus(b, sweep->first, element));
        Place *items = aim_point(k, map, places_of_results(k, map));
        rewrite_bind(&k->r, sweep->index, plus(b, sweep->first, clamp_element(sweep, element)));
        Values total =
            exchange.count ? load_all(b, ORDER_PLAIN, exchange, element) : values_slice(totals, own * parts, parts);
        finish_point(k, map, sweep->pairs->reduce, total, items,
                     below(b, build_convert(b, I32, element), build_convert(b, I32, sweep->valid)));
    }
}

bool schedule_pairs(Host *host, const Op *map) {
    Builder *b = host->b;
    Pairs pairs;
    if (map->attribute != ROWS_PAIRS || !pairs_study(host->r.from, host->old_integers, map, &pairs) ||
        !pairs_fit(&pairs))
        return false;
    Shape shape = shape_for(&pairs);
    Values indices = map->regions[0]->parameters, batch = values_slice(indices, 0, indices.count - 1);
    Value *index = indices.items[batch.count], *size = host_scalar(host, index_size(index)),
          *tile = number(b, pairs_tile(&pairs));
    Values grid = VALUES(host_count_of_indices(host, batch), over_rounded_up(b, size, tile));
    const char *summary = arena_format(
        host->arena, "%s: %d steps of the reduction at a time in shared memory, and %d totals for each thread",
        pairs.windows.count ? "window, as the reads slide along the map"
                            : "all pairs, as the reads do not vary along the map",
        shape.chunk, shape.each);
    Kernel *k = kernel_open(host, map,
                            (Launch){pairs.windows.count ? "window" : "pairs", summary, product_of(b, grid), THREADS,
                                     pairs.windows.count ? 0 : 2, true});
    Values corner = indices_at(b, grid, k->block);
    bind_position(k, batch, corner.items[0]);
    prepare_reduce(k, map, pairs.reduce);
    Sweep sweep = {
        k,
        &pairs,
        shape,
        index,
        pairs.reduce->regions[0]->parameters.items[0],
        .sources = slice_of(k, map, pairs.sources, NO_VALUES),
        .windows = slice_of(k, map, pairs.windows, NO_VALUES),
        .element =
            slice_of(k, map, pairs.reduce->regions[0]->yields, values_join(k->arena, pairs.sources, pairs.windows)),
        .staged_sources = shared_like(k, pairs.sources, shape.chunk),
        .staged_windows = shared_like(k, pairs.windows, pairs_tile(&pairs) + shape.chunk),
        .combiner = operator_of(k, pairs.reduce),
        .first = times(b, corner.items[1], tile),
    };
    sweep.valid = least(b, tile, minus(b, size, sweep.first));
    finish(&sweep, take_chunks(&sweep));
    kernel_close(k);
    return true;
}
