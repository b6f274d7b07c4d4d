// Cards, their primary contexts, and the objects that each context owns.
#include "fake.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CARDS = 8, FIRST_HANDLE = 40 }; // a handle is not its card's index

static struct CUctx_st contexts[MOST_CARDS];
static int card_count = -1;
static CudaContext current;
static const char *const kind_names[] = {"device memory", "pinned memory", "a stream",           "an event",
                                         "a module",      "a graph",       "an executable graph"};

// ---- Cards ----

CudaResult cuInit(unsigned flags) {
    BEGIN();
    REQUIRE(flags == 0, "cuInit takes no flags");
    const char *cards = getenv("FAKE_CUDA_CARDS");
    char *at = (char *)(cards ? cards : "90");
    for (card_count = 0; *at && card_count < MOST_CARDS; at += *at == ',')
        contexts[card_count++].capability = (int)strtol(at, &at, 10);
    return card_count > 0 ? 0 : 100;
}

static CudaContext card(int handle) {
    REQUIRE(handle >= FIRST_HANDLE && handle < FIRST_HANDLE + card_count, "%d is not a card's handle", handle);
    return &contexts[handle - FIRST_HANDLE];
}

CudaResult cuDriverGetVersion(int *version) {
    BEGIN();
    *version = 12040;
    return 0;
}

CudaResult cuDeviceGetCount(int *count) {
    BEGIN();
    REQUIRE(card_count >= 0, "cuInit was not called");
    *count = card_count;
    return 0;
}

CudaResult cuDeviceGet(int *handle, int index) {
    BEGIN();
    card(*handle = FIRST_HANDLE + index);
    return 0;
}

CudaResult cuDeviceGetName(char *name, int room, int handle) {
    BEGIN();
    snprintf(name, room, "Fake card %d", card(handle)->capability);
    return 0;
}

CudaResult cuDeviceTotalMem_v2(size_t *bytes, int handle) {
    BEGIN();
    card(handle);
    *bytes = setting("FAKE_CUDA_MEMORY", 1 << 30);
    return 0;
}

CudaResult cuDeviceGetAttribute(int *value, unsigned attribute, int handle) {
    BEGIN();
    switch (attribute) {
    case 5: *value = INT32_MAX; return 0;
    case 16: *value = 132; return 0;
    case 75: *value = card(handle)->capability / 10; return 0;
    case 76: *value = card(handle)->capability % 10; return 0;
    case 97: *value = shared_limit(card(handle)->capability); return 0;
    }
    misuse("the attribute %u is unknown", attribute);
}

// ---- Contexts ----

CudaResult cuDevicePrimaryCtxRetain(CudaContext *context, int handle) {
    BEGIN();
    *context = card(handle);
    (*context)->references++;
    return 0;
}

// The last release frees what is left, which is the only way to free it after a push has failed.
CudaResult cuDevicePrimaryCtxRelease_v2(int handle) {
    CudaContext context = card(handle);
    REQUIRE(context->references > 0, "a context was released too often");
    REQUIRE(!current, "a context was left current");
    for (context->references--; context->references == 0 && context->objects;) {
        Object *object = context->objects;
        REQUIRE(strcmp(failed_call(), "cuCtxPushCurrent_v2") == 0, "%s has leaked", kind_names[object->kind]);
        context->objects = object->next;
        if (object->kind == EXECUTABLE) work_clear(&((Graph *)object->memory)->work);
        free(object->memory);
        free(object);
    }
    return begin_call(__func__);
}

__attribute__((destructor)) static void check_at_exit(void) {
    for (int i = 0; i < card_count; i++) REQUIRE(contexts[i].references == 0, "the context of card %d has leaked", i);
}

CudaResult cuCtxPushCurrent_v2(CudaContext context) {
    BEGIN();
    REQUIRE(context >= contexts && context < contexts + card_count && context->references > 0, "pushed a bad context");
    REQUIRE(!current, "a context was left current");
    current = context;
    return 0;
}

CudaResult cuCtxPopCurrent_v2(CudaContext *context) {
    *context = current_context();
    REQUIRE(!current->capture, "a capture was left open");
    current = NULL;
    return begin_call(__func__);
}

CudaContext current_context(void) {
    REQUIRE(current, "no context is current");
    return current;
}

Graph *current_capture(void) { return current ? current->capture : NULL; }

// ---- Objects ----

Object *object_new(ObjectKind kind, size_t bytes, unsigned flags) {
    Object *object = malloc(sizeof *object);
    void *memory = NULL;
    REQUIRE(bytes > 0, "asked for %s of 0 bytes", kind_names[kind]);
    REQUIRE(object && posix_memalign(&memory, 256, bytes) == 0, "the stand-in itself ran out of memory");
    memset(memory, kind == DEVICE_MEMORY || kind == PINNED_MEMORY ? 0xAB : 0, bytes);
    *object = (Object){kind, current_context(), memory, bytes, flags, current_context()->objects};
    if (kind == DEVICE_MEMORY || kind == PINNED_MEMORY) object->number = ++current_context()->allocations;
    return current_context()->objects = object;
}

Object *object_find(ObjectKind kind, const void *start, size_t bytes) {
    for (Object *object = current_context()->objects; object; object = object->next) {
        uintptr_t offset = (uintptr_t)start - (uintptr_t)object->memory;
        if (object->kind == kind && bytes <= object->bytes && offset <= object->bytes - bytes) return object;
    }
    misuse("the %zu bytes at %p are not within %s of the current context", bytes, start, kind_names[kind]);
}

void object_free(ObjectKind kind, const void *handle) {
    Object *object = object_find(kind, handle, 1), **link = &current_context()->objects;
    REQUIRE(object->memory == handle, "freed the inside of %s", kind_names[kind]);
    if (kind != GRAPH && kind != EXECUTABLE) require_idle(kind_names[kind]);
    if (kind == DEVICE_MEMORY || kind == MODULE) current_context()->frees++;
    while (*link != object) link = &(*link)->next;
    *link = object->next;
    free(object->memory);
    free(object);
}
