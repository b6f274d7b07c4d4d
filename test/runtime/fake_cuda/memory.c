// Allocating and copying.
#include "fake.h"
#include <string.h>

static void *pointer(CudaPointer address) { return (void *)(uintptr_t)address; }

CudaResult cuMemAlloc_v2(CudaPointer *address, size_t bytes) {
    BEGIN();
    if (bytes > setting("FAKE_CUDA_MEMORY", 1 << 30) - current_context()->bytes_in_use) return 2;
    current_context()->bytes_in_use += bytes;
    *address = (uintptr_t)object_new(DEVICE_MEMORY, bytes, 0)->memory;
    return 0;
}

CudaResult cuMemFree_v2(CudaPointer address) {
    current_context()->bytes_in_use -= object_find(DEVICE_MEMORY, pointer(address), 1)->bytes;
    object_free(DEVICE_MEMORY, pointer(address));
    return begin_call(__func__);
}

CudaResult cuMemHostAlloc(void **memory, size_t bytes, unsigned flags) {
    BEGIN();
    *memory = object_new(PINNED_MEMORY, bytes, flags)->memory;
    return 0;
}

CudaResult cuMemFreeHost(void *memory) {
    object_free(PINNED_MEMORY, memory);
    return begin_call(__func__);
}

CudaResult cuMemHostGetDevicePointer_v2(CudaPointer *address, void *memory, unsigned flags) {
    BEGIN();
    REQUIRE(flags == 0 && object_find(PINNED_MEMORY, memory, 1)->flags & 2, "the pinned memory is not mapped");
    *address = (uintptr_t)memory;
    return 0;
}

typedef struct {
    Work work;
    void *to;
    const void *from; // NULL to fill
    size_t bytes;
    unsigned char fill;
} Transfer;

static void run_transfer(Work *work) {
    Transfer *transfer = (Transfer *)work;
    uint64_t slots[] = {(uintptr_t)transfer->to, transfer->from ? (uintptr_t)transfer->from : transfer->fill,
                        transfer->bytes};
    work_log(transfer->from ? "copy" : "fill", slots, 3);
    if (transfer->from)
        memcpy(transfer->to, transfer->from, transfer->bytes);
    else
        memset(transfer->to, transfer->fill, transfer->bytes);
}

static Transfer *queue_transfer(ObjectKind kind, void *to, size_t bytes, CudaStream stream) {
    object_find(kind, to, bytes);
    Transfer *transfer = work_add(stream_work(stream), sizeof *transfer, run_transfer);
    transfer->to = to;
    transfer->bytes = bytes;
    return transfer;
}

CudaResult cuMemcpyHtoDAsync_v2(CudaPointer to, const void *from, size_t bytes, CudaStream stream) {
    BEGIN();
    object_find(PINNED_MEMORY, from, bytes);
    queue_transfer(DEVICE_MEMORY, pointer(to), bytes, stream)->from = from;
    return 0;
}

CudaResult cuMemcpyDtoHAsync_v2(void *to, CudaPointer from, size_t bytes, CudaStream stream) {
    BEGIN();
    object_find(DEVICE_MEMORY, pointer(from), bytes);
    queue_transfer(PINNED_MEMORY, to, bytes, stream)->from = pointer(from);
    return 0;
}

CudaResult cuMemcpyDtoDAsync_v2(CudaPointer to, CudaPointer from, size_t bytes, CudaStream stream) {
    BEGIN();
    object_find(DEVICE_MEMORY, pointer(from), bytes);
    REQUIRE(to >= from + bytes || from >= to + bytes, "a copy overlaps itself");
    queue_transfer(DEVICE_MEMORY, pointer(to), bytes, stream)->from = pointer(from);
    return 0;
}

CudaResult cuMemsetD8Async(CudaPointer to, unsigned char value, size_t bytes, CudaStream stream) {
    BEGIN();
    queue_transfer(DEVICE_MEMORY, pointer(to), bytes, stream)->fill = value;
    return 0;
}
