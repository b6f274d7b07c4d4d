#include "runner/cluster.h"
#include "runner/commands/commands.h"
#include "runner/progress.h"
#include "runner/team_job.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    size_t offset;
} Counter;

// clang-format off
#define COUNTER(field) {#field, offsetof(gpk_counts, field)}
// clang-format on
static const Counter counters[] = {COUNTER(bytes_read),    COUNTER(bytes_written), COUNTER(sector_bytes),
                                   COUNTER(traffic_bytes), COUNTER(depth),         COUNTER(atomics),
                                   COUNTER(bank_conflicts)};
enum { COUNTER_COUNT = sizeof counters / sizeof *counters };

static uint64_t count_of(const gpk_counts *counts, int counter) {
    return *(const uint64_t *)((const char *)counts + counters[counter].offset);
}

// ---- JSON ----

static json_t *with_counts(json_t *object, const gpk_counts *counts) {
    for (int i = 0; counts && i < COUNTER_COUNT; i++)
        json_object_set_new(object, counters[i].name, json_integer((json_int_t)count_of(counts, i)));
    return object;
}

static json_t *kernel_json(const gpk_kernel_profile *kernel) {
    return with_counts(json_pack("{ss ss si sI sf}", "name", kernel->name, "file", kernel->file, "line", kernel->line,
                                 "launches", (json_int_t)kernel->launches, "time_ms", kernel->milliseconds),
                       kernel->counts);
}

static json_t *profile_json(const TeamJob *job, const gpk_profile *profile) {
    json_t *kernels = json_array();
    for (int i = 0; i < profile->kernel_count; i++)
        json_array_append_new(kernels, kernel_json(gpk_profile_kernel(profile, i)));
    char *devices = team_job_devices(job);
    json_t *object = json_pack("{ss ss so sI sf sI sI sI}", "entry", job->entry->name, "device", devices, "kernels",
                               kernels, "launches", (json_int_t)profile->launches, "time_ms", profile->milliseconds,
                               "peak_bytes", (json_int_t)profile->peak_bytes, "passes", (json_int_t)profile->passes,
                               "pieces", (json_int_t)profile->pieces);
    free(devices);
    return with_counts(object, profile->counts);
}

// ---- The table. The source comes last, since a path may be of any width. ----

static int wider(int width, const char *text) { return (int)strlen(text) > width ? (int)strlen(text) : width; }

// A total is the widest figure of its column.
static int counter_width(const gpk_profile *profile, int counter) {
    return wider(snprintf(NULL, 0, "%" PRIu64, count_of(profile->counts, counter)), counters[counter].name);
}

static void print_row(const gpk_profile *profile, int name_width, const gpk_kernel_profile *row) {
    printf("%-*s  %8" PRIu64 "  %10.3f", name_width, row->name, row->launches, row->milliseconds);
    for (int i = 0; profile->counts && i < COUNTER_COUNT; i++)
        printf("  %*" PRIu64, counter_width(profile, i), count_of(row->counts, i));
    if (row->file) {
        fputs("  ", stdout);
        print_escaped(stdout, row->file);
        printf(":%d", row->line);
    }
    putchar('\n');
}

static void print_table(const gpk_profile *profile) {
    int name_width = wider(0, "kernel");
    for (int i = 0; i < profile->kernel_count; i++)
        name_width = wider(name_width, gpk_profile_kernel(profile, i)->name);
    printf("%-*s  %8s  %10s", name_width, "kernel", "launches", "time_ms");
    for (int i = 0; profile->counts && i < COUNTER_COUNT; i++)
        printf("  %*s", counter_width(profile, i), counters[i].name);
    puts("  source");

    for (int i = 0; i < profile->kernel_count; i++) print_row(profile, name_width, gpk_profile_kernel(profile, i));
    gpk_kernel_profile total = {"total", .launches = profile->launches, .milliseconds = profile->milliseconds,
                                .counts = profile->counts};
    print_row(profile, name_width, &total);
    printf("peak memory: %" PRIu64 " bytes\n", profile->peak_bytes);
    if (profile->passes > 0) printf("passes: %" PRIu64 ", pieces: %" PRIu64 "\n", profile->passes, profile->pieces);
}

static gpk_error *drop(const gpk_store *store, uint64_t first, uint64_t count, const void *elements) {
    (void)store, (void)first, (void)count, (void)elements;
    return NULL;
}

static Status profile_call(TeamJob *job, const Options *options) {
    gpk_profile *profile = NULL;
    for (int i = 0; i < job->entry->result_count; i++) job->delivery.stores[i]->write = drop;
    progress_begin("profiling", job->entry->name);
    Status status = team_job_call(job, &profile);
    progress_end();
    if (status == STATUS_SUCCESS && cluster_is_first()) {
        if (options->json)
            status = print_json(profile_json(job, profile));
        else
            print_table(profile);
    }
    gpk_profile_free(profile);
    return status;
}

Status command_profile(const Options *options) { return team_job_with(options, profile_call); }
