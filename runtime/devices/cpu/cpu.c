// The host's own processor. A launch's blocks, and large copies, are shared out among a crew of threads.
#include "core/host_program.h"
#include "devices/cpu/crew.h"
#include "devices/host.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    VECTOR_BYTES = 16,
    CACHE_LINE_BYTES = 64,
    HUGE_PAGE_BYTES = 2 << 20,
    COPIED_PIECE_BYTES = 1 << 20,
};

typedef struct {
    HostDevice host;
    Crew *crew;
} Cpu;

// From the plainest to the best. `cpu` is the plainest for the kind of machine that built the module.
static const char *const targets[] = {"cpu", "aarch64", "x86-64-v3", "x86-64-v4"};
enum { TARGET_COUNT = sizeof targets / sizeof *targets };

static int cpu_rate_target(const Device *device, const char *target) {
    (void)device;
    for (int i = 0; i < TARGET_COUNT; i++)
        if (strcmp(target, targets[i]) == 0 && (i == 0 || host_processor_runs(target))) return i + 1;
    return 0;
}

static gpk_error *cpu_open(int index, Device **device) {
    (void)index;
    Crew *crew;
    TRY(crew_create(&crew));
    Cpu *cpu = malloc(sizeof *cpu);
    if (!cpu) {
        crew_destroy(crew);
        return error_no_host_memory();
    }
    int threads = crew_size(crew), best = TARGET_COUNT - 1;
    *cpu = (Cpu){{{.processors = threads}}, crew};
    Device *base = *device = &cpu->host.base;
    while (!cpu_rate_target(base, targets[best])) best--;
    snprintf(base->target, sizeof base->target, "%s", targets[best]);
    snprintf(base->description, sizeof base->description, "this processor, on %d thread%s", threads,
             threads > 1 ? "s" : "");
    return NULL;
}

static void cpu_close(Device *device) {
    crew_destroy(((Cpu *)device)->crew);
    free(device);
}

// Huge pages save a large array most of its page faults and TLB misses.
static gpk_error *cpu_allocate(Device *device, uint64_t bytes, DeviceAddress *address) {
    (void)device;
    bool is_large = bytes >= UINT64_C(2) * HUGE_PAGE_BYTES;
    void *memory = host_allocate((bytes + VECTOR_BYTES - 1) / VECTOR_BYTES * VECTOR_BYTES,
                                 is_large ? HUGE_PAGE_BYTES : CACHE_LINE_BYTES);
    if (!memory) return error_no_host_memory();
    if (is_large) madvise(memory, bytes, MADV_HUGEPAGE);
    *address = (uintptr_t)memory;
    return NULL;
}

static void cpu_free(Device *device, DeviceAddress address) {
    (void)device;
    free(host_pointer(address));
}

typedef struct {
    char *to;
    const char *from; // NULL for zeros
    uint64_t bytes;
} Transfer;

static void transfer_pieces(const void *context, int64_t first, int64_t end, int64_t worker) {
    (void)worker;
    const Transfer *transfer = context;
    uint64_t start = (uint64_t)first * COPIED_PIECE_BYTES, stop = (uint64_t)end * COPIED_PIECE_BYTES;
    if (stop > transfer->bytes) stop = transfer->bytes;
    if (transfer->from)
        memcpy(transfer->to + start, transfer->from + start, stop - start);
    else
        memset(transfer->to + start, 0, stop - start);
}

static gpk_error *transfer(Device *device, void *to, const void *from, uint64_t bytes) {
    int64_t pieces = 1 + (int64_t)((bytes - 1) / COPIED_PIECE_BYTES);
    crew_run(((Cpu *)device)->crew, transfer_pieces, &(Transfer){to, from, bytes}, pieces);
    return NULL;
}

static gpk_error *cpu_upload(Device *device, DeviceAddress to, const void *from, uint64_t bytes) {
    return transfer(device, host_pointer(to), from, bytes);
}

static gpk_error *cpu_download(Device *device, void *to, DeviceAddress from, uint64_t bytes) {
    return transfer(device, to, host_pointer(from), bytes);
}

static gpk_error *cpu_copy(Device *device, DeviceAddress to, DeviceAddress from, uint64_t bytes) {
    return transfer(device, host_pointer(to), host_pointer(from), bytes);
}

static gpk_error *cpu_clear(Device *device, DeviceAddress to, uint64_t bytes) {
    return transfer(device, host_pointer(to), NULL, bytes);
}

typedef struct {
    const Launch *launch;
    int64_t first, end, worker;
} Blocks;

static void call_kernel(void *context) {
    const Blocks *blocks = context;
    ((CpuKernel *)blocks->launch->handle)(blocks->launch->arguments, blocks->first, blocks->end, blocks->worker);
}

// Once a check has failed, the rest of the launch is of no use.
static void run_blocks(const void *context, int64_t first, int64_t end, int64_t worker) {
    const Launch *launch = context;
    const KernelStatus *status = host_pointer(launch->arguments[0]);
    if (!__atomic_load_n(&status->failed, __ATOMIC_RELAXED))
        interrupt_run(launch->interruption, call_kernel, &(Blocks){launch, first, end, worker});
}

static gpk_error *cpu_launch(Device *device, const Launch *launch) {
    crew_run(((Cpu *)device)->crew, run_blocks, launch, launch->blocks);
    return interrupt_check(launch->interruption);
}

static void cpu_signal_workers(Device *device, int signal) { crew_signal(((Cpu *)device)->crew, signal); }

const DeviceKind cpu_device = {
    .name = "cpu",
    .pooled = true,
    .shares_buffers = true,
    .count = host_count,
    .open = cpu_open,
    .close = cpu_close,
    .rate_target = cpu_rate_target,
    .allocate = cpu_allocate,
    .free = cpu_free,
    .available_memory = host_available_memory,
    .map = host_map,
    .unmap = host_unmap,
    .upload = cpu_upload,
    .download = cpu_download,
    .copy = cpu_copy,
    .clear = cpu_clear,
    .load = host_load,
    .unload = host_unload,
    .launch = cpu_launch,
    .flush = host_wait,
    .wait = host_wait,
    .signal_workers = cpu_signal_workers,
    .start_timer = host_start_timer,
    .stop_timer = host_stop_timer,
};
