#include "core/profile.h"
#include <stdlib.h>

typedef struct {
    gpk_kernel_profile public;
    const KernelDescriptor *kernel;
    gpk_counts counts;
} Row;

typedef struct {
    gpk_profile public; // first, so that either pointer serves for the other
    gpk_module *module; // holds the names
    gpk_counts counts;
    Row rows[];
} Profile;

static gpk_profile *create(gpk_module *module, size_t kernel_count, bool counts) {
    Profile *profile = calloc(1, sizeof *profile + kernel_count * sizeof(Row));
    if (!profile) return NULL;
    profile->module = module_retain(module);
    profile->public.counts = counts ? &profile->counts : NULL;
    return &profile->public;
}

gpk_profile *profile_new(const gpk_function *function) {
    return create(function->entry->module, function->program.code->kernel_count, function->device->kind->counts);
}

gpk_profile *profile_new_total(gpk_module *module, bool counts) {
    const ModuleDescriptor *descriptor = module_descriptor(module);
    size_t kernel_count = 0;
    for (int i = 0; i < descriptor->target_count; i++)
        for (int j = 0; j < descriptor->entry_count; j++) kernel_count += descriptor->targets[i].codes[j].kernel_count;
    return create(module, kernel_count, counts);
}

static Row *find_row(Profile *profile, const KernelDescriptor *kernel) {
    for (int i = 0; i < profile->public.kernel_count; i++)
        if (profile->rows[i].kernel == kernel) return &profile->rows[i];
    Row *row = &profile->rows[profile->public.kernel_count++];
    *row = (Row){{kernel->name, kernel->file, kernel->line}, kernel};
    row->public.counts = profile->public.counts ? &row->counts : NULL;
    return row;
}

static void add_counts(gpk_counts *total, const gpk_counts *more) {
    total->bytes_read += more->bytes_read;
    total->bytes_written += more->bytes_written;
    total->sector_bytes += more->sector_bytes;
    total->traffic_bytes += more->traffic_bytes;
    total->depth += more->depth;
    total->atomics += more->atomics;
    total->bank_conflicts += more->bank_conflicts;
}

static void add(gpk_profile *profile, const KernelDescriptor *kernel, uint64_t launches, double milliseconds,
                const gpk_counts *counts) {
    Row *row = find_row((Profile *)profile, kernel);
    row->public.launches += launches;
    row->public.milliseconds += milliseconds;
    add_counts(&row->counts, counts);
    profile->launches += launches;
    profile->milliseconds += milliseconds;
    add_counts(&((Profile *)profile)->counts, counts);
}

void profile_add(gpk_profile *total, const gpk_profile *more) {
    if (more->peak_bytes > total->peak_bytes) total->peak_bytes = more->peak_bytes;
    for (const Row *row = ((const Profile *)more)->rows, *end = row + more->kernel_count; row < end; row++)
        add(total, row->kernel, row->public.launches, row->public.milliseconds, &row->counts);
}

gpk_error *profile_launch(gpk_profile *profile, gpk_device *device, Launch launch) {
    gpk_counts counts = {0};
    double milliseconds = 0;
    launch.counts = profile->counts ? &counts : NULL;
    TRY(device->kind->start_timer(device->state, TIMER_KERNEL));
    TRY(device->kind->launch(device->state, &launch));
    TRY(device->kind->stop_timer(device->state, TIMER_KERNEL, &milliseconds));
    add(profile, launch.kernel, 1, milliseconds, &counts);
    return NULL;
}

const gpk_kernel_profile *gpk_profile_kernel(const gpk_profile *profile, int index) {
    return index >= 0 && index < profile->kernel_count ? &((const Profile *)profile)->rows[index].public : NULL;
}

void gpk_profile_free(gpk_profile *profile) {
    if (!profile) return;
    gpk_module_free(((Profile *)profile)->module);
    free(profile);
}
