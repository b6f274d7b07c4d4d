// A `scatter` that combines: histograms, and sums or any other reduction by key.
//
// A fixed grid walks the elements. If the destination is small, each block first combines into a private table in
// shared memory, and adds that to the destination at its end. An update is one atomic where the hardware has the
// operator, a compare-and-swap loop where it is one scalar, and else takes a lock. Since all but the first are slow
// under contention, a thread then merges each run of equal keys in registers, and a table has several copies.
#include "schedule/schedules.h"

#include "analysis/operators.h"
#include "analysis/work.h"

enum {
    TABLE_BYTES = 32 * 1024,
    TABLE_THREADS = 1024, // few large blocks, so that there are few tables to add up
    MOST_COPIES = 32,     // one for each bank
    LOCKS = 1 << 16,
};

typedef struct {
    Values arrays; // one for each scalar
    Value *locks;  // for an operator that is not separable
} Bins;

typedef struct {
    const Op *op;
    Operator combiner;
    bool is_separable; // each scalar is combined by itself
    bool merges_runs;
    Bins destination;
    Bins tables;   // where elements go first: the private tables, or else the destination
    Value *copies; // of each bin in `tables`, side by side
} Scatterer;

// The one op that combines a scalar by itself, or NULL. An operator that checks or prints must run as it is written.
static const Op *simple_part(const Op *scatter, int part) {
    const Region *region = scatter->regions[1];
    return region_contains_trait(region, TRAIT_EFFECT) ? NULL : operator_simple_part(region, part);
}

static bool atomic_for(const Op *part, AtomicKind *kind) {
    static const struct {
        Opcode opcode;
        AtomicKind kind;
    } atomics[] = {{OP_ADD, ATOMIC_ADD}, {OP_MIN, ATOMIC_MIN}, {OP_MAX, ATOMIC_MAX},
                   {OP_AND, ATOMIC_AND}, {OP_OR, ATOMIC_OR},   {OP_XOR, ATOMIC_XOR}};
    if (!part) return false;
    Scalar scalar = value_scalar(op_result(part));
    for (int i = 0; scalar_bytes(scalar) >= 4 && i < COUNT_OF(atomics); i++) {
        *kind = atomics[i].kind;
        if (part->opcode == atomics[i].opcode) return !scalar_is_float(scalar) || part->opcode == OP_ADD;
    }
    return false;
}

static Value *same_bits(Builder *b, Value *x, Value *y) {
    Scalar bits = value_scalar(x) == BOOL ? BOOL : scalar_unsigned(scalar_bytes(value_scalar(x)));
    return equals(b, build_bitcast(b, bits, x), build_bitcast(b, bits, y));
}

static void update_scalar(const Scatterer *scatterer, int part, Value *table, Value *offset, Value *value) {
    Builder *b = scatterer->combiner.k->b;
    const Op *simple = simple_part(scatterer->op, part);
    AtomicKind kind;
    if (atomic_for(simple, &kind)) {
        atomic(b, kind, table, offset, build_convert(b, value_scalar(table), value));
        return;
    }
    Value *old = build_open_loop(b, VALUES(load_as(b, ORDER_ATOMIC, table, offset)), NULL).items[0];
    Value *wanted = simple ? build_binary(b, simple->opcode, old, value)
                           : combine(&scatterer->combiner, VALUES(old), VALUES(value)).items[0];
    Value *seen = build_op(b, (OpParts){OP_COMPARE_SWAP, VALUES(table, offset, old, wanted), &old->type, 1}).items[0];
    build_close(b, VALUES(opposite(b, same_bits(b, seen, old)), seen));
}

// The work stands inside the loop, so a lane that has the lock never waits for one of its warp that has not.
static void update_under_lock(const Scatterer *scatterer, Bins bins, Value *offset, Values values) {
    Builder *b = scatterer->combiner.k->b;
    Value *lock = modulo(b, offset, number(b, LOCKS));
    build_open_loop(b, NO_VALUES, NULL);
    Value *has_it = is(b, atomic(b, ATOMIC_EXCHANGE, bins.locks, lock, build_integer(b, U32, 1)), 0);
    when(b, has_it);
    fence(b);
    store_all(b, bins.arrays, offset,
              combine(&scatterer->combiner, load_all(b, ORDER_PLAIN, bins.arrays, offset), values));
    fence(b);
    store_as(b, ORDER_ATOMIC, bins.locks, lock, build_integer(b, U32, 0));
    end_when(b);
    build_close(b, VALUES(opposite(b, has_it)));
}

static void update(const Scatterer *scatterer, Bins bins, Value *offset, Values values) {
    if (!scatterer->is_separable) {
        update_under_lock(scatterer, bins, offset, values);
        return;
    }
    for (int i = 0; i < values.count; i++) update_scalar(scatterer, i, bins.arrays.items[i], offset, values.items[i]);
}

// A run is a bin, or -1 for none, and then the values combined for it.
static void put_run(const Scatterer *scatterer, Values run, Value *condition) {
    Kernel *k = scatterer->combiner.k;
    Builder *b = k->b;
    when(b, both(b, condition, at_most(b, number(b, 0), run.items[0])));
    Value *copy = both(b, k->thread, shifted(b, scatterer->copies, -1));
    update(scatterer, scatterer->tables, plus(b, times(b, run.items[0], scatterer->copies), copy), values_from(run, 1));
    end_when(b);
}

static Values scatter_positions(Kernel *k, void *context, Values positions, Values run) {
    const Scatterer *scatterer = context;
    Builder *b = k->b;
    Values shape = kernel_values(k, value_shape(op_result(scatterer->op))),
           *elements = elements_at(k, scatterer->op, positions, NO_VALUES);
    for (int i = 0; i < positions.count; i++) {
        Value *active = elements[i].items[0];
        Value *bin = place_within(k, place_of_buffer(b, NULL), shape, values_slice(elements[i], 1, shape.count)).offset;
        Values values = values_from(elements[i], 1 + shape.count);
        if (!scatterer->merges_runs) {
            when(b, active);
            update(scatterer, scatterer->tables, bin, values);
            end_when(b);
            continue;
        }
        values = select_all(b, active, values, scatterer->combiner.neutral);
        bin = build_select(b, active, bin, run.items[0]);
        Value *goes_on = equals(b, bin, run.items[0]);
        put_run(scatterer, run, opposite(b, goes_on));
        run = values_join(k->arena, VALUES(bin),
                          select_all(b, goes_on, combine(&scatterer->combiner, values_from(run, 1), values), values));
    }
    return run;
}

static void scatter_all(Kernel *k, Scatterer *scatterer, Value *count, Layout layout) {
    Builder *b = k->b;
    Values run =
        scatterer->merges_runs ? values_join(k->arena, VALUES(number(b, -1)), scatterer->combiner.neutral) : NO_VALUES;
    Value *tile = number(b, (int64_t)k->threads * layout_count(layout));
    Value *share = times(b, over_rounded_up(b, over_rounded_up(b, count, tile), k->blocks), tile),
          *start = times(b, k->block, share);
    Value *own = least(b, share, most(b, minus(b, count, start), number(b, 0)));
    run = walk(k, &(Walk){start, own, k->thread, number(b, k->threads), layout, scatter_positions, scatterer}, run);
    if (scatterer->merges_runs) put_run(scatterer, run, build_bool(b, true));
}

// ---- Private tables ----

// A count of 64 bits is kept in 32 within a block, where those have a native atomic.
static Scalar table_scalar(const Host *host, const Op *op, int part) {
    const Op *simple = simple_part(op, part);
    const Value *value = op->regions[0]->yields.items[op->regions[0]->yields.count - op->results.count + part];
    if (!simple || simple->opcode != OP_ADD || !scalar_is_integer(value_scalar(value)) ||
        scalar_bytes(value_scalar(value)) != 8)
        return value_scalar(value);
    Range range = integers_range(host->old_integers, value, point_before(op));
    return range.low >= 0 && range.high <= 1 ? U32 : value_scalar(value);
}

static bool is_native_in_a_table(const Host *host, const Op *op) {
    AtomicKind kind;
    LIST_EACH (result, op->results) {
        Scalar scalar = table_scalar(host, op, result->place);
        if (!atomic_for(simple_part(op, result->place), &kind) || (scalar != I32 && scalar != U32)) return false;
    }
    return true;
}

static int table_capacity(const Host *host, const Scatterer *scatterer) {
    const Op *op = scatterer->op;
    int bytes = scatterer->is_separable ? 0 : scalar_bytes(U32);
    LIST_EACH (result, op->results) bytes += scalar_bytes(table_scalar(host, op, result->place));
    return TABLE_BYTES / (bytes < 4 ? 4 : bytes);
}

static Values clear_bins(Kernel *k, void *context, Values positions, Values none) {
    const Scatterer *scatterer = context;
    if (scatterer->tables.locks) store(k->b, scatterer->tables.locks, positions.items[0], build_integer(k->b, U32, 0));
    for (int i = 0; i < scatterer->tables.arrays.count; i++) {
        Value *table = scatterer->tables.arrays.items[i];
        store(k->b, table, positions.items[0],
              build_convert(k->b, value_scalar(table), scatterer->combiner.neutral.items[i]));
    }
    return none;
}

// Each bin starts at another of its copies, which keeps the lanes in different banks.
static Values add_bins(Kernel *k, void *context, Values positions, Values none) {
    const Scatterer *scatterer = context;
    Builder *b = k->b;
    Value *bin = positions.items[0], *is_untouched = build_bool(b, true);
    Values neutral = scatterer->combiner.neutral, total = neutral;
    Value *copy = both(b, plus(b, bin, open_for(b, scatterer->copies, &total)), shifted(b, scatterer->copies, -1));
    Values values = load_all(b, ORDER_PLAIN, scatterer->tables.arrays, plus(b, times(b, bin, scatterer->copies), copy));
    for (int i = 0; i < values.count; i++)
        values.items[i] = build_convert(b, value_scalar(neutral.items[i]), values.items[i]);
    total = close_for(b, combine(&scatterer->combiner, total, values));
    for (int i = 0; i < total.count; i++)
        is_untouched = both(b, is_untouched, same_bits(b, total.items[i], neutral.items[i]));
    when(b, opposite(b, is_untouched));
    update(scatterer, scatterer->destination, bin, total);
    end_when(b);
    return none;
}

static Value *blocks_for(Host *host, Value *count, int threads, Value *least_for_a_block) {
    Builder *b = host->b;
    int resident = host->target->processor_threads / threads;
    Value *blocks = least(b, over_rounded_up(b, count, least_for_a_block), scaled(b, host_processors(host), resident));
    return most(b, blocks, over_rounded_up(b, count, number(b, INT32_MAX))); // so that a block's count fits in 32 bits
}

static void scatter_through_tables(Host *host, Scatterer scatterer, Value *count, Value *bins, Layout layout) {
    Builder *b = host->b;
    const Op *op = scatterer.op;
    int capacity = table_capacity(host, &scatterer),
        threads = layout_count(layout) > 1 ? TABLE_THREADS : host->target->block_threads;
    scatterer.merges_runs = !is_native_in_a_table(host, op);
    Value *fitting = power_of_two_from(b, shifted(b, over(b, number(b, capacity / 2), bins), 1));
    scatterer.copies = scatterer.merges_runs ? least(b, fitting, number(b, MOST_COPIES)) : number(b, 1);
    Value *blocks = blocks_for(host, count, threads,
                               most(b, scaled(b, bins, 4), number(b, (int64_t)threads * layout_count(layout))));
    const char *summary =
        scatterer.merges_runs
            ? "combining scatter: runs of equal keys merge, then go to copies of a table in shared memory"
            : "combining scatter: atomics on a table in shared memory for each block";
    Kernel *k = kernel_open(host, op, (Launch){"bins", summary, blocks, threads, .cooperates = true});
    scatterer.combiner = operator_of(k, op);
    LIST_EACH (result, op->results)
        LIST_PUSH(host->arena, scatterer.tables.arrays,
                  kernel_shared(k, table_scalar(host, op, result->place), capacity));
    if (!scatterer.is_separable) scatterer.tables.locks = kernel_shared(k, U32, capacity);

    Walk each_bin = {number(b, 0), times(b, bins, scatterer.copies), k->thread, number(b, threads), {1, 1}, clear_bins,
                     &scatterer};
    walk(k, &each_bin, NO_VALUES);
    barrier(b);
    scatter_all(k, &scatterer, count, layout);
    barrier(b);
    each_bin.count = bins;
    each_bin.visit = add_bins;
    walk(k, &each_bin, NO_VALUES);
    kernel_close(k);
}

static void scatter_directly(Host *host, Scatterer scatterer, Value *count, Layout layout) {
    Builder *b = host->b;
    int threads = host->target->block_threads;
    scatterer.merges_runs = true;
    scatterer.copies = number(b, 1);
    scatterer.tables = scatterer.destination;
    const char *summary = scatterer.is_separable
                              ? "combining scatter: runs of equal keys merge, then go to global memory by atomics"
                              : "combining scatter: runs of equal keys merge, then go to global memory under locks";
    Value *blocks = blocks_for(host, count, threads, number(b, (int64_t)threads * layout_count(layout)));
    Kernel *k = kernel_open(host, scatterer.op, (Launch){"scatter", summary, blocks, threads, .cooperates = true});
    scatterer.combiner = operator_of(k, scatterer.op);
    scatter_all(k, &scatterer, count, layout);
    kernel_close(k);
}

void schedule_combining_scatter(Host *host, const Op *op) {
    Builder *b = host->b;
    Scatterer scatterer = {op, .is_separable = true};
    bool is_simple = true;
    LIST_EACH (result, op->results) is_simple &= simple_part(op, result->place) != NULL;
    scatterer.is_separable = is_simple || op->results.count == 1;
    Layout layout = layout_for(host, op, NO_VALUES);
    layout.rows *= 2; // nothing is written in order, so reads alone must keep memory busy
    int at_once = !is_simple || op->results.count > 4 ? 1
                  : layout.run > 1                    ? 8
                                                      : 4,
        fit = elements_that_fit(op->regions[0]);
    layout = layout_within(layout, at_once < fit ? at_once : fit);

    Value *count = host_count(host, op), *bins = product_of(b, host_scalars(host, value_shape(op_result(op))));
    scatterer.destination.arrays = rewrite_values(&host->r, op->results);
    if (!scatterer.is_separable)
        scatterer.destination.locks =
            value_noted(host_cleared_temporary(host, U32, least(b, bins, number(b, LOCKS))),
                        arena_format(host->arena, "a lock for each bin, and at most %d", LOCKS));
    Value *is_worth_it = choose_form(b, host->options, at_most(b, scaled(b, bins, 2), count), "tables", "atomics");
    int capacity = table_capacity(host, &scatterer);
    when(b, value_noted(both(b, at_most(b, bins, number(b, capacity)), is_worth_it),
                        arena_format(host->arena, "there are at most %d bins, and twice as many elements", capacity)));
    scatter_through_tables(host, scatterer, count, bins, layout);
    host_otherwise(host);
    scatter_directly(host, scatterer, count, layout);
    host_end_when(host);
}
