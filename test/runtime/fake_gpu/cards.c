// The cards, and which of them is current.
#include "fake.h"
#include <stdio.h>
#include <string.h>

enum { MOST_CARDS = 8 };

static FakeCard cards[MOST_CARDS];
static int card_count = -1;
static _Thread_local FakeCard *chosen;

static void find_cards(void) {
    const char *list = setting("CARDS"), *module = setting("SIMULATE");
    if (!list) list = front.default_card;
    for (card_count = 0; *list && card_count < MOST_CARDS; list += *list == ',') {
        FakeCard *card = &cards[card_count];
        size_t length = strcspn(list, ",");
        snprintf(card->model, sizeof card->model, "%.*s", (int)length, list);
        card->handle = front.first_handle + card_count++;
        if (module) card->engine = engine_open(module, front.simulator);
        list += length;
    }
}

DriverResult fake_init(unsigned flags) {
    BEGIN();
    REQUIRE(flags == 0, "starting takes no flags");
    if (card_count < 0) find_cards();
    return card_count > 0 ? 0 : front.no_card;
}

__attribute__((destructor)) static void check_at_exit(void) {
    for (int i = 0; i < card_count; i++) {
        front.check_at_exit(&cards[i]);
        engine_close(cards[i].engine);
    }
}

FakeCard *card_of(int handle) {
    int index = handle - front.first_handle;
    REQUIRE(index >= 0 && index < card_count, "%d is not a card's handle", handle);
    return &cards[index];
}

static FakeCard *current(void) { return chosen || !front.starts_current || card_count <= 0 ? chosen : cards; }
bool card_is_current(const FakeCard *card) { return current() == card; }
void card_make_current(FakeCard *card) { chosen = card; }

FakeCard *current_card(void) {
    REQUIRE(current(), "no card is current");
    return current();
}

DriverResult fake_version(int *version) {
    BEGIN();
    *version = (int)number_setting("VERSION", front.version);
    return 0;
}

DriverResult fake_device_count(int *count) {
    BEGIN();
    REQUIRE(card_count >= 0, "the driver was not started");
    *count = card_count;
    return 0;
}

DriverResult fake_device_get(int *handle, int index) {
    BEGIN();
    *handle = card_of(front.first_handle + index)->handle;
    return 0;
}

DriverResult fake_device_name(char *name, int room, int handle) {
    BEGIN();
    snprintf(name, room, "Fake card %s", card_of(handle)->model);
    return 0;
}

DriverResult fake_device_memory(size_t *bytes, int handle) {
    BEGIN();
    card_of(handle);
    *bytes = number_setting("MEMORY", 1 << 30);
    return 0;
}
