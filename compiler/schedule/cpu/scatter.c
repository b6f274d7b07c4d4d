// Scatters. A plain one just stores, from all cores. A combining one needs no atomics, so any operator serves: where
// the bins are few, each block fills a table of its own, and a second launch merges those; else each block owns a range
// of the bins, and picks its updates out of all.
#include "schedule/cpu/cpu.h"

#include "analysis/work.h"

enum {
    BATCH = 1024,          // updates that lanes list before one thread applies them
    LIGHT_UPDATE = 8,      // up to which listing costs more than lanes save, unless it also picks out the own ones
    SPARE = 64,            // elements past a list's end, and between tables so that no two share a cache line
    UPDATES_FOR_A_BIN = 8, // of each table, which pay for clearing and merging it
    TABLES_FOR_A_CORE = 4,
};

// Where a block's updates go: those for the bins from `low` to `high`, to `start` and on in the buffers.
typedef struct {
    const Op *scatter;
    Values buffers;
    Value *start, *low, *high; // the last two are NULL for all bins
    Appender listed;           // a bin, and then its values
} Sink;

typedef struct {
    Value *is_active, *bin;
    Values values;
} Update;

static Update update_at(Kernel *k, const Sink *sink, Values indices) {
    Builder *b = k->b;
    Values shape = kernel_values(k, value_shape(op_result(sink->scatter)));
    Values element = element_evaluate(k, sink->scatter->regions[0], indices, NO_VALUES);
    Value *bin =
        place_within(k, place_of_buffer(b, sink->buffers.items[0]), shape, values_slice(element, 1, shape.count))
            .offset;
    Value *is_own = sink->low ? both(b, at_most(b, sink->low, bin), below(b, bin, sink->high)) : build_bool(b, true);
    return (Update){both(b, element.items[0], is_own), bin, values_from(element, 1 + shape.count)};
}

static void apply(Kernel *k, const Sink *sink, Value *bin, Values values) {
    Value *offset = plus(k->b, sink->start, bin);
    if (sink->scatter->region_count > 1) {
        Operator combiner = operator_of(k, sink->scatter);
        values = combine(&combiner, load_all(k->b, ORDER_PLAIN, sink->buffers, offset), values);
    }
    store_all(k->b, sink->buffers, offset, values);
}

static Values apply_point(Kernel *k, void *sink, Values indices, Values carried) {
    Update update = update_at(k, sink, indices);
    when(k->b, update.is_active);
    apply(k, sink, update.bin, update.values);
    end_when(k->b);
    return carried;
}

static Values list_point(Kernel *k, void *context, Values indices, Values carried) {
    const Sink *sink = context;
    Update update = update_at(k, sink, indices);
    append_if(k, &sink->listed, update.is_active, values_join(k->arena, VALUES(update.bin), update.values));
    return carried;
}

// As when whole rows are added to bins.
static bool lanes_have_bins_apart(const Op *scatter) {
    const Region *element = scatter->regions[0];
    Value *last = element->parameters.items[element->parameters.count - 1];
    return values_find(values_slice(element->yields, 1, value_shape(op_result(scatter)).count), last) >= 0;
}

// Two lanes may have the same bin, so they only work the updates out.
static void apply_in_batches(Kernel *k, Sink *sink, Values space, Value *first, Value *end) {
    Builder *b = k->b;
    Values lists = shared_like(k, values_join(k->arena, VALUES(first), sink->buffers), BATCH + SPARE);
    Value *start =
        plus(b, first, scaled(b, open_for(b, over_rounded_up(b, minus(b, end, first), number(b, BATCH)), NULL), BATCH));
    sink->listed = appender_start(k, lists, number(b, 0));
    lanes_each_point(k, sweep_for(k, sink->scatter), space, start, least(b, shifted(b, start, BATCH), end), NO_VALUES,
                     list_point, sink);
    Value *item = open_for(b, appender_count(k, &sink->listed), NULL);
    allow_unrolling(b);
    Values update = load_all(b, ORDER_PLAIN, lists, item);
    apply(k, sink, update.items[0], values_from(update, 1));
    close_for(b, NO_VALUES);
    close_for(b, NO_VALUES);
}

static void apply_all(Kernel *k, Sink sink, Value *first, Value *end) {
    Values space = kernel_values(k, op_space(sink.scatter));
    Sweep sweep = sweep_for(k, sink.scatter);
    bool has_lanes = lanes_go_to(k, sink.scatter);
    if (has_lanes && sink.scatter->region_count == 1)
        lanes_each_point(k, sweep, space, first, end, NO_VALUES, apply_point, &sink);
    else if (has_lanes && lanes_have_bins_apart(sink.scatter))
        lanes_each_point(k, (Sweep){sweep.is_long}, space, first, end, NO_VALUES, apply_point, &sink);
    else if (has_lanes && (sink.low || region_size(sink.scatter->regions[0]) > LIGHT_UPDATE))
        apply_in_batches(k, &sink, space, first, end);
    else
        thread_each_point(k, space, first, end, NO_VALUES, apply_point, &sink);
}

static Kernel *open_scatter(Host *host, const Op *scatter, const char *summary, Value *blocks) {
    return kernel_open(host, scatter, (Launch){"scatter", summary, blocks, lanes_width(host, scatter)});
}

static Sink sink_of_results(Host *host, const Op *scatter) {
    return (Sink){scatter, rewrite_values(&host->r, scatter->results), number(host->b, 0)};
}

// ---- Tables ----

typedef struct {
    const Op *scatter;
    Values buffers;
    Value *count, *stride;
} Tables;

static Values clear_bin(Kernel *k, void *context, Values offset, Values carried) {
    const Tables *tables = context;
    store_all(k->b, tables->buffers, offset.items[0], operator_of(k, tables->scatter).neutral);
    return carried;
}

static Values merge_bin(Kernel *k, void *context, Values bin, Values carried) {
    const Tables *tables = context;
    Builder *b = k->b;
    Operator combiner = operator_of(k, tables->scatter);
    Values results = rewrite_values(&k->host->r, tables->scatter->results);
    Values total = load_all(b, ORDER_PLAIN, results, bin.items[0]);
    Value *offset = plus(b, times(b, open_for(b, tables->count, &total), tables->stride), bin.items[0]);
    total = close_for(b, combine(&combiner, total, load_all(b, ORDER_PLAIN, tables->buffers, offset)));
    store_all(b, results, bin.items[0], total);
    return carried;
}

static void through_tables(Host *host, const Op *scatter, Share share, Value *bins) {
    Builder *b = host->b;
    Tables tables = {scatter, .count = share.blocks, .stride = shifted(b, bins, SPARE)};
    tables.buffers =
        temporaries_like(host, scatter->results, times(b, tables.count, tables.stride), "a table for each block");
    Kernel *k = open_scatter(host, scatter, "each block combines a run of updates in a table of its own", share.blocks);
    Value *start = times(b, k->block, tables.stride);
    lanes_along_row(k, (Sweep){.is_long = true}, (Row){NO_VALUES, start, plus(b, start, bins)}, NO_VALUES, clear_bin,
                    &tables);
    apply_all(k, (Sink){scatter, tables.buffers, start}, share_first(k, share), share_end(k, share));
    kernel_close(k);

    Share merging =
        share_out(host, bins, build_convert(b, F64, scaled(b, tables.count, 2)), SPARE, plenty_of_blocks(host));
    k = kernel_open(host, scatter,
                    (Launch){"merge", "each block merges a run of bins", merging.blocks, lanes_width(host, scatter)});
    lanes_along_row(k, (Sweep){.is_long = true}, (Row){NO_VALUES, share_first(k, merging), share_end(k, merging)},
                    NO_VALUES, merge_bin, &tables);
    kernel_close(k);
}

// ---- Choosing ----

// An element that prints must run once, so then one block owns all bins.
static void by_owners(Host *host, const Op *scatter, Share share, Value *bins) {
    Builder *b = host->b;
    Value *owners = op_contains(scatter, OP_PRINT) ? number(b, 1) : least(b, share.blocks, host_processors(host));
    Share owned = {bins, over_rounded_up(b, bins, owners), owners};
    Kernel *k = open_scatter(host, scatter, "each block applies the updates of its own range of bins", owners);
    Sink sink = sink_of_results(host, scatter);
    sink.low = share_first(k, owned), sink.high = share_end(k, owned);
    apply_all(k, sink, number(b, 0), share.count);
    kernel_close(k);
}

void cpu_schedule_scatter(Host *host, const Op *scatter) {
    Builder *b = host->b;
    Value *count = host_count(host, scatter), *work = shifted(b, work_of_a_point(host, scatter), 8);
    if (scatter->region_count == 1) {
        Share share = share_out(host, count, work, SPARE, plenty_of_blocks(host));
        Kernel *k = open_scatter(host, scatter, "each block stores a run of elements", share.blocks);
        apply_all(k, sink_of_results(host, scatter), share_first(k, share), share_end(k, share));
        kernel_close(k);
        return;
    }
    Value *bins = product_of(b, host_scalars(host, value_shape(op_result(scatter))));
    Value *wanted = scaled(b, host_processors(host), TABLES_FOR_A_CORE);
    Value *affordable = over(b, over(b, count, number(b, UPDATES_FOR_A_BIN)), most(b, bins, number(b, 1)));
    Share share = share_out(host, count, work, SPARE, least(b, wanted, most(b, affordable, number(b, 2))));
    Value *are_few = both(b, below(b, number(b, 1), share.blocks), at_most(b, share.blocks, affordable));
    when(b, choose_form(b, host->options, value_noted(are_few, "there are many updates for each bin"), "tables",
                        "owners"));
    through_tables(host, scatter, share, bins);
    host_otherwise(host);
    by_owners(host, scatter, share_out(host, count, work, SPARE, wanted), bins);
    host_end_when(host);
}
