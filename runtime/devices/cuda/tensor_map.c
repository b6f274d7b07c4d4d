// Tensor maps, whose bytes only the driver knows.
#include "devices/cuda/cuda.h"

gpk_error *cuda_map_matrix(Device *device, const Matrix *matrix, void *map) {
    enum { LINE_ELEMENTS = 64 };
    Card *card = (Card *)device;
    if (!card->driver.encode_tensor_map)
        return error_new(GPK_ERROR_DEVICE, "NVIDIA's driver is too old: it lacks cuTensorMapEncodeTiled");
    uint64_t sizes[] = {matrix->columns, matrix->rows}, row_bytes = 2 * matrix->columns;
    uint32_t box[] = {LINE_ELEMENTS, (uint32_t)matrix->box_rows}, steps[] = {1, 1};
    TRY(card_push(card));
    // The engine only moves bits, so one type serves for both kinds of 16-bit float.
    return card_leave(card, CARD_CALL(card, encode_tensor_map, map, CUDA_MAP_BF16, 2, driver_number(matrix->address),
                                      sizes, &row_bytes, box, steps, CUDA_MAP_NO_INTERLEAVE, CUDA_MAP_SWIZZLE_128,
                                      CUDA_MAP_PROMOTE_128, CUDA_MAP_FILL_ZEROS));
}
