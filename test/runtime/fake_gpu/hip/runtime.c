// What makes the stand-in AMD's: its statuses, attributes and properties, and a current card in place of contexts.
#include "hip/front.h"
#include <string.h>

static const Status statuses[] = {
    {2, "hipErrorOutOfMemory", "out of memory"},
    {209, "hipErrorNoBinaryForGpu", "no code suits the card"},
    {901, "hipErrorStreamCaptureInvalidated", "the capture was spoilt"},
    {999, "hipErrorUnknown", "a planted failure"},
    {0},
};

const char *hipGetErrorName(DriverResult result) {
    const char *name;
    describe_status(statuses, result, &name, &(const char *){0});
    return name;
}

const char *hipGetErrorString(DriverResult result) {
    const char *text;
    describe_status(statuses, result, &(const char *){0}, &text);
    return text;
}

DriverResult hipGetLastError(void) { return take_last_failure(); }

// The functions here take a card's index, and HIP does not promise that its handle is the same.
static FakeCard *card_at(int index) { return card_of(front.first_handle + index); }

DriverResult fake_device_attribute(int *value, unsigned attribute, int index) {
    BEGIN();
    card_at(index);
    switch (attribute) {
    case 29: *value = INT32_MAX; return 0;
    case 63: *value = 304; return 0;
    case 74: *value = SHARED_LIMIT; return 0;
    }
    misuse("the attribute %u is unknown", attribute);
}

// The name, which may well hold "gfx", comes first. Among the numbers before the target ID, one spells it too.
static void fill_properties(char *properties, size_t bytes, size_t id_offset, const FakeCard *card) {
    static const char name[] = "gfx803 Graphics", decoy[] = "gfx\1";
    memset(properties, 1, bytes);
    memset(properties, 0, 256);
    memcpy(properties, name, sizeof name);
    memcpy(properties + 300, decoy, sizeof decoy);
    memcpy(properties + id_offset, card->model, sizeof card->model);
}

// The sizes and offsets are those of hipDeviceProp_t in ROCm 5, and from ROCm 6 on.
EXPORT DriverResult hipGetDeviceProperties(HipProperties *properties, int index) {
    BEGIN();
    fill_properties((char *)properties, 792, 396, card_at(index));
    return 0;
}

DriverResult hipGetDevicePropertiesR0600(HipProperties *properties, int index) {
    BEGIN();
    fill_properties((char *)properties, 1472, 1160, card_at(index));
    return 0;
}

DriverResult hipGetDevice(int *index) {
    BEGIN();
    *index = current_card()->handle - front.first_handle;
    return 0;
}

DriverResult hipSetDevice(int index) {
    BEGIN();
    REQUIRE(!current_capture(), "a capture was left open");
    card_make_current(card_at(index));
    return 0;
}

// Nothing can be freed on a card that could not be made current.
static void check_at_exit(FakeCard *card) {
    bool was_stuck = has_failed("hipSetDevice") || has_failed("hipGetDevice");
    objects_sweep(card, was_stuck);
    REQUIRE(was_stuck || card_is_current(card_at(0)), "the caller's card was not made current again");
    REQUIRE(*failed_call() || take_last_failure() == 0, "an error was left for the next caller of hipGetLastError");
}

const Front front = {
    .default_card = "gfx942:sramecc+:xnack-",
    .simulator = "sim64",
    .version = 70100000,
    .first_handle = 40,
    .no_card = 101,
    .starts_current = true,
    .pinned_flags = 0x40000000,
    .launch_end = 3,
    .check_launch = code_object_check_launch,
    .check_at_exit = check_at_exit,
};
