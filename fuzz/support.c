#include "support.h"
#include <stdlib.h>
#include <sys/mman.h>

void require(bool holds, const char *promise) {
    if (holds) return;
    fprintf(stderr, "broken promise: %s\n", promise);
    abort();
}

FILE *file_holding(const void *data, size_t size) {
    FILE *file = fdopen(memfd_create("gpk-fuzz", MFD_CLOEXEC), "w+b");
    require(file && fwrite(data, 1, size, file) == size && fseek(file, 0, SEEK_SET) == 0, "a scratch file is made");
    return file;
}
