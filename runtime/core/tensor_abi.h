// The part of abi.h that concerns tensor cores. Stored modules depend on it in the same way.
#pragma once
#include <stdint.h>

// A dense, row-major matrix of 16-bit elements, which the copy engine reads in boxes of `box_rows` lines of 128 bytes.
// Each size is from 1 to 2^31 - 1, `columns` is a multiple of 8, and `box_rows` is at most 256.
typedef struct {
    uint64_t address;
    uint64_t rows, columns, box_rows;
} Matrix;

// A tensor map is a device's own description of a Matrix, in the device's memory.
enum { TENSOR_MAP_BYTES = 128, TENSOR_MAP_ALIGNMENT = 64 };

// What the simulator runs for each of TENSOR_OPS in the compiler's ops.h, which gives the operands and results.
typedef enum {
    TENSOR_DYNAMIC_SHARED,
    TENSOR_COPY_ASYNC,
    TENSOR_COPY_COMMIT,
    TENSOR_COPY_WAIT,
    TENSOR_LOAD_MATRICES,
    TENSOR_WARP_MULTIPLY,
    TENSOR_GROUP_FENCE,
    TENSOR_GROUP_MULTIPLY,
    TENSOR_GROUP_COMMIT,
    TENSOR_GROUP_WAIT,
    TENSOR_SIGNAL_INIT,
    TENSOR_SIGNAL_ARRIVE,
    TENSOR_SIGNAL_EXPECT,
    TENSOR_SIGNAL_TEST,
    TENSOR_ENGINE_FENCE,
    TENSOR_MAP_FENCE,
    TENSOR_COPY_BOX,
    TENSOR_WAVE_MULTIPLY,
} TensorInstruction;

// The attribute of a product.
typedef enum { HALVES_F16, HALVES_BF16 } Halves;
