// The memory through which an entry's kernels report a failure and print: the KernelStatus of abi.h.
//
// The failure lies in mapped memory, so after a wait it is seen without a copy. Nothing here is touched again while
// kernels neither fail nor print.
#pragma once
#include "core/open_device.h"

typedef struct {
    gpk_device *device;
    KernelStatus fresh; // what the status holds before any kernel has reported
    Buffer *status, *log;
    Slot *failure;
    bool is_stale; // the device may hold reports that nobody will read, so a reset is due
} Reports;

// A stretch of the log.
typedef struct {
    Slot *slots;      // from malloc
    uint64_t count;   // of slots
    uint64_t claimed; // by every `print`, those that did not fit included
} Log;

// `reports` starts zeroed. An entry with no kernels needs no memory, and one whose kernels do not print has no log.
gpk_error *reports_open(Reports *reports, gpk_device *device, const CodeDescriptor *code);
void reports_close(Reports *reports);
// Makes stale reports fresh.
gpk_error *reports_reset(Reports *reports);
// The report of the first check that failed, or NULL. It is complete only after a wait.
const Slot *reports_failure(const Reports *reports);
// Waits, and empties the log into `log`, whose slots the caller frees whatever the outcome.
gpk_error *reports_take_log(Reports *reports, Log *log);

// The slots of a site's report, with the one that names the site.
uint64_t reports_length(const SiteDescriptor *site);
