// A host program and its kernels, written by hand against abi.h, so that the runtime is tested without the compiler.
// make_module.c describes them. The same kernels serve `cpu` and the stand-in for CUDA, with a block for each element.
#include "program.h"
#include "core/abi.h"

#define ARRAY(Type, slot) ((Type *)(uintptr_t)(slot))
#define ENTRY(index) int32_t gpk_entry_##index(const HostTable *table, Call *call, const Slot *in, Slot *out)
#define KERNEL(name) void name(const Slot *in, int64_t first, int64_t end, __attribute__((unused)) int64_t blocks)

KERNEL(add_kernel) {
    for (int64_t i = first; i < end; i++) ARRAY(int64_t, in[1])[i] = ARRAY(int64_t, in[2])[i] + (int64_t)in[3];
}

// add(x: [n]i64, amount: i64 = 10) -> [n]i64
ENTRY(0) {
    out[0] = in[0];
    out[1] = table->allocate(call, in[0] * 8, SITE_ALLOCATE);
    return !out[1] || table->launch(call, KERNEL_ADD, (int64_t)in[0], (Slot[]){0, out[1], in[1], in[2]});
}

KERNEL(check_kernel) {
    KernelStatus *status = ARRAY(KernelStatus, in[0]);
    for (int64_t i = first; i < end; i++) {
        Slot index = ARRAY(Slot, in[1])[i], *report = ARRAY(Slot, status->failure);
        if (index < in[2] || status->failed) continue;
        status->failed = 1;
        report[0] = SITE_BOUNDS + 1;
        report[1] = index;
        report[2] = in[2];
    }
}

KERNEL(gather_kernel) {
    if (ARRAY(KernelStatus, in[0])->failed) __builtin_trap();
    for (int64_t i = first; i < end; i++) ARRAY(Slot, in[1])[i] = ARRAY(Slot, in[2])[ARRAY(Slot, in[3])[i]];
}

// gather(x: [n]i64, indices: [m]i64 = [1, 0]) -> [m]i64
ENTRY(1) {
    out[0] = in[2];
    out[1] = table->allocate(call, in[2] * 8, SITE_ALLOCATE);
    return !out[1] || table->launch(call, KERNEL_CHECK, (int64_t)in[2], (Slot[]){0, in[3], in[0]}) ||
           table->launch(call, KERNEL_GATHER, (int64_t)in[2], (Slot[]){0, out[1], in[1], in[3]});
}

// check(indices: [m]i64, size: i64, then: i64), where `then` picks what follows the kernel.
ENTRY(2) {
    if (table->launch(call, KERNEL_CHECK, (int64_t)in[0], (Slot[]){0, in[1], in[2]})) return 1;
    if (in[3] == THEN_READ) return table->read(call, out, in[1], 8);
    if (in[3] == THEN_PRINT) return table->print(call, SITE_ARRAY, in);
    if (in[3] == THEN_ALLOCATE) return !table->allocate(call, UINT64_MAX, SITE_ALLOCATE);
    if (in[3] == THEN_FAIL) table->fail(call, SITE_ARRAY, in);
    return in[3] == THEN_FAIL;
}

KERNEL(print_kernel) {
    KernelStatus *status = ARRAY(KernelStatus, in[0]);
    for (int64_t i = first; i < end; i++) {
        uint64_t at = status->log_used;
        status->log_used += 3;
        if (at + 3 > status->log_capacity) continue;
        Slot *report = ARRAY(Slot, status->log) + at;
        report[0] = SITE_LINE + 1;
        report[1] = (Slot)i;
        report[2] = 0x3DCCCCCD; // 0.1 as f32
    }
}

// talk(x: [n]i64, lines: i64)
ENTRY(3) {
    (void)out;
    return table->launch(call, KERNEL_PRINT, (int64_t)in[2], (Slot[]){0}) || table->print(call, SITE_ARRAY, in) ||
           table->launch(call, KERNEL_PRINT, 1, (Slot[]){0});
}

// set(x: [n]i64, y: [m]i64) -> ([n]i64, [n]i64, i64, bool): x with x[0] = y[1], that with its last element cleared,
// the old x[0], and whether the sole owner of a buffer kept it.
ENTRY(4) {
    Slot value, bytes = in[0] * 8;
    if (table->read(call, &value, in[3] + 8, 8) || table->read(call, &out[4], in[1], 8)) return 1;
    table->release(call, in[3]);
    out[0] = out[2] = in[0];
    if (!(out[1] = table->own(call, in[1], bytes, SITE_ALLOCATE)) || table->write(call, out[1], &value, 8)) return 1;
    out[5] = table->own(call, out[1], bytes, SITE_ALLOCATE) == out[1];
    table->retain(call, out[1]);
    out[3] = table->own(call, out[1], bytes, SITE_ALLOCATE);
    return !out[3] || table->clear(call, out[3] + bytes - 8, 8);
}

// churn(bytes: i64, growth: i64, steps: i64): holds two buffers at a time, each `growth` bytes larger than the last.
ENTRY(5) {
    (void)out;
    DeviceAddress last = 0;
    for (Slot step = 0; step < in[2]; step++) {
        DeviceAddress next = table->allocate(call, in[0] + step * in[1], SITE_ALLOCATE);
        if (!next) return 1;
        if (last) table->release(call, last);
        last = next;
    }
    return 0;
}

// misbehave(x: [n]i64, how: i64) -> [n]i64
ENTRY(6) {
    out[0] = in[0];
    out[1] = in[1];
    if (in[2] == 1) table->release(call, in[1] + 8);
    if (in[2] == 2) return table->launch(call, KERNEL_COUNT, 1, (Slot[]){0});
    if (in[2] == 3) table->fail(call, SITE_COUNT, in);
    return in[2] == 4;
}

// test "nothing": has no kernels.
ENTRY(7) {
    (void)in;
    (void)out;
    return table->processors(call) < 1;
}
