// Whatever must be freed again.
#include "fake.h"
#include <stdlib.h>
#include <string.h>

static const char *const kind_names[] = {"device memory", "pinned memory", "a stream",           "an event",
                                         "a module",      "a graph",       "an executable graph"};

static void *take_memory(ObjectKind kind, size_t bytes) {
    void *memory = NULL;
    if (kind == DEVICE_MEMORY && current_card()->engine) return engine_allocate(current_card()->engine, bytes);
    REQUIRE(posix_memalign(&memory, 256, bytes) == 0, "the stand-in itself ran out of memory");
    return memset(memory, kind == DEVICE_MEMORY || kind == PINNED_MEMORY ? 0xAB : 0, bytes);
}

static void destroy(FakeCard *card, Object *object) {
    if (object->kind == DEVICE_MEMORY && card->engine)
        engine_free(card->engine, object->memory);
    else
        free(object->memory);
    free(object);
}

Object *object_new(ObjectKind kind, size_t bytes, unsigned flags) {
    FakeCard *card = current_card();
    Object *object = malloc(sizeof *object);
    REQUIRE(bytes > 0, "asked for %s of 0 bytes", kind_names[kind]);
    REQUIRE(object, "the stand-in itself ran out of memory");
    *object = (Object){kind, take_memory(kind, bytes), bytes, flags, card->objects};
    if (kind == DEVICE_MEMORY || kind == PINNED_MEMORY) object->number = ++card->allocations;
    return card->objects = object;
}

Object *object_find(ObjectKind kind, const void *start, size_t bytes) {
    for (Object *object = current_card()->objects; object; object = object->next) {
        uintptr_t offset = (uintptr_t)start - (uintptr_t)object->memory;
        if (object->kind == kind && bytes <= object->bytes && offset <= object->bytes - bytes) return object;
    }
    misuse("the %zu bytes at %p are not within %s of the current card", bytes, start, kind_names[kind]);
}

void object_free(ObjectKind kind, const void *handle) {
    Object *object = object_find(kind, handle, 1), **link = &current_card()->objects;
    REQUIRE(object->memory == handle, "freed the inside of %s", kind_names[kind]);
    if (kind != GRAPH && kind != EXECUTABLE) require_idle(kind_names[kind]);
    if (kind == DEVICE_MEMORY || kind == MODULE) current_card()->frees++;
    while (*link != object) link = &(*link)->next;
    *link = object->next;
    destroy(current_card(), object);
}

void objects_sweep(FakeCard *card, bool may_remain) {
    while (card->objects) {
        Object *object = card->objects;
        REQUIRE(may_remain, "%s has leaked", kind_names[object->kind]);
        card->objects = object->next;
        if (object->kind == EXECUTABLE) work_clear(&((Graph *)object->memory)->work);
        if (object->kind == STREAM) work_clear(&((DriverStream)object->memory)->queue);
        destroy(card, object);
    }
    if (may_remain) work_clear(&card->default_stream.queue);
    card->streams = 0;
}
