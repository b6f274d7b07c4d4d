// The schedules for a CPU. Cores take blocks in any order, and a block never waits for another. Where the order of
// combining decides the bits of a float `reduce`, it follows from the sizes alone, never from the number of cores.
#pragma once
#include "schedule/kit/lanes.h"
#include "schedule/kit/tiles.h"

// ---- blocks.c ----

// About how many instructions one point of a parallel op takes, as an f64.
Value *work_of_a_point(Host *host, const Op *op);

// Positions from 0 to `count`, in runs of `each` for so many blocks.
typedef struct {
    Value *count, *each, *blocks;
} Share;

// A run is a multiple of `multiple`, and long enough to be worth a core's while. So small work is one block, which
// stays on the calling thread. There is always one.
Share share_out(Host *host, Value *count, Value *work, int multiple, Value *most_blocks);
// The most blocks for which their overhead does not show, and enough to even out uneven work.
Value *plenty_of_blocks(Host *host);

static inline Value *share_first(Kernel *k, Share share) { return times(k->b, k->block, share.each); }
static inline Value *share_end(Kernel *k, Share share) {
    return least(k->b, plus(k->b, share_first(k, share), share.each), share.count);
}

// A buffer like each of `values`, with `count` elements.
Values temporaries_like(Host *host, Values values, Value *count, const char *note);
// Whether an array is so large that its stores should not go through the caches.
Value *is_past_the_caches(Builder *b, Scalar scalar, Values shape);
// The places of the results of `map`, whose stores follow that rule.
Place *streamed_results(Kernel *k, const Op *map);

// ---- The schedules ----

// Chooses among those below. Those that give `bool` first test whether they apply.
void cpu_schedule_map(Host *host, const Op *map);
void cpu_schedule_points(Host *host, const Op *map);
bool cpu_schedule_transposed(Host *host, const Op *map);
bool cpu_schedule_columns(Host *host, const Op *map);
bool cpu_schedule_contraction(Host *host, const Op *map);
bool cpu_contraction_fits(const Contraction *contraction);

void cpu_schedule_reduce(Host *host, const Op *reduce);
void cpu_schedule_scan(Host *host, const Op *scan);
void cpu_schedule_filter(Host *host, const Op *filter);
void cpu_schedule_scatter(Host *host, const Op *scatter);
void cpu_schedule_sort(Host *host, const Op *sort);
