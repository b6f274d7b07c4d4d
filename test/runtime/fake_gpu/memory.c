// Allocating and copying.
#include "fake.h"
#include <string.h>

DriverResult fake_memory_allocate(DriverPointer *address, size_t bytes) {
    BEGIN();
    if (bytes > number_setting("MEMORY", 1 << 30) - current_card()->bytes_in_use) return unsuccessful(2);
    current_card()->bytes_in_use += bytes;
    *address = (uintptr_t)object_new(DEVICE_MEMORY, bytes, 0)->memory;
    return 0;
}

DriverResult fake_memory_left(size_t *left, size_t *total) {
    BEGIN();
    *total = number_setting("MEMORY", 1 << 30);
    *left = *total - current_card()->bytes_in_use;
    return 0;
}

DriverResult fake_memory_free(DriverPointer address) {
    TAKE_TURN();
    current_card()->bytes_in_use -= object_find(DEVICE_MEMORY, pointer(address), 1)->bytes;
    object_free(DEVICE_MEMORY, pointer(address));
    return begin_call(__func__);
}

DriverResult fake_pinned_allocate(void **memory, size_t bytes, unsigned flags) {
    BEGIN();
    REQUIRE((flags & ~2u) == front.pinned_flags, "pinned memory has the flags %#x", flags);
    *memory = object_new(PINNED_MEMORY, bytes, flags)->memory;
    return 0;
}

DriverResult fake_pinned_free(void *memory) {
    TAKE_TURN();
    object_free(PINNED_MEMORY, memory);
    return begin_call(__func__);
}

DriverResult fake_pinned_address(DriverPointer *address, void *memory, unsigned flags) {
    BEGIN();
    REQUIRE(flags == 0 && object_find(PINNED_MEMORY, memory, 1)->flags & 2, "the pinned memory is not mapped");
    *address = (uintptr_t)memory;
    return 0;
}

typedef struct {
    Work work;
    Direction direction;
    void *to;
    const void *from;
    size_t bytes;
} Transfer;

static void run_transfer(Work *work) {
    Transfer *transfer = (Transfer *)work;
    uint64_t slots[] = {(uintptr_t)transfer->to, (uintptr_t)transfer->from, transfer->bytes};
    work_log(transfer->direction == FILL ? "fill" : "copy", slots, 3);
    if (current_card()->engine)
        engine_transfer(current_card()->engine, transfer->direction, transfer->to, transfer->from, transfer->bytes);
    else if (transfer->direction == FILL)
        memset(transfer->to, 0, transfer->bytes);
    else
        memcpy(transfer->to, transfer->from, transfer->bytes);
}

static DriverResult queue_transfer(Direction direction, void *to, const void *from, size_t bytes, DriverStream stream) {
    object_find(direction == TO_HOST ? PINNED_MEMORY : DEVICE_MEMORY, to, bytes);
    if (direction != FILL) object_find(direction == TO_DEVICE ? PINNED_MEMORY : DEVICE_MEMORY, from, bytes);
    Transfer *transfer = work_add(stream_work(stream), sizeof *transfer, run_transfer);
    *transfer = (Transfer){transfer->work, direction, to, from, bytes};
    return 0;
}

DriverResult fake_copy_to_device(DriverPointer to, const void *from, size_t bytes, DriverStream stream) {
    BEGIN();
    return queue_transfer(TO_DEVICE, pointer(to), from, bytes, stream);
}

DriverResult fake_copy_to_host(void *to, DriverPointer from, size_t bytes, DriverStream stream) {
    BEGIN();
    return queue_transfer(TO_HOST, to, pointer(from), bytes, stream);
}

DriverResult fake_copy_on_device(DriverPointer to, DriverPointer from, size_t bytes, DriverStream stream) {
    BEGIN();
    REQUIRE(to >= from + bytes || from >= to + bytes, "a copy overlaps itself");
    return queue_transfer(ON_DEVICE, pointer(to), pointer(from), bytes, stream);
}

DriverResult fake_set_bytes(DriverPointer to, unsigned char value, size_t bytes, DriverStream stream) {
    BEGIN();
    REQUIRE(value == 0, "gpk only fills with zeros");
    return queue_transfer(FILL, pointer(to), NULL, bytes, stream);
}
