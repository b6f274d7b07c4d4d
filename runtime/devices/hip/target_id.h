// AMD's names for cards and for code, such as "gfx90a:sramecc+:xnack-": a processor, and features that are on or off.
// A card lists every feature that it has. Code that leaves one out runs with it either way.
#pragma once
#include <stddef.h>

// HIP gives a card's target ID only within hipDeviceProp_t, whose layout and size changed in ROCm 6. In every version
// it starts with the card's name, and the ID is its only other text. So it is read as bytes, with room to grow.
enum { PROPERTIES_BYTES = 8192, PROPERTIES_NAME_BYTES = 256 };

// The ID within zeroed bytes that HIP has filled, or NULL.
const char *target_id_find(const char properties[PROPERTIES_BYTES]);
size_t target_id_processor_length(const char *id);
// 0 if the code cannot run on the card, and otherwise more for each feature that it was compiled for.
int target_id_rate(const char *card, const char *code);
