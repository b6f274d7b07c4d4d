// What the parts of the stand-in for libcuda share.
#pragma once
#include "fake.h"
#include <stdlib.h>

CUDA_FUNCTIONS(DECLARE_EXPORT)

static inline int capability_of(const FakeCard *card) { return (int)strtol(card->model, NULL, 10); }

static inline int shared_limit(const FakeCard *card) {
    int capability = capability_of(card);
    return (capability == 90 || capability == 100 ? 227 : capability == 80 ? 163 : capability == 75 ? 64 : 99) * 1024;
}

void ptx_check_launch(DriverFunction function, Kernel *kernel);
