// A reduction of a whole array, for any operator. Each block folds one contiguous range, and a second launch of one
// block folds the partial results into the first of them, which is then the result's cell.
//
// The grid depends only on the size and the device, so the order of combining, and with it every bit, is the same in
// each run.
#include "schedule/schedules.h"

enum {
    CPU_PIECE = 8192,   // elements for a block on a CPU, which keeps a float sum accurate
    CPU_PIECES = 16384, // and the most blocks
    WAVES = 4,          // of blocks, so that it matters little how many fit at once
    READ_BYTES = 32,    // in flight for each thread, as nothing is written
};

static void fold_and_store(Kernel *k, const Fold *fold, Value *start, Value *count, Values partials) {
    Values total = fold_in_block(fold, start, count);
    when(k->b, is(k->b, k->thread, 0));
    store_all(k->b, partials, k->block, total);
    end_when(k->b);
    kernel_close(k);
}

static Layout layout_of_reduce(const Host *host, const Op *reduce) {
    if (host->target->lanes == 1) return (Layout){1, 1};
    Layout layout = layout_for(host, reduce, NO_VALUES);
    Ops reads = nest_reads(host->arena, reduce);
    int bytes = 0;
    LIST_EACH (read, reads) bytes += scalar_bytes(value_scalar(op_result(read)));
    if (bytes && bytes * layout_count(layout) < READ_BYTES) layout.rows *= 2;
    int fit = elements_that_fit(reduce->regions[0]), operators = elements_that_fit(reduce->regions[1]);
    return layout_within(layout, fit < operators ? fit : operators);
}

void schedule_reduce(Host *host, const Op *reduce) {
    Builder *b = host->b;
    const Target *target = host->target;
    int threads = target->block_threads;
    Layout layout = layout_of_reduce(host, reduce);
    int64_t tile = threads > 1 ? threads * layout_count(layout) : CPU_PIECE;
    Value *most_blocks = threads > 1 ? scaled(b, host_processors(host), WAVES * target->processor_threads / threads)
                                     : number(b, CPU_PIECES);
    Value *count = host_count(host, reduce), *tiles = most(b, over_rounded_up(b, count, number(b, tile)), number(b, 1));
    Value *tiles_each = over_rounded_up(b, tiles, most_blocks), *blocks = over_rounded_up(b, tiles, tiles_each);
    Values partials = {0};
    LIST_EACH (result, reduce->results)
        LIST_PUSH(
            host->arena, partials,
            value_noted(host_allocate(host, value_scalar(result), VALUES(blocks)), "a partial result for each block"));

    const char *summary =
        arena_format(host->arena, "reduction: each block folds one range in order, %d x %d elements a thread at a time",
                     layout.rows, layout.run);
    Kernel *k = kernel_open(host, reduce, (Launch){"reduce", summary, blocks, threads, .cooperates = threads > 1});
    Fold fold = fold_of(k, reduce, layout);
    Value *share = scaled(b, tiles_each, tile), *start = times(b, k->block, share);
    fold_and_store(k, &fold, start, least(b, share, minus(b, count, start)), partials);

    Value *is_needed = build_convert(b, I64, below(b, number(b, 1), blocks));
    k = kernel_open(
        host, reduce,
        (Launch){"finish", "one block folds the partial results", is_needed, threads, .cooperates = threads > 1});
    fold = fold_of(k, reduce, (Layout){1, 1});
    fold.partials = partials;
    fold_and_store(k, &fold, number(b, 0), blocks, partials);
    LIST_EACH (result, reduce->results) host_adopt_cell(host, result, partials.items[result->place]);
}
