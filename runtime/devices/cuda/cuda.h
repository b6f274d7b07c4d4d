// An open NVIDIA card, and the parts of `cuda_device` that have files of their own.
#pragma once
#include "devices/gpu/card.h"

typedef struct {
    Card card;
    int capability;      // 90 for sm_90
    CudaContext context; // the card's primary one, which other CUDA libraries in the process share
} CudaCard;

// kernels.c
int cuda_rate_target(const Device *device, const char *target);
gpk_error *cuda_load(Card *card, Program *program);

// tensor_map.c
gpk_error *cuda_map_matrix(Device *device, const Matrix *matrix, void *map);
