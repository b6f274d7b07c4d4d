#include "core/clock.h"
#include "runner/commands/commands.h"
#include "runner/job.h"
#include "runner/progress.h"
#include <stdlib.h>

// The warm-up fills the memory pool and the caches, and lets a GPU's clocks rise.
static const double WARM_UP_SECONDS = 0.1, TIMED_SECONDS = 1.0;
enum { FEWEST_RUNS = 3, MOST_RUNS = 10000 };

typedef struct {
    double *milliseconds;
    int count;
} Timings;

static Status time_call(Job *job, double *milliseconds) {
    gpk_call_options call = GPK_CALL_OPTIONS_INIT;
    call.milliseconds = milliseconds;
    return job_call(job, &call);
}

static Status warm_up(Job *job) {
    double end = clock_now() + WARM_UP_SECONDS, ignored;
    do TRY(time_call(job, &ignored));
    while (clock_now() < end);
    return STATUS_SUCCESS;
}

static Status measure(Job *job, int fewest, int most, Timings *timings) {
    TRY(warm_up(job));
    double end = clock_now() + TIMED_SECONDS;
    while (timings->count < fewest || (timings->count < most && clock_now() < end))
        TRY(time_call(job, &timings->milliseconds[timings->count++]));
    return STATUS_SUCCESS;
}

static int compare_times(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static Status summarise(const Job *job, Timings timings, bool json) {
    double *times = timings.milliseconds;
    int runs = timings.count;
    qsort(times, runs, sizeof *times, compare_times);
    double median = (times[(runs - 1) / 2] + times[runs / 2]) / 2;
    const gpk_device_info *device = gpk_device_describe(job->device);
    if (json)
        return print_json(json_pack("{ss ss ss si sf sf sf}", "entry", job->entry->name, "device", device->name,
                                    "description", device->description, "runs", runs, "median_ms", median, "min_ms",
                                    times[0], "max_ms", times[runs - 1]));
    printf("%s on %s (%s): median %.4f ms, min %.4f ms, max %.4f ms, %d run%s\n", job->entry->name, device->name,
           device->description, median, times[0], times[runs - 1], runs, runs == 1 ? "" : "s");
    return STATUS_SUCCESS;
}

static Status bench(Job *job, const Options *options) {
    int asked = (int)options->runs, fewest = asked ? asked : FEWEST_RUNS, most = asked ? asked : MOST_RUNS;
    Timings timings = {allocate(most, sizeof(double))};
    progress_begin("timing", job->entry->name);
    Status status = measure(job, fewest, most, &timings);
    progress_end();
    if (status == STATUS_SUCCESS) status = summarise(job, timings, options->json);
    free(timings.milliseconds);
    return status;
}

Status command_bench(const Options *options) { return job_with(options, bench); }
