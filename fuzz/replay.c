// fuzz-TARGET FILE...: runs a target once on each file, where there is no libFuzzer.
#include "support.h"
#include <err.h>
#include <stdlib.h>
#include <sys/stat.h>

int main(int count, char **paths) {
    for (int i = 1; i < count; i++) {
        FILE *file = fopen(paths[i], "rb");
        struct stat status;
        if (!file || fstat(fileno(file), &status) != 0) err(1, "%s", paths[i]);
        uint8_t *data = malloc(status.st_size);
        printf("%s\n", paths[i]);
        fflush(stdout);
        LLVMFuzzerTestOneInput(data, fread(data, 1, status.st_size, file));
        free(data);
        fclose(file);
    }
    return 0;
}
