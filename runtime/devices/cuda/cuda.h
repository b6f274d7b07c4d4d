// An open NVIDIA card, and the parts of `cuda_device` that have files of their own.
#pragma once
#include "devices/gpu/card.h"

typedef struct {
    Card card;
    int capability;      // 90 for sm_90
    int driver_version;  // 12030 for CUDA 12.3
    CudaContext context; // the card's primary one, which other CUDA libraries in the process share
} CudaCard;

// kernels.c
int cuda_rate_target(const Device *device, const char *target);
// Of those that gpkc has, which need not include the card's own. NULL if none runs.
const char *cuda_best_target(const Device *device);
gpk_error *cuda_load(Card *card, Program *program);

// tensor_map.c
gpk_error *cuda_map_matrix(Device *device, const Matrix *matrix, void *map);
