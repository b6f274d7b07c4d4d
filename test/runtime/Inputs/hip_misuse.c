// hip-misuse KERNEL THREADS ARGUMENT... < CODE_OBJECT: makes one launch on the stand-in for libamdhip64, with no gpk in
// between to refuse it. An argument is a number, or "buffer" for the address of one.
#include "devices/gpu/api.h"
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DECLARE(ours, theirs, suffix, result, parameters) result theirs parameters;
#define DECLARE_SHARED(ours, cuda, suffix, hip, parameters) DriverResult hip parameters;
HIP_FUNCTIONS(DECLARE)
SHARED_FUNCTIONS(DECLARE_SHARED)

int main(int argc, char **argv) {
    static uint64_t image[1 << 14], arguments[16];
    DriverModule module;
    DriverFunction kernel;
    DriverStream stream;
    DriverPointer buffer;
    if (argc < 3 || argc > 3 + 16 || fread(image, 1, sizeof image, stdin) == 0) errx(2, "wrong usage");
    if (hipInit(0) || hipModuleLoadData(&module, image) || hipModuleGetFunction(&kernel, module, argv[1]) ||
        hipStreamCreateWithFlags(&stream, DRIVER_STREAM_NON_BLOCKING) || hipMalloc(&buffer, 256))
        errx(2, "the stand-in failed");
    for (int i = 3; i < argc; i++)
        arguments[i - 3] = strcmp(argv[i], "buffer") == 0 ? buffer : strtoull(argv[i], NULL, 0);
    size_t bytes = (argc - 3) * sizeof *arguments;
    void *extra[] = {(void *)DRIVER_LAUNCH_BUFFER, arguments, (void *)DRIVER_LAUNCH_BUFFER_BYTES, &bytes,
                     (void *)HIP_LAUNCH_END};
    if (!hipModuleLaunchKernel(kernel, 1, 1, 1, strtoul(argv[2], NULL, 10), 1, 1, 0, stream, NULL, extra))
        fputs("launched\n", stderr);
    return 0;
}
