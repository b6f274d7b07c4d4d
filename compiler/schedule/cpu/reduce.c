// A reduction of a whole array. Each block folds one run, and a second launch folds the blocks' results in order.
#include "schedule/cpu/cpu.h"

enum { MOST_BLOCKS = 4096, ALIGNED_RUN = 64 };

void cpu_schedule_reduce(Host *host, const Op *reduce) {
    Builder *b = host->b;
    Share share =
        share_out(host, host_count(host, reduce), work_of_a_point(host, reduce), ALIGNED_RUN, number(b, MOST_BLOCKS));
    Values partials = partials_allocate(host, reduce, share.blocks);
    Kernel *k =
        kernel_open(host, reduce,
                    (Launch){"reduce", "reduction: each block folds one run", share.blocks, lanes_width(host, reduce)});
    Fold fold = fold_of(k, reduce, (Layout){1, 1});
    Value *first = share_first(k, share);
    store_all(b, partials, k->block, fold_in_pieces(&fold, first, minus(b, share_end(k, share), first)));
    kernel_close(k);
    partials_finish(host, reduce, partials, share.blocks);
}
