// Sizes of memory, as people write them.
#include "core/error.h"
#include <ctype.h>
#include <string.h>
#include <strings.h>

// "K", "KiB" and "KB" are 1024, 1024 and 1000, in any letter case. 0 for anything else.
static double unit_named(const char *name) {
    static const char prefixes[] = "KMGTP";
    if (!*name || strcasecmp(name, "B") == 0) return 1;
    const char *prefix = strchr(prefixes, toupper((unsigned char)*name));
    double base = strcasecmp(name + 1, "B") == 0                ? 1000
                  : !name[1] || strcasecmp(name + 1, "iB") == 0 ? 1024
                                                                : 0,
           unit = 1;
    for (const char *smaller = prefixes; prefix && smaller <= prefix; smaller++) unit *= base;
    return prefix ? unit : 0;
}

// strtod would go by the locale of the program that has loaded the library.
gpk_error *gpk_parse_bytes(const char *text, uint64_t *bytes) {
    double digits = 0, scale = 1;
    const char *next = text;
    for (; isdigit((unsigned char)*next); next++) digits = 10 * digits + (*next - '0');
    if (*next == '.')
        for (next++; isdigit((unsigned char)*next); next++, scale *= 10) digits = 10 * digits + (*next - '0');
    double size = digits * unit_named(next + (*next == ' ')) / scale;
    *bytes = size >= 1 && size < 0x1p63 ? (uint64_t)size : 0;
    return *bytes ? NULL : error_new(GPK_ERROR_ARGUMENT, "`%s` is not a size of memory, such as 512MiB or 8GiB", text);
}
