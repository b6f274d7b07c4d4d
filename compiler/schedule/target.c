#include "schedule/target.h"

#include "support/arena.h"
#include <string.h>

const char target_names[] = "cpu, sim, sm_75, sm_80, sm_86, sm_87, sm_89, sm_90, sm_90a, sm_100, sm_103, sm_110, "
                            "sm_120 and sm_121";

static const struct {
    const char *name;
    int capability, processor_threads, processor_shared_kib;
} cards[] = {
    {"sm_75", 75, 1024, 64},    {"sm_80", 80, 2048, 164},   {"sm_86", 86, 1536, 100},   {"sm_87", 87, 1536, 164},
    {"sm_89", 89, 1536, 100},   {"sm_90", 90, 2048, 228},   {"sm_90a", 90, 2048, 228},  {"sm_100", 100, 2048, 228},
    {"sm_103", 103, 2048, 228}, {"sm_110", 110, 1536, 228}, {"sm_120", 120, 1536, 100}, {"sm_121", 121, 1536, 100},
};

static bool find_card(const char *name, Target *target) {
    for (int i = 0; i < COUNT_OF(cards); i++) {
        if (strcmp(name, cards[i].name) != 0) continue;
        *target = (Target){
            .name = name,
            .backend = BACKEND_NVIDIA,
            .capability = cards[i].capability,
            .lanes = 32,
            .block_threads = 256,
            .processor_threads = cards[i].processor_threads,
            .processor_shared_bytes = cards[i].processor_shared_kib * 1024,
            .shared_bytes = 48 * 1024,
            .widest_access = 16,
            .has_native_functions = true,
            .has_warp_products = cards[i].capability >= 80,
            .has_warp_groups = strcmp(name, "sm_90a") == 0,
        };
        return true;
    }
    return false;
}

bool target_find(const char *name, Target *target) {
    if (strcmp(name, "cpu") == 0) {
        *target =
            (Target){.name = name, .backend = BACKEND_CPU, .lanes = 1, .block_threads = 1, .processor_threads = 1};
        return true;
    }
    if (strcmp(name, "sim") != 0) return find_card(name, target);
    find_card("sm_90a", target);
    target->name = name;
    target->backend = BACKEND_SIMULATOR;
    target->has_native_functions = false;
    return true;
}
