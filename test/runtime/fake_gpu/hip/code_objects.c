// Loading code objects, and checking launches against them. A module is its Metadata, and a function points into that.
#include "hip/front.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The processor and each feature that the code names must be the card's too.
static bool suits_card(const char *target_id, const char *model) {
    char card[80], parts[80], part[80];
    snprintf(card, sizeof card, ":%s:", model);
    snprintf(parts, sizeof parts, "%s", target_id);
    for (char *rest = parts; rest;) {
        snprintf(part, sizeof part, ":%s:", strsep(&rest, ":"));
        if (!strstr(card, part)) return false;
    }
    return true;
}

DriverResult hipModuleLoadData(DriverModule *module, const void *image) {
    BEGIN();
    Metadata *metadata = metadata_read(image);
    const char *model = current_card()->model;
    REQUIRE(suits_card(metadata->target_id, model), "code for %s on %s", metadata->target_id, model);
    if (setting("TRACE")) fprintf(stderr, "code for %s\n", metadata->target_id);
    size_t bytes = sizeof *metadata + metadata->kernel_count * sizeof *metadata->kernels;
    *module = memcpy(object_new(MODULE, bytes, 0)->memory, metadata, bytes);
    free(metadata);
    return 0;
}

DriverResult fake_module_function(DriverFunction *function, DriverModule module, const char *name) {
    BEGIN();
    Metadata *metadata = (Metadata *)object_find(MODULE, module, 1)->memory;
    for (size_t i = 0; i < metadata->kernel_count; i++) {
        if (strcmp(metadata->kernels[i].name, name) != 0) continue;
        *function = (DriverFunction)&metadata->kernels[i];
        return 0;
    }
    misuse("the code object has no kernel `%s`", name);
}

// gpk compiles a kernel for one size of block, so a launch must have all the threads that the metadata allows.
void code_object_check_launch(DriverFunction function, Kernel *kernel) {
    const KernelMetadata *metadata = (const KernelMetadata *)function;
    const char *name = memcpy(kernel->name, metadata->name, sizeof kernel->name);
    REQUIRE(kernel->threads == metadata->most_threads, "`%s` is for blocks of %" PRIu64 " threads, not %u", name,
            metadata->most_threads, kernel->threads);
    REQUIRE((uint64_t)kernel->blocks * kernel->threads <= UINT32_MAX, "`%s` has 2^32 threads or more", name);
    REQUIRE(metadata->shared_bytes + kernel->shared_bytes <= SHARED_LIMIT, "`%s` has too much shared memory", name);
    REQUIRE(metadata->lanes == (strncmp(current_card()->model, "gfx9", 4) == 0 ? 64 : 32),
            "`%s` is for waves of %" PRIu64 " lanes", name, metadata->lanes);
    REQUIRE(kernel->argument_count == metadata->parameter_count, "%zu arguments were passed for the %zu of `%s`",
            kernel->argument_count, metadata->parameter_count, name);
    // A kernel may be given an array that it does not reach in this launch, as 0.
    for (size_t i = 0; i < kernel->argument_count; i++)
        if (metadata->is_buffer[i] && kernel->arguments[i])
            object_find(DEVICE_MEMORY, pointer(kernel->arguments[i]), 0);
}
