// The schedules. Each takes an op outside any parallel op, allocates its results and launches its kernels.
#pragma once
#include "schedule/kit/kit.h"

// Chooses among those below.
void schedule_parallel(Host *host, const Op *op);

// general.c: right for every op and every target.
void schedule_stretch(Host *host, Ops ops);
void schedule_in_one_thread(Host *host, const Op *op);
void schedule_general_map(Host *host, const Op *map);

// Those that give `bool` first test whether they apply.
bool schedule_elementwise(Host *host, const Op *map);
bool schedule_transposed(Host *host, const Op *map);
bool schedule_rows(Host *host, const Op *map);
void schedule_reduce(Host *host, const Op *reduce);
void schedule_scan(Host *host, const Op *scan);
void schedule_filter(Host *host, const Op *filter);
void schedule_plain_scatter(Host *host, const Op *scatter);
void schedule_combining_scatter(Host *host, const Op *scatter);
bool schedule_sort(Host *host, const Op *sort);

// The places of an op's results, which the host has allocated.
Place *places_of_results(Kernel *k, const Op *op);
