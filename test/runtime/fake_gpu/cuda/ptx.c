// Loading PTX, and checking launches against it. A module is its text, and a function points at a kernel's name in that
// text.
#include "cuda/front.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// What follows the first `word` before `end`, or NULL.
static const char *after(const char *text, const char *end, const char *word) {
    const char *found = memmem(text, end - text, word, strlen(word));
    return found ? found + strlen(word) : NULL;
}

// ---- Loading ----

static DriverResult check_header(const char *ptx, char *log, size_t room) {
    const char *end = ptx + strlen(ptx), *version = after(ptx, end, ".version "),
               *target = after(ptx, end, ".target sm_");
    REQUIRE(version && target && after(ptx, end, ".address_size 64"), "the image is not 64-bit PTX");
    char *rest;
    long major = strtol(version, &rest, 10), minor = strtol(rest + 1, NULL, 10);
    if (10 * major + minor > number_setting("PTX", 90)) {
        snprintf(log, room, "ptxas fatal: unsupported .version %ld.%ld\n", major, minor);
        return 222;
    }
    long wanted = strtol(target, &rest, 10), capability = capability_of(current_card());
    REQUIRE(*rest == 'a' ? wanted == capability : wanted <= capability, "PTX for sm_%ld on sm_%ld", wanted, capability);
    if (setting("TRACE")) fprintf(stderr, "PTX for sm_%ld%s\n", wanted, *rest == 'a' ? "a" : "");
    return 0;
}

DriverResult cuModuleLoadDataEx(DriverModule *module, const void *image, unsigned count, unsigned *options,
                                void **values) {
    TAKE_TURN();
    char *log = NULL;
    size_t room = 0;
    for (unsigned i = 0; i < count; i++) {
        REQUIRE(options[i] == 5 || options[i] == 6, "the option %u is unknown", options[i]);
        if (options[i] == 5) log = values[i];
        if (options[i] == 6) room = (uintptr_t)values[i];
    }
    REQUIRE(log && room, "nobody would see why the PTX failed to load");
    DriverResult status = begin_call(__func__);
    if (status) snprintf(log, room, "ptxas error: planted\n");
    if (!status) status = check_header(image, log, room);
    if (status) return status;
    size_t bytes = strlen(image) + 1;
    *module = memcpy(object_new(MODULE, bytes, 0)->memory, image, bytes);
    return 0;
}

DriverResult fake_module_function(DriverFunction *function, DriverModule module, const char *name) {
    BEGIN();
    const Object *text = object_find(MODULE, module, 1);
    for (const char *at = text->memory; (at = after(at, text->memory + text->bytes, ".entry "));) {
        if (strncmp(at, name, strlen(name)) != 0 || at[strlen(name)] != '(') continue;
        *function = (DriverFunction)at;
        return 0;
    }
    misuse("the PTX has no kernel `%s`", name);
}

// ---- Dynamic shared memory ----

enum { MOST_ALLOWANCES = 64 };

static struct {
    DriverFunction function;
    unsigned bytes;
} allowances[MOST_ALLOWANCES];

DriverResult cuFuncSetAttribute(DriverFunction function, unsigned attribute, int value) {
    static int count;
    BEGIN();
    object_find(MODULE, function, 1);
    REQUIRE(attribute == 8, "the attribute %u is unknown", attribute);
    REQUIRE(value >= 0 && value <= shared_limit(current_card()), "no block has %d bytes", value);
    allowances[count % MOST_ALLOWANCES].function = function;
    allowances[count++ % MOST_ALLOWANCES].bytes = value;
    return 0;
}

// A kernel gets exactly what it was allowed, or nothing if it was allowed nothing.
static void check_shared_bytes(const char *header, unsigned bytes) {
    bool is_allowed = false;
    for (int i = 0; i < MOST_ALLOWANCES; i++)
        is_allowed |= allowances[i].function == (DriverFunction)header && allowances[i].bytes == bytes;
    const char *end = strstr(header, "\n}\n");
    REQUIRE(end && after(header, end, "dynamic_shared") ? is_allowed : bytes == 0,
            "the kernel may not have %u bytes of dynamic shared memory", bytes);
}

// ---- Launching ----

static void check_parameters(const char *list, const Slot *arguments, size_t given) {
    const char *end = strchr(list, ')');
    size_t count = 0;
    for (const char *at = list; (at = after(at, end, ".param ")); count++) {
        REQUIRE(at[0] == '.' && strncmp(at + 2, "64 ", 3) == 0, "parameter %zu is not of 64 bits", count);
        REQUIRE(count < given, "parameter %zu has no argument", count);
        // A kernel may be given an array that it does not reach in this launch, as 0.
        if (strncmp(at + 5, ".ptr", 4) == 0 && arguments[count])
            object_find(DEVICE_MEMORY, pointer(arguments[count]), 0);
    }
    REQUIRE(count == given, "%zu arguments were passed for %zu parameters", given, count);
}

static void check_threads(const char *header, unsigned threads) {
    const char *body = strchr(header, '{');
    const char *exactly = after(header, body, ".reqntid "), *most = after(header, body, ".maxntid ");
    REQUIRE(!exactly || threads == strtoul(exactly, NULL, 10), "%u threads break the kernel's .reqntid", threads);
    REQUIRE(!most || threads <= strtoul(most, NULL, 10), "%u threads break the kernel's .maxntid", threads);
}

void ptx_check_launch(DriverFunction function, Kernel *kernel) {
    const char *header = (const char *)function;
    check_shared_bytes(header, kernel->shared_bytes);
    check_parameters(header, kernel->arguments, kernel->argument_count);
    check_threads(header, kernel->threads);
    snprintf(kernel->name, sizeof kernel->name, "%.*s", (int)strcspn(header, "("), header);
}
