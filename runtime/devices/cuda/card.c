// The `cuda` kind: opening a card, its memory, and its timers.
#include "devices/cuda/card.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OLDEST_CAPABILITY = 75 };

// ---- Opening and closing ----

static gpk_error *cuda_count(int *count) {
    Driver driver;
    int found = 0;
    TRY(driver_open(&driver));
    TRY(DRIVER_CALL(&driver, device_count, &found));
    *count = found;
    return found > 0 ? NULL : driver_check(&driver, DRIVER_NO_DEVICE, "device_count");
}

enum { HOPPER = 90 }; // whose fastest products need PTX that runs on no other card

static gpk_error *describe(Card *card, int index) {
    Device *base = &card->base;
    int major = 0, minor = 0;
    size_t memory = 0;
    TRY(CARD_CALL(card, device_get, &card->handle, index));
    TRY(CARD_CALL(card, device_name, base->description, sizeof base->description - 1, card->handle));
    TRY(CARD_CALL(card, device_memory, &memory, card->handle));
    TRY(CARD_CALL(card, device_attribute, &base->processors, DRIVER_PROCESSORS, card->handle));
    TRY(CARD_CALL(card, device_attribute, &card->most_blocks, DRIVER_MOST_BLOCKS, card->handle));
    TRY(CARD_CALL(card, device_attribute, &base->shared_limit, DRIVER_SHARED_LIMIT, card->handle));
    TRY(CARD_CALL(card, device_attribute, &major, DRIVER_CAPABILITY_MAJOR, card->handle));
    TRY(CARD_CALL(card, device_attribute, &minor, DRIVER_CAPABILITY_MINOR, card->handle));
    base->memory_bytes = memory;
    card->capability = 10 * major + minor;
    snprintf(base->target, sizeof base->target, "sm_%d%s", card->capability, card->capability == HOPPER ? "a" : "");
    if (card->capability >= OLDEST_CAPABILITY) return NULL;
    return error_new(GPK_ERROR_DEVICE, "cuda:%d (%s) is %s, and gpk needs sm_%d or later: use the device cpu", index,
                     base->description, base->target, OLDEST_CAPABILITY);
}

static gpk_error *create_stream_and_timers(Card *card) {
    TRY(CARD_CALL(card, stream_create, &card->stream, DRIVER_STREAM_NON_BLOCKING));
    for (int i = 0; i < 2 * TIMER_COUNT; i++) TRY(CARD_CALL(card, event_create, &card->timers[i / 2][i % 2], 0));
    return NULL;
}

static gpk_error *start(Card *card, int index) {
    TRY(replay_open(&card->replay, &cuda_graphs, &card->base));
    TRY(driver_open(&card->driver));
    TRY(describe(card, index));
    TRY(CARD_CALL(card, context_retain, &card->context, card->handle));
    TRY(card_enter(card));
    return card_leave(card, create_stream_and_timers(card));
}

bool card_enter_idle(Card *card) {
    replay_forget(&card->replay);
    if (card->driver.context_push(card->context) != 0) return false;
    if (card->stream) card->driver.stream_wait(card->stream);
    return true;
}

static void cuda_close(Device *device) {
    Card *card = (Card *)device;
    replay_close(&card->replay);
    if (card->stream && card_enter_idle(card)) {
        staging_free(card, &card->uploads);
        staging_free(card, &card->downloads);
        for (int i = 0; i < 2 * TIMER_COUNT; i++)
            if (card->timers[i / 2][i % 2]) card->driver.event_destroy(card->timers[i / 2][i % 2]);
        card->driver.stream_destroy(card->stream);
        card_leave(card, NULL);
    }
    if (card->context) card->driver.context_release(card->handle);
    free(card);
}

static gpk_error *cuda_open(int index, Device **device) {
    Card *card = calloc(1, sizeof *card);
    if (!card) return error_no_host_memory();
    gpk_error *error = start(card, index);
    if (error) {
        cuda_close(&card->base);
        return error;
    }
    *device = &card->base;
    return NULL;
}

// ---- Memory ----

static gpk_error *cuda_allocate(Device *device, uint64_t bytes, DeviceAddress *address) {
    Card *card = (Card *)device;
    CudaPointer pointer = 0;
    TRY(card_enter(card));
    gpk_error *error = card_leave(card, CARD_CALL(card, memory_allocate, &pointer, bytes ? bytes : 1));
    *address = pointer;
    return error;
}

static void cuda_free(Device *device, DeviceAddress address) {
    Card *card = (Card *)device;
    if (!card_enter_idle(card)) return;
    card->driver.memory_free(address);
    card_leave(card, NULL);
}

static void cuda_unmap(Device *device, void *memory) {
    Card *card = (Card *)device;
    if (!card_enter_idle(card)) return;
    card->driver.pinned_free(memory);
    card_leave(card, NULL);
}

static gpk_error *cuda_map(Device *device, size_t bytes, void **memory, DeviceAddress *address) {
    Card *card = (Card *)device;
    CudaPointer pointer = 0;
    void *pinned = NULL;
    TRY(card_enter(card));
    gpk_error *error = CARD_CALL(card, pinned_allocate, &pinned, bytes, DRIVER_PINNED_MAPPED);
    if (error) return card_leave(card, error);
    error = card_leave(card, CARD_CALL(card, pinned_address, &pointer, pinned, 0));
    if (error) {
        cuda_unmap(device, pinned);
        return error;
    }
    *memory = memset(pinned, 0, bytes);
    *address = pointer;
    return NULL;
}

static gpk_error *cuda_upload(Device *device, DeviceAddress to, const void *from, uint64_t bytes) {
    Card *card = (Card *)device;
    TRY(card_enter(card));
    return card_leave(card, staging_upload(card, to, from, bytes));
}

static gpk_error *cuda_download(Device *device, void *to, DeviceAddress from, uint64_t bytes) {
    Card *card = (Card *)device;
    TRY(card_enter(card));
    return card_leave(card, staging_download(card, to, from, bytes));
}

// ---- Waiting and timing ----

static gpk_error *cuda_wait(Device *device) {
    Card *card = (Card *)device;
    TRY(card_enter(card));
    return card_leave(card, CARD_CALL(card, stream_wait, card->stream));
}

static gpk_error *cuda_start_timer(Device *device, int timer) {
    Card *card = (Card *)device;
    TRY(card_enter(card));
    return card_leave(card, CARD_CALL(card, event_record, card->timers[timer][0], card->stream));
}

static gpk_error *measure(Card *card, const CudaEvent *events, double *milliseconds) {
    float elapsed = 0;
    TRY(CARD_CALL(card, event_record, events[1], card->stream));
    TRY(CARD_CALL(card, event_wait, events[1]));
    TRY(CARD_CALL(card, event_elapsed, &elapsed, events[0], events[1]));
    *milliseconds = elapsed;
    return NULL;
}

static gpk_error *cuda_stop_timer(Device *device, int timer, double *milliseconds) {
    Card *card = (Card *)device;
    TRY(card_enter(card));
    return card_leave(card, measure(card, card->timers[timer], milliseconds));
}

const DeviceKind cuda_device = {
    .name = "cuda",
    .is_gpu = true,
    .pooled = true,
    .count = cuda_count,
    .open = cuda_open,
    .close = cuda_close,
    .rate_target = cuda_rate_target,
    .allocate = cuda_allocate,
    .free = cuda_free,
    .map = cuda_map,
    .unmap = cuda_unmap,
    .upload = cuda_upload,
    .download = cuda_download,
    .copy = cuda_copy,
    .clear = cuda_clear,
    .load = cuda_load,
    .unload = cuda_unload,
    .launch = cuda_launch,
    .map_matrix = cuda_map_matrix,
    .flush = cuda_flush,
    .wait = cuda_wait,
    .start_timer = cuda_start_timer,
    .stop_timer = cuda_stop_timer,
};
