#include "schedule/target.h"

#include "core/cards.h"
#include "support/arena.h"
#include <string.h>

#define LISTED(name, ...) ", " #name
#define ROW(name, ...) {#name, __VA_ARGS__},

const char target_names[] = "cpu, x86-64-v3, x86-64-v4, aarch64, sim, sim64" NVIDIA_CARDS(LISTED) AMD_CARDS(LISTED);

static const struct {
    const char *name;
    int capability, processor_threads, processor_shared_kib;
} nvidia_cards[] = {NVIDIA_CARDS(ROW)};

static bool find_nvidia_card(const char *name, Target *target) {
    for (int i = 0; i < COUNT_OF(nvidia_cards); i++) {
        if (strcmp(name, nvidia_cards[i].name) != 0) continue;
        *target = (Target){
            .name = name,
            .backend = BACKEND_NVIDIA,
            .capability = nvidia_cards[i].capability,
            .lanes = 32,
            .block_threads = 256,
            .processor_threads = nvidia_cards[i].processor_threads,
            .processor_shared_bytes = nvidia_cards[i].processor_shared_kib * 1024,
            .shared_bytes = 48 * 1024,
            .widest_access = 16,
            .has_native_functions = true,
            .has_warp_products = nvidia_cards[i].capability >= 80,
            .has_warp_groups = strcmp(name, "sm_90a") == 0,
        };
        return true;
    }
    return false;
}

static const struct {
    const char *name;
    int lanes, processor_shared_kib;
} amd_cards[] = {AMD_CARDS(ROW)};

static bool find_amd_card(const char *name, Target *target) {
    for (int i = 0; i < COUNT_OF(amd_cards); i++) {
        if (strcmp(name, amd_cards[i].name) != 0) continue;
        bool is_cdna = amd_cards[i].lanes == 64;
        *target = (Target){
            .name = name,
            .backend = BACKEND_AMD,
            .lanes = amd_cards[i].lanes,
            .block_threads = 256,
            .processor_threads = 2048,
            .processor_shared_bytes = amd_cards[i].processor_shared_kib * 1024,
            .shared_bytes = 64 * 1024,
            .widest_access = 16,
            .has_native_functions = true,
            .has_float_pairs = is_cdna,
            .has_wave_products = is_cdna,
        };
        return true;
    }
    return false;
}

// The card that a simulator stands for, or else NULL.
static const char *simulated_card(const char *name) {
    return strcmp(name, "sim") == 0 ? "sm_90a" : strcmp(name, "sim64") == 0 ? "gfx942" : NULL;
}

static const Processor processors[] = {
    {"x86-64-v3", "x86_64-unknown-linux-gnu", "x86-64-v3", 32, 16},
    {"x86-64-v4", "x86_64-unknown-linux-gnu", "x86-64-v4", 64, 32, true},
    {"aarch64", "aarch64-unknown-linux-gnu", "generic", 16, 32},
};

// The plainest of the kind that the compiler runs on, which is what `cpu` means.
#if defined(__x86_64__)
static const Processor *const portable = &processors[0];
#elif defined(__aarch64__)
static const Processor *const portable = &processors[2];
#else
#error "gpk runs on x86-64 and AArch64"
#endif

static bool find_processor(const char *name, Target *target) {
    const Processor *processor = strcmp(name, "cpu") == 0 ? portable : NULL;
    for (int i = 0; i < COUNT_OF(processors); i++)
        if (strcmp(name, processors[i].name) == 0) processor = &processors[i];
    *target = (Target){name, BACKEND_CPU, processor, .lanes = 1, .block_threads = 1, .processor_threads = 1};
    return processor;
}

static bool find_card(const char *name, Target *target) {
    if (!simulated_card(name)) return find_nvidia_card(name, target) || find_amd_card(name, target);
    find_card(simulated_card(name), target);
    target->name = name;
    target->backend = BACKEND_SIMULATOR;
    target->has_native_functions = false;
    return true;
}

bool target_find(const char *name, Target *target) {
    if (find_processor(name, target)) return true;
    if (!find_card(name, target)) return false;
    target->host = portable;
    return true;
}
