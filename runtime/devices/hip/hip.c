// The `hip` kind: AMD's runtime, cards and code objects. docs/amd.md says what has been checked.
#include "core/cards.h"
#include "devices/gpu/card.h"
#include "devices/hip/target_id.h"
#include <dlfcn.h>
#include <stdalign.h>
#include <stdio.h>

// ---- The runtime ----

#define SHARED_SYMBOL(ours, cuda, suffix, hip, parameters) DRIVER_SYMBOL(ours, hip, , parameters)
static const Symbol symbols[] = {HIP_FUNCTIONS(DRIVER_SYMBOL) SHARED_FUNCTIONS(SHARED_SYMBOL)};

// The one suffix names a layout of the card's properties, and any layout will do.
static bool substitute(void *library, const Symbol *symbol, void **function) {
    return (*function = dlsym(library, symbol->theirs)) != NULL;
}

// HIP also keeps an error for whoever asks next. Another library in the process would take ours for its own, even a
// lack of memory that the pool has since made good.
static void explain(const Driver *driver, DriverResult result, const char **name, const char **text) {
    driver->take_last_error();
    *name = driver->result_name(result);
    *text = driver->result_text(result);
}

// A version that the process has already loaded comes first, since two of them would not know each other's memory.
// The file that is tried last is the one that a failure names.
static void *load_library(void) {
    static const char *const files[] = {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5",
                                        "/opt/rocm/lib/libamdhip64.so", "libamdhip64.so"};
    enum { FILE_COUNT = sizeof files / sizeof *files };
    void *handle = NULL;
    for (int i = 0; i < FILE_COUNT && !handle; i++) handle = dlopen(files[i], RTLD_NOW | RTLD_LOCAL | RTLD_NOLOAD);
    for (int i = 0; i < FILE_COUNT && !handle; i++) handle = dlopen(files[i], RTLD_NOW | RTLD_LOCAL);
    return handle;
}

static gpk_error *open_driver(Driver *driver) {
    static const DriverLibrary library = {
        "hip", "AMD's HIP runtime", symbols, sizeof symbols / sizeof *symbols, substitute, explain};
    void *handle = load_library();
    if (!handle) return error_new(GPK_ERROR_DEVICE, "hip needs AMD's HIP runtime, which did not load: %s", dlerror());
    TRY(driver_bind(driver, &library, handle));
    DriverResult result = driver->init(0);
    if (result != DRIVER_NO_DEVICE && result != HIP_INVALID_DEVICE) return driver_check(driver, result, "init");
    driver->take_last_error();
    return error_new(GPK_ERROR_DEVICE, "hip: no card is present, or this user may not open /dev/kfd (hipInit gave %u)",
                     result);
}

// ---- A card ----

typedef struct {
    Card card;
    char target_id[128];
    int index;        // which most functions take, where NVIDIA's take the card's handle
    int callers_card; // the one that was current before `push`
} HipCard;

static bool has_target(const char *id) {
#define RUNS(name, ...) target_id_rate(id, #name) ||
    return AMD_CARDS(RUNS) false;
#undef RUNS
}

// What to compile for is the bare processor, so that a module still runs when a feature is switched.
static gpk_error *identify(Card *card, int index) {
    HipCard *hip = (HipCard *)card;
    alignas(max_align_t) char properties[PROPERTIES_BYTES] = {0};
    TRY(CARD_CALL(card, device_properties, (HipProperties *)properties, index));
    const char *id = target_id_find(properties);
    if (!id)
        return error_new(GPK_ERROR_DEVICE, "hip:%d (%s) does not say which gfx processor it is", index,
                         card->base.description);
    snprintf(hip->target_id, sizeof hip->target_id, "%s", id);
    snprintf(card->base.target, sizeof card->base.target, "%.*s", (int)target_id_processor_length(id), id);
    if (has_target(id)) return NULL;
    return error_new(GPK_ERROR_DEVICE, "hip:%d (%s) is %s, for which gpk has no target: use the device cpu", index,
                     card->base.description, card->base.target);
}

static gpk_error *attach(Card *card, int index) {
    ((HipCard *)card)->index = index;
    TRY(CARD_CALL(card, device_attribute, &card->base.processors, HIP_PROCESSORS, index));
    TRY(CARD_CALL(card, device_attribute, &card->most_blocks, HIP_MOST_BLOCKS, index));
    TRY(CARD_CALL(card, device_attribute, &card->base.shared_limit, HIP_SHARED_LIMIT, index));
    card->most_threads = UINT32_MAX; // HIP counts a launch's threads in 32 bits
    return identify(card, index);
}

static gpk_error *push(Card *card) {
    HipCard *hip = (HipCard *)card;
    TRY(CARD_CALL(card, device_current, &hip->callers_card));
    return hip->callers_card == hip->index ? NULL : CARD_CALL(card, device_select, hip->index);
}

static void pop(Card *card) {
    const HipCard *hip = (HipCard *)card;
    if (hip->callers_card != hip->index) card->driver.device_select(hip->callers_card);
}

// ---- Code objects ----

static int hip_rate_target(const Device *device, const char *target) {
    return target_id_rate(((const HipCard *)device)->target_id, target);
}

// HIP says little of why it refuses a code object, unless its log is on.
static gpk_error *refusal(Card *card, gpk_error *cause) {
    enum { MAJOR = 10000000, MINOR = 100000 };
    int version = 0;
    card->driver.version(&version);
    gpk_error *error =
        error_new(gpk_error_status(cause),
                  "%s\nHIP %d.%d did not load the code for %s; with AMD_LOG_LEVEL=1 it prints its reasons",
                  gpk_error_message(cause), version / MAJOR, version % MAJOR / MINOR, ((HipCard *)card)->target_id);
    gpk_error_free(cause);
    return error;
}

static gpk_error *load(Card *card, Program *program) {
    DriverModule module = NULL;
    gpk_error *error = CARD_CALL(card, load_code_object, &module, program->code->device_code.data);
    if (error) return refusal(card, error);
    program->module = module;
    return card_find_kernels(card, program);
}

static const Vendor amd = {
    .card_bytes = sizeof(HipCard),
    .open_driver = open_driver,
    .attach = attach,
    .push = push,
    .pop = pop,
    .load = load,
    // Otherwise a card may keep what it writes to the host in its own cache, where a wait for an event leaves it.
    .pinned_flags = HIP_PINNED_COHERENT,
    .launch_end = HIP_LAUNCH_END,
    // What a graph costs and saves has been measured only on NVIDIA's driver.
    .graphs_by_default = false,
};

static gpk_error *hip_count(int *count) { return card_count(&amd, count); }
static gpk_error *hip_open(int index, Device **device) { return card_open(&amd, index, device); }

const DeviceKind hip_device = {
    .name = "hip",
    .count = hip_count,
    .open = hip_open,
    .rate_target = hip_rate_target,
    CARD_OPERATIONS,
};
