// Opening a card, its memory, its kernels and its timers.
#include "devices/gpu/card.h"
#include <stdlib.h>
#include <string.h>

// ---- Opening and closing ----

gpk_error *card_count(const Vendor *vendor, int *count) {
    Driver driver;
    int found = 0;
    TRY(vendor->open_driver(&driver));
    TRY(DRIVER_CALL(&driver, device_count, &found));
    *count = found;
    return found > 0 ? NULL : driver_check(&driver, DRIVER_NO_DEVICE, "device_count");
}

static gpk_error *describe(Card *card, int index) {
    Device *base = &card->base;
    size_t memory = 0;
    TRY(CARD_CALL(card, device_get, &card->handle, index));
    TRY(CARD_CALL(card, device_name, base->description, sizeof base->description - 1, card->handle));
    TRY(CARD_CALL(card, device_memory, &memory, card->handle));
    base->memory_bytes = memory;
    return NULL;
}

static gpk_error *create_stream_and_timers(Card *card) {
    TRY(CARD_CALL(card, stream_create, &card->own_stream, DRIVER_STREAM_NON_BLOCKING));
    card->stream = card->own_stream;
    for (int i = 0; i < 2 * TIMER_COUNT; i++) TRY(CARD_CALL(card, event_create, &card->timers[i / 2][i % 2], 0));
    return NULL;
}

static gpk_error *start(Card *card, int index) {
    TRY(replay_open(&card->replay, &card_graphs, &card->base, card->vendor->graphs_by_default));
    TRY(card->vendor->open_driver(&card->driver));
    TRY(describe(card, index));
    TRY(card->vendor->attach(card, index));
    TRY(card_enter(card));
    return card_leave(card, create_stream_and_timers(card));
}

bool card_push_quietly(Card *card) {
    gpk_error *error = card->vendor->push(card);
    bool is_current = !error;
    gpk_error_free(error);
    return is_current;
}

bool card_enter_idle(Card *card) {
    replay_forget(&card->replay);
    if (!card_push_quietly(card)) return false;
    if (card->own_stream) card->driver.stream_wait(card->stream);
    return true;
}

void card_close(Device *device) {
    Card *card = (Card *)device;
    replay_close(&card->replay);
    if (card->own_stream && card_enter_idle(card)) {
        staging_free(card, &card->uploads);
        staging_free(card, &card->downloads);
        for (int i = 0; i < 2 * TIMER_COUNT; i++)
            if (card->timers[i / 2][i % 2]) card->driver.event_destroy(card->timers[i / 2][i % 2]);
        if (card->handover) card->driver.event_destroy(card->handover);
        card->driver.stream_destroy(card->own_stream);
        card_leave(card, NULL);
    }
    if (card->vendor->detach) card->vendor->detach(card);
    free(card);
}

gpk_error *card_open(const Vendor *vendor, int index, Device **device) {
    Card *card = calloc(1, vendor->card_bytes);
    if (!card) return error_no_host_memory();
    card->vendor = vendor;
    gpk_error *error = start(card, index);
    if (error) {
        card_close(&card->base);
        return error;
    }
    *device = &card->base;
    return NULL;
}

// ---- Memory ----

gpk_error *card_allocate(Device *device, uint64_t bytes, DeviceAddress *address) {
    Card *card = (Card *)device;
    DriverPointer pointer = 0;
    TRY(card_enter(card));
    gpk_error *error = card_leave(card, CARD_CALL(card, memory_allocate, &pointer, bytes ? bytes : 1));
    *address = pointer;
    return error;
}

void card_free(Device *device, DeviceAddress address) {
    Card *card = (Card *)device;
    if (!card_enter_idle(card)) return;
    card->driver.memory_free(address);
    card_leave(card, NULL);
}

void card_unmap(Device *device, void *memory) {
    Card *card = (Card *)device;
    if (!card_enter_idle(card)) return;
    card->driver.pinned_free(memory);
    card_leave(card, NULL);
}

gpk_error *card_map(Device *device, size_t bytes, void **memory, DeviceAddress *address) {
    Card *card = (Card *)device;
    DriverPointer pointer = 0;
    void *pinned = NULL;
    TRY(card_enter(card));
    gpk_error *error =
        CARD_CALL(card, pinned_allocate, &pinned, bytes, DRIVER_PINNED_MAPPED | card->vendor->pinned_flags);
    if (error) return card_leave(card, error);
    error = card_leave(card, CARD_CALL(card, pinned_address, &pointer, pinned, 0));
    if (error) {
        card_unmap(device, pinned);
        return error;
    }
    *memory = memset(pinned, 0, bytes);
    *address = pointer;
    return NULL;
}

gpk_error *card_available_memory(Device *device, uint64_t *bytes) {
    Card *card = (Card *)device;
    size_t left = 0, total = 0;
    TRY(card_enter(card));
    gpk_error *error = card_leave(card, CARD_CALL(card, memory_left, &left, &total));
    *bytes = left;
    return error;
}

// ---- Kernels ----

gpk_error *card_find_kernels(Card *card, Program *program) {
    for (int i = 0; i < program->code->kernel_count; i++) {
        DriverFunction function = NULL;
        TRY(CARD_CALL(card, module_function, &function, program->module, program->code->kernels[i].name));
        program->kernels[i] = function;
    }
    return NULL;
}

gpk_error *card_load(Device *device, Program *program) {
    Card *card = (Card *)device;
    if (program->code->kernel_count == 0) return NULL;
    if (program->code->device_code.size == 0)
        return error_new(GPK_ERROR_MODULE, "the module has kernels but no code for them");
    TRY(card_enter(card));
    return card_leave(card, card->vendor->load(card, program));
}

void card_unload(Device *device, Program *program) {
    Card *card = (Card *)device;
    if (!program->module || !card_enter_idle(card)) return;
    card->driver.module_unload(program->module);
    card_leave(card, NULL);
}

// ---- Waiting and timing ----

gpk_error *card_wait(Device *device) {
    Card *card = (Card *)device;
    TRY(card_enter(card));
    return card_leave(card, CARD_CALL(card, stream_wait, card->stream));
}

gpk_error *card_start_timer(Device *device, int timer) {
    Card *card = (Card *)device;
    TRY(card_enter(card));
    return card_leave(card, CARD_CALL(card, event_record, card->timers[timer][0], card->stream));
}

static gpk_error *measure(Card *card, const DriverEvent *events, double *milliseconds) {
    float elapsed = 0;
    TRY(CARD_CALL(card, event_record, events[1], card->stream));
    TRY(CARD_CALL(card, event_wait, events[1]));
    TRY(CARD_CALL(card, event_elapsed, &elapsed, events[0], events[1]));
    *milliseconds = elapsed;
    return NULL;
}

gpk_error *card_stop_timer(Device *device, int timer, double *milliseconds) {
    Card *card = (Card *)device;
    TRY(card_enter(card));
    return card_leave(card, measure(card, card->timers[timer], milliseconds));
}
