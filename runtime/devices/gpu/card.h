// An open card of either vendor, and the operations that `cuda` and `hip` share. A Vendor holds what differs.
//
// All work goes to one stream at a time. The card is current only within an operation, so the caller's own is left as
// it was.
#pragma once
#include "devices/gpu/driver.h"
#include "devices/replay/replay.h"

// Pinned memory in two halves: the host works on one while the card copies the other.
typedef struct {
    char *memory;          // NULL until the first copy
    DriverEvent copied[2]; // follows the last copy of each half
    int half;
    size_t used; // of that half, by uploads
} Staging;

typedef struct Card Card;

typedef struct {
    size_t card_bytes; // of the vendor's own structure, which embeds a Card first
    // Loads and starts the driver, which takes a noticeable time only once.
    gpk_error *(*open_driver)(Driver *driver);
    // Fills in the card's target (one of core/cards.h), processors and limits, or refuses it, and takes what `push`
    // needs.
    gpk_error *(*attach)(Card *card, int index);
    // Follows whether or not `attach` succeeded. May be NULL.
    void (*detach)(Card *card);
    // Make the card current for this thread, and restore what was. They are never nested.
    gpk_error *(*push)(Card *card);
    void (*pop)(Card *card);
    // Gives the program its `module`, and calls `card_find_kernels`. The card is current.
    gpk_error *(*load)(Card *card, Program *program);

    unsigned pinned_flags; // for all pinned memory
    uintptr_t launch_end;  // ends the options of a launch
    bool graphs_by_default;
    bool frees_queued_graphs; // the driver is known to let a graph finish before it frees it
} Vendor;

struct Card {
    Device base;
    const Vendor *vendor;
    Driver driver;
    int handle;
    int most_blocks;                 // in one launch
    int64_t most_threads;            // likewise
    DriverStream stream, own_stream; // the first is the second, until the user sets another
    DriverEvent handover;            // between streams; NULL until needed
    DriverEvent timers[TIMER_COUNT][2];
    Staging uploads, downloads;
    Replay replay;
    bool is_lost; // kept here, since only NVIDIA promises that its driver goes on saying so
};

#define CARD_CALL(card, function, ...) DRIVER_CALL(&(card)->driver, function, __VA_ARGS__)

static inline gpk_error *card_push(Card *card) {
    if (card->is_lost) return error_new(GPK_ERROR_DEVICE_LOST, "%s: " DRIVER_LOSS, card->driver.library->name);
    return card->vendor->push(card);
}

// Begins any operation but those of commands.c, behind the commands that were held back. `card_leave` follows.
static inline gpk_error *card_enter(Card *card) {
    TRY(replay_flush(&card->replay));
    return card_push(card);
}

// Passes on the outcome of the work in between. A pop fails only once the driver itself has, which the next push will
// report, and to report it here would lose what the work has made.
static inline gpk_error *card_leave(Card *card, gpk_error *outcome) {
    card->vendor->pop(card);
    card->is_lost |= gpk_error_status(outcome) == GPK_ERROR_DEVICE_LOST;
    return outcome;
}

// For freeing, which has nobody to report to: these give false if the card cannot be made current, and try even if it
// is lost. The second first drops the graphs, and then waits for queued work.
bool card_push_quietly(Card *card);
bool card_enter_idle(Card *card);

// card.c
gpk_error *card_count(const Vendor *vendor, int *count);
gpk_error *card_open(const Vendor *vendor, int index, Device **device);
void card_close(Device *device);
gpk_error *card_allocate(Device *device, uint64_t bytes, DeviceAddress *address);
void card_free(Device *device, DeviceAddress address);
gpk_error *card_map(Device *device, size_t bytes, void **memory, DeviceAddress *address);
void card_unmap(Device *device, void *memory);
gpk_error *card_available_memory(Device *device, uint64_t *bytes);
gpk_error *card_find_kernels(Card *card, Program *program);
gpk_error *card_load(Device *device, Program *program);
void card_unload(Device *device, Program *program);
gpk_error *card_wait(Device *device);
gpk_error *card_start_timer(Device *device, int timer);
gpk_error *card_stop_timer(Device *device, int timer, double *milliseconds);

// staging.c
gpk_error *card_upload(Device *device, DeviceAddress to, const void *from, uint64_t bytes);
gpk_error *card_download(Device *device, void *to, DeviceAddress from, uint64_t bytes);
gpk_error *card_upload_from(Device *device, DeviceAddress to, Conveyor from, uint64_t bytes);
gpk_error *card_download_to(Device *device, Conveyor to, DeviceAddress from, uint64_t bytes);
// The card is current.
void staging_free(Card *card, Staging *staging);

// streams.c
gpk_error *card_set_stream(Device *device, void *stream);
gpk_error *card_wait_for_all(Device *device);

// commands.c
extern const GraphDriver card_graphs;
gpk_error *card_launch(Device *device, const Launch *launch);
gpk_error *card_clear(Device *device, DeviceAddress to, uint64_t bytes);
gpk_error *card_copy(Device *device, DeviceAddress to, DeviceAddress from, uint64_t bytes);
gpk_error *card_flush(Device *device);

// The fields of a DeviceKind that are the same for every vendor.
#define CARD_OPERATIONS                                                                                                \
    .is_gpu = true, .pooled = true, .close = card_close, .allocate = card_allocate, .free = card_free,                 \
    .map = card_map, .unmap = card_unmap, .upload = card_upload, .download = card_download, .copy = card_copy,         \
    .clear = card_clear, .load = card_load, .unload = card_unload, .launch = card_launch, .flush = card_flush,         \
    .wait = card_wait, .set_stream = card_set_stream, .wait_for_all = card_wait_for_all,                               \
    .upload_from = card_upload_from, .download_to = card_download_to, .available_memory = card_available_memory,       \
    .start_timer = card_start_timer, .stop_timer = card_stop_timer
