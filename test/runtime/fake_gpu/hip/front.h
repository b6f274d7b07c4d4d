// What the parts of the stand-in for libamdhip64 share.
#pragma once
#include "fake.h"

HIP_FUNCTIONS(DECLARE_EXPORT)

enum { SHARED_LIMIT = 64 << 10 };

// ---- metadata.c ----

enum { MOST_PARAMETERS = 512 };

// What a code object says of one kernel.
typedef struct {
    char name[256];
    size_t parameter_count; // without the hidden ones, which the runtime fills in
    bool is_buffer[MOST_PARAMETERS];
    uint64_t most_threads, shared_bytes, lanes;
} KernelMetadata;

typedef struct {
    char target_id[64];
    size_t kernel_count;
    KernelMetadata kernels[];
} Metadata;

// From malloc. Anything but a linked code object whose parameters are packed slots is a misuse.
Metadata *metadata_read(const void *image);

// ---- code_objects.c ----

void code_object_check_launch(DriverFunction function, Kernel *kernel);
