// Tensor maps, checked against the limits that the driver documents. A map holds only its matrix's address.
#include "cuda/front.h"
#include <string.h>

DriverResult cuTensorMapEncodeTiled(CudaTensorMap *map, unsigned type, uint32_t rank, void *address,
                                    const uint64_t *sizes, const uint64_t *strides, const uint32_t *box,
                                    const uint32_t *steps, unsigned interleave, unsigned swizzle, unsigned promotion,
                                    unsigned fill) {
    BEGIN();
    REQUIRE(capability_of(current_card()) >= 90, "this card has no copy engine for tensors");
    REQUIRE((uintptr_t)map % 128 == 0 && (uintptr_t)address % 16 == 0, "the map or its matrix is misaligned");
    REQUIRE(type == 9 && rank == 2 && interleave == 0 && swizzle == 3 && promotion == 2 && fill == 0,
            "no card has confirmed this kind of map");
    for (uint32_t axis = 0; axis < rank; axis++) {
        REQUIRE(sizes[axis] >= 1 && sizes[axis] <= UINT64_C(1) << 32, "axis %u has an impossible size", axis);
        REQUIRE(box[axis] >= 1 && box[axis] <= 256 && steps[axis] == 1, "axis %u has an impossible box", axis);
    }
    REQUIRE(2 * box[0] == 128, "a line of the box does not fill the swizzle");
    REQUIRE(strides[0] % 16 == 0 && strides[0] >= 2 * sizes[0], "the rows are misaligned, or overlap");
    object_find(DEVICE_MEMORY, address, sizes[1] * strides[0]);
    memset(map, 0, 128);
    memcpy(map, &address, sizeof address);
    return 0;
}
