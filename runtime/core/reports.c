#include "core/reports.h"
#include <stdlib.h>

enum { LOG_SLOTS = 1 << 18 };

uint64_t reports_length(const SiteDescriptor *site) {
    uint64_t slots = 1;
    for (int i = 0; i < site->piece_count; i++)
        if (!site->pieces[i].text) slots += site->pieces[i].type.rank + 1;
    return slots;
}

static uint64_t longest_report(const CodeDescriptor *code) {
    uint64_t longest = 1;
    for (int i = 0; i < code->site_count; i++)
        if (reports_length(&code->sites[i]) > longest) longest = reports_length(&code->sites[i]);
    return longest;
}

static bool any_kernel_prints(const CodeDescriptor *code) {
    for (int i = 0; i < code->kernel_count; i++)
        if (code->kernels[i].prints) return true;
    return false;
}

// Kernels find zeros in the part of the log that was in use.
static gpk_error *rewind_status(Reports *reports, const KernelStatus *status, uint64_t used_slots) {
    gpk_device *device = reports->device;
    if (used_slots > 0) TRY(device->kind->clear(device->state, reports->fresh.log, used_slots * sizeof(Slot)));
    return device->kind->upload(device->state, reports->status->address, status, sizeof *status);
}

gpk_error *reports_open(Reports *reports, gpk_device *device, const CodeDescriptor *code) {
    reports->device = device;
    if (code->kernel_count == 0) return NULL;
    void *failure = NULL;
    TRY(device->kind->map(device->state, longest_report(code) * sizeof(Slot), &failure, &reports->fresh.failure));
    reports->failure = failure;
    TRY(pool_take(&device->pool, sizeof(KernelStatus), &reports->status));
    if (any_kernel_prints(code)) {
        TRY(pool_take(&device->pool, LOG_SLOTS * sizeof(Slot), &reports->log));
        reports->fresh.log = reports->log->address;
        reports->fresh.log_capacity = LOG_SLOTS;
    }
    return rewind_status(reports, &reports->fresh, reports->fresh.log_capacity);
}

void reports_close(Reports *reports) {
    gpk_device *device = reports->device;
    if (!device) return;
    if (reports->failure) device->kind->unmap(device->state, reports->failure);
    pool_give(&device->pool, reports->status);
    pool_give(&device->pool, reports->log);
}

gpk_error *reports_reset(Reports *reports) {
    if (!reports->is_stale || !reports->status) return NULL;
    TRY(gpk_device_synchronize(reports->device));
    reports->failure[0] = 0;
    TRY(rewind_status(reports, &reports->fresh, reports->fresh.log_capacity));
    reports->is_stale = false;
    return NULL;
}

const Slot *reports_failure(const Reports *reports) {
    return reports->failure && reports->failure[0] ? reports->failure : NULL;
}

gpk_error *reports_take_log(Reports *reports, Log *log) {
    gpk_device *device = reports->device;
    KernelStatus status;
    *log = (Log){0};
    TRY(device->kind->download(device->state, &status, reports->status->address, sizeof status));
    if (status.log_used == 0) return NULL;

    log->claimed = status.log_used;
    log->count = status.log_used < LOG_SLOTS ? status.log_used : LOG_SLOTS;
    log->slots = malloc(log->count * sizeof(Slot));
    if (!log->slots) return error_no_host_memory();
    TRY(device->kind->download(device->state, log->slots, reports->fresh.log, log->count * sizeof(Slot)));
    status.log_used = 0;
    return rewind_status(reports, &status, log->count);
}
