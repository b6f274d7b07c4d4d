#include "harness.h"
#include <stdlib.h>
#include <string.h>

Device *device;

void report(const char *name, gpk_error *error) {
    printf("%s: %s\n", name, error ? gpk_error_message(error) : "ok");
    gpk_error_free(error);
}

void require(gpk_error *error) {
    if (!error) return;
    report("failed", error);
    exit(1);
}

gpk_error *launch_quietly(const char *name, SimKernel *kernel, Shape shape, gpk_counts *counts) {
    KernelStatus status = {0};
    Slot arguments[5] = {(uintptr_t)&status};
    memcpy(arguments + 1, shape.arguments, sizeof shape.arguments);
    KernelDescriptor descriptor = {name, "test.gpk", 1, shape.threads, shape.shared_bytes, 5};
    return sim_device.launch(device, &(Launch){&descriptor, (void *)kernel, shape.blocks, arguments, counts});
}

gpk_counts launch(const char *name, SimKernel *kernel, Shape shape) {
    gpk_counts counts = {0};
    report(name, launch_quietly(name, kernel, shape, &counts));
    return counts;
}

Slot allocate(uint64_t bytes) {
    DeviceAddress address = 0;
    require(sim_device.allocate(device, bytes, &address));
    return address;
}

Slot zeroed(uint64_t bytes) {
    Slot buffer = allocate(bytes);
    require(sim_device.clear(device, buffer, bytes));
    return buffer;
}

Slot counting(uint32_t words) {
    Slot buffer = zeroed(words * sizeof(uint32_t));
    uint32_t *data = host_pointer(buffer);
    for (uint32_t i = 0; i < words; i++) data[i] = i;
    return buffer;
}

uint32_t word_at(Slot buffer, uint64_t index) {
    uint32_t word = 0;
    require(sim_device.download(device, &word, buffer + index * sizeof word, sizeof word));
    return word;
}

int main(void) {
    require(sim_device.open(0, &device));
    run_cases();
    sim_device.close(device);
    return 0;
}
