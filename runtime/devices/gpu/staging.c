// Copies between the host and the card go through small pinned buffers. The card reaches those several times faster
// than ordinary memory, and pinning the caller's own memory would cost more than the copy.
#include "devices/gpu/card.h"
#include <string.h>

enum { HALF_BYTES = 1 << 20 };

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
gpk_error *staging_upload(Card *card, DeviceAddress to, const char *from, uint64_t bytes) {
    Staging *staging = &card->uploads;
    TRY(prepare(card, staging));
    for (uint64_t done = 0; done < bytes; done += HALF_BYTES) {
        size_t piece = piece_bytes(bytes - done);
        if (piece > HALF_BYTES - staging->used) TRY(change_half(card, staging));
        char *place = half_memory(staging, staging->half) + staging->used;
        memcpy(place, from + done, piece);
        staging->used += piece;
        TRY(CARD_CALL(card, copy_to_device, to + done, place, piece, card->stream));
    }
    return NULL;
}

static gpk_error *request(Card *card, int half, DeviceAddress from, uint64_t left) {
    TRY(CARD_CALL(card, copy_to_host, half_memory(&card->downloads, half), from, piece_bytes(left), card->stream));
    return CARD_CALL(card, event_record, card->downloads.copied[half], card->stream);
}

gpk_error *staging_download(Card *card, char *to, DeviceAddress from, uint64_t bytes) {
    Staging *staging = &card->downloads;
    TRY(prepare(card, staging));
    TRY(request(card, 0, from, bytes));
    int half = 0;
    for (uint64_t done = 0; done < bytes; done += HALF_BYTES, half = !half) {
        uint64_t next = done + HALF_BYTES;
        if (next < bytes) TRY(request(card, !half, from + next, bytes - next));
        TRY(CARD_CALL(card, event_wait, staging->copied[half]));
        memcpy(to + done, half_memory(staging, half), piece_bytes(bytes - done));
    }
    return NULL;
}
