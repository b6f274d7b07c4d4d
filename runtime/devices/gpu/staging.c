// Copies between the host and the card go through small pinned buffers. The card reaches those several times faster
// than ordinary memory, and pinning the caller's own memory would cost more than the copy.
#include "devices/gpu/card.h"
#include <string.h>

enum { HALF_BYTES = CONVEYED_BYTES };

static gpk_error *prepare(Card *card, Staging *staging) {
    if (staging->memory) return NULL;
    for (int i = 0; i < 2; i++) {
        DriverEvent event = staging->copied[i];
        if (!event) TRY(CARD_CALL(card, event_create, &event, DRIVER_EVENT_UNTIMED));
        staging->copied[i] = event;
    }
    void *memory = NULL;
    TRY(CARD_CALL(card, pinned_allocate, &memory, 2 * (size_t)HALF_BYTES, card->vendor->pinned_flags));
    staging->memory = memory;
    return NULL;
}

void staging_free(Card *card, Staging *staging) {
    for (int i = 0; i < 2; i++)
        if (staging->copied[i]) card->driver.event_destroy(staging->copied[i]);
    if (staging->memory) card->driver.pinned_free(staging->memory);
}

static size_t piece_bytes(uint64_t left) { return left < HALF_BYTES ? left : HALF_BYTES; }
static char *half_memory(const Staging *staging, int half) { return staging->memory + (size_t)half * HALF_BYTES; }

static gpk_error *change_half(Card *card, Staging *staging) {
    TRY(CARD_CALL(card, event_record, staging->copied[staging->half], card->stream));
    TRY(CARD_CALL(card, event_wait, staging->copied[!staging->half]));
    staging->half = !staging->half;
    staging->used = 0;
    return NULL;
}

// Small uploads share a half, so that a host loop which writes elements seldom waits.
static gpk_error *upload(Card *card, DeviceAddress to, Conveyor from, uint64_t bytes) {
    Staging *staging = &card->uploads;
    TRY(prepare(card, staging));
    for (uint64_t done = 0; done < bytes; done += HALF_BYTES) {
        size_t piece = piece_bytes(bytes - done);
        if (piece > HALF_BYTES - staging->used) TRY(change_half(card, staging));
        char *place = half_memory(staging, staging->half) + staging->used;
        TRY(from.move(from.context, place, done, piece));
        staging->used += (piece + GPK_ALIGNMENT - 1) / GPK_ALIGNMENT * GPK_ALIGNMENT;
        TRY(CARD_CALL(card, copy_to_device, to + done, place, piece, card->stream));
    }
    return NULL;
}

static gpk_error *request(Card *card, int half, DeviceAddress from, uint64_t left) {
    TRY(CARD_CALL(card, copy_to_host, half_memory(&card->downloads, half), from, piece_bytes(left), card->stream));
    return CARD_CALL(card, event_record, card->downloads.copied[half], card->stream);
}

static gpk_error *download(Card *card, Conveyor to, DeviceAddress from, uint64_t bytes) {
    Staging *staging = &card->downloads;
    TRY(prepare(card, staging));
    TRY(request(card, 0, from, bytes));
    int half = 0;
    for (uint64_t done = 0; done < bytes; done += HALF_BYTES, half = !half) {
        uint64_t next = done + HALF_BYTES;
        if (next < bytes) TRY(request(card, !half, from + next, bytes - next));
        TRY(CARD_CALL(card, event_wait, staging->copied[half]));
        TRY(to.move(to.context, half_memory(staging, half), done, piece_bytes(bytes - done)));
    }
    return NULL;
}

gpk_error *card_upload_from(Device *device, DeviceAddress to, Conveyor from, uint64_t bytes) {
    Card *card = (Card *)device;
    TRY(card_enter(card));
    return card_leave(card, upload(card, to, from, bytes));
}

gpk_error *card_download_to(Device *device, Conveyor to, DeviceAddress from, uint64_t bytes) {
    Card *card = (Card *)device;
    TRY(card_enter(card));
    return card_leave(card, download(card, to, from, bytes));
}

// ---- Ordinary memory as a conveyor ----

static gpk_error *copy_from(const void *from, void *pinned, uint64_t offset, size_t bytes) {
    memcpy(pinned, (const char *)from + offset, bytes);
    return NULL;
}

static gpk_error *copy_to(const void *to, void *pinned, uint64_t offset, size_t bytes) {
    memcpy((char *)to + offset, pinned, bytes);
    return NULL;
}

gpk_error *card_upload(Device *device, DeviceAddress to, const void *from, uint64_t bytes) {
    return card_upload_from(device, to, (Conveyor){copy_from, from}, bytes);
}

gpk_error *card_download(Device *device, void *to, DeviceAddress from, uint64_t bytes) {
    return card_download_to(device, (Conveyor){copy_to, to}, from, bytes);
}
