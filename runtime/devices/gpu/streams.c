// Sharing a card with other libraries: running on their streams, and waiting for their work.
#include "devices/gpu/card.h"

// The device's work stays in one order, on which its pool and its staging buffers rely.
static gpk_error *hand_over(Card *card, DriverStream stream) {
    DriverEvent event = card->handover;
    if (!event) TRY(CARD_CALL(card, event_create, &event, DRIVER_EVENT_UNTIMED));
    card->handover = event;
    TRY(CARD_CALL(card, event_record, event, card->stream));
    TRY(CARD_CALL(card, stream_follow, stream, event, 0));
    card->stream = stream;
    return NULL;
}

gpk_error *card_set_stream(Device *device, void *stream) {
    Card *card = (Card *)device;
    if (stream == card->stream) return NULL;
    TRY(card_enter(card));
    return card_leave(card, hand_over(card, stream));
}

gpk_error *card_wait_for_all(Device *device) {
    Card *card = (Card *)device;
    TRY(card_enter(card));
    return card_leave(card, driver_check(&card->driver, card->driver.card_wait(), "card_wait"));
}
