// A reduction of a whole array, for any operator. Each block folds one contiguous range, and a second launch of one
// block folds the partial results into the first of them, which is then the result's cell.
//
// The grid depends only on the size and the device, so the order of combining, and with it every bit, is the same in
// each run.
#include "schedule/schedules.h"

enum {
    WAVES = 4,       // of blocks, so that it matters little how many fit at once
    READ_BYTES = 32, // in flight for each thread, as nothing is written
};

static Layout layout_of_reduce(const Host *host, const Op *reduce) {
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
    int64_t tile = (int64_t)threads * layout_count(layout);
    Value *most_blocks = scaled(b, host_processors(host), WAVES * target->processor_threads / threads);
    Value *count = host_count(host, reduce), *tiles = most(b, over_rounded_up(b, count, number(b, tile)), number(b, 1));
    Value *tiles_each = over_rounded_up(b, tiles, most_blocks), *blocks = over_rounded_up(b, tiles, tiles_each);
    Values partials = partials_allocate(host, reduce, blocks);

    const char *summary =
        arena_format(host->arena, "reduction: each block folds one range in order, %d x %d elements a thread at a time",
                     layout.rows, layout.run);
    Kernel *k = kernel_open(host, reduce, (Launch){"reduce", summary, blocks, threads, .cooperates = true});
    Fold fold = fold_of(k, reduce, layout);
    Value *share = scaled(b, tiles_each, tile), *start = times(b, k->block, share);
    fold_into_partials(&fold, start, least(b, share, minus(b, count, start)), partials);
    kernel_close(k);
    partials_finish(host, reduce, partials, blocks);
}
