#include "devices/hip/target_id.h"
#include <stdbool.h>
#include <string.h>

size_t target_id_processor_length(const char *id) { return strcspn(id, ":"); }

// A number can spell "gfx" by chance, but not a whole processor's name.
static bool is_id(const char *text) {
    size_t digits = strspn(text + 3, "0123456789abcdef");
    return digits >= 3 && digits + 3 == target_id_processor_length(text);
}

const char *target_id_find(const char properties[PROPERTIES_BYTES]) {
    const char *end = properties + PROPERTIES_BYTES - 1;
    if (*end != '\0') return NULL;
    for (const char *at = properties + PROPERTIES_NAME_BYTES; (at = memmem(at, end - at, "gfx", 3)); at++)
        if (is_id(at)) return at;
    return NULL;
}

static bool starts_with_part(const char *id, const char *part, size_t length) {
    return strcspn(id, ":") == length && memcmp(id, part, length) == 0;
}

static bool has_feature(const char *id, const char *feature) {
    while ((id = strchr(id, ':')))
        if (starts_with_part(++id, feature, strcspn(feature, ":"))) return true;
    return false;
}

int target_id_rate(const char *card, const char *code) {
    if (!starts_with_part(card, code, target_id_processor_length(code))) return 0;
    int rating = 1;
    for (; (code = strchr(code, ':')); rating++)
        if (!has_feature(card, ++code)) return 0;
    return rating;
}
