// An open NVIDIA card, and the parts of `cuda_device` that have files of their own.
//
// All work goes to one stream of the card's primary context, which other CUDA libraries in the process share. The
// context is current only within an operation, so the caller's own is left as it was.
#pragma once
#include "devices/cuda/driver.h"
#include "devices/replay/replay.h"

// Pinned memory in two halves: the host works on one while the card copies the other.
typedef struct {
    char *memory;        // NULL until the first copy
    CudaEvent copied[2]; // follows the last copy of each half
    int half;
    size_t used; // of that half, by uploads
} Staging;

typedef struct {
    Device base;
    Driver driver;
    int handle;
    int capability; // 90 for sm_90
    int most_blocks;
    CudaContext context;
    CudaStream stream;
    CudaEvent timers[TIMER_COUNT][2];
    Staging uploads, downloads;
    Replay replay;
} Card;

#define CARD_CALL(card, function, ...) DRIVER_CALL(&(card)->driver, function, __VA_ARGS__)

static inline gpk_error *card_push(Card *card) { return CARD_CALL(card, context_push, card->context); }

// Begins any operation but those of commands.c, behind the commands that were held back. `card_leave` follows.
static inline gpk_error *card_enter(Card *card) {
    TRY(replay_flush(&card->replay));
    return card_push(card);
}

// Passes on the outcome of the work in between. A pop fails only once the driver itself has, which the next push will
// report, and to report it here would lose what the work has made.
static inline gpk_error *card_leave(Card *card, gpk_error *outcome) {
    CudaContext context;
    card->driver.context_pop(&context);
    return outcome;
}

// For freeing, which has nobody to report to: drops the graphs, enters and waits for queued work, or gives false.
bool card_enter_idle(Card *card);

// staging.c. The context is current for each of these.
gpk_error *staging_upload(Card *card, DeviceAddress to, const char *from, uint64_t bytes);
gpk_error *staging_download(Card *card, char *to, DeviceAddress from, uint64_t bytes);
void staging_free(Card *card, Staging *staging);

// kernels.c
int cuda_rate_target(const Device *device, const char *target);
gpk_error *cuda_load(Device *device, Program *program);
void cuda_unload(Device *device, Program *program);

// tensor_map.c
gpk_error *cuda_map_matrix(Device *device, const Matrix *matrix, void *map);

// commands.c
extern const GraphDriver cuda_graphs;
gpk_error *cuda_launch(Device *device, const Launch *launch);
gpk_error *cuda_clear(Device *device, DeviceAddress to, uint64_t bytes);
gpk_error *cuda_copy(Device *device, DeviceAddress to, DeviceAddress from, uint64_t bytes);
gpk_error *cuda_flush(Device *device);
