// Runs kernels written in C on the simulator. Each program defines `run_cases`, and prints what happens for FileCheck.
#pragma once
#include "devices/host.h"
#include <inttypes.h>
#include <stdio.h>

void run_cases(void);

// ---- For the host ----

extern Device *device;

typedef struct {
    int64_t blocks;
    int threads, shared_bytes;
    Slot arguments[4]; // the kernel's, from 1
} Shape;

// Prints "NAME: ok" or "NAME: " and the error.
gpk_counts launch(const char *name, SimKernel *kernel, Shape shape);
#define LAUNCH(kernel, ...) launch(#kernel, kernel, (Shape){__VA_ARGS__})
gpk_error *launch_quietly(const char *name, SimKernel *kernel, Shape shape, gpk_counts *counts);
void report(const char *name, gpk_error *error);
void require(gpk_error *error);

Slot allocate(uint64_t bytes);
Slot zeroed(uint64_t bytes);
// Of 32-bit words: 0, 1, 2 and so on.
Slot counting(uint32_t words);
uint32_t word_at(Slot buffer, uint64_t index);

// ---- For kernels ----

#define KERNEL(name) static void name(__attribute__((unused)) const Slot *arguments, SimThread *self)
#define WORDS(index) ((uint32_t *)host_pointer(arguments[index]))
#define SHARED ((uint32_t *)self->shared)
#define LANE ((uint32_t)self->thread % 32)
#define POINT ((uint64_t)__LINE__ << 32 | __COUNTER__)

static inline void *announce(SimThread *self, void *address, uint32_t bytes, AccessKind kind, uint64_t point) {
    self->table->access(self, address, bytes, kind, point);
    return address;
}

// The value is computed first, since nothing may come between an announcement and its access.
#define WRITE(kind, address, operator, value)                                                                          \
    __extension__({                                                                                                    \
        __auto_type operand = (value);                                                                                 \
        __auto_type target = (address);                                                                                \
        announce(self, target, sizeof *target, kind, POINT);                                                           \
        __auto_type before = kind == ACCESS_ATOMIC_UPDATE ? *target : 0;                                               \
        *target operator operand;                                                                                      \
        before;                                                                                                        \
    })
#define READ(kind, address) (*(__typeof__(address))announce(self, address, sizeof *(address), kind, POINT))

#define LOAD(address) __extension__({ READ(ACCESS_LOAD, address); })
#define ATOMIC_LOAD(address) __extension__({ READ(ACCESS_ATOMIC_LOAD, address); })
#define STORE(address, value) WRITE(ACCESS_STORE, address, =, value)
#define ATOMIC_STORE(address, value) WRITE(ACCESS_ATOMIC_STORE, address, =, value)
#define ATOMIC_ADD(address, value) WRITE(ACCESS_ATOMIC_UPDATE, address, +=, value)
#define ATOMIC_EXCHANGE(address, value) WRITE(ACCESS_ATOMIC_UPDATE, address, =, value)
// Where only the announcement matters.
#define TOUCH(kind, address, bytes) announce(self, address, bytes, kind, POINT)

#define BARRIER() self->table->barrier(self, POINT)
#define WARP_BARRIER() self->table->warp_barrier(self, POINT)
#define FENCE() self->table->fence(self, POINT)
#define SHUFFLE(word, lane) self->table->shuffle(self, word, lane, POINT)
#define BALLOT(vote) self->table->ballot(self, vote, POINT)

static inline uint32_t warp_sum(SimThread *self, uint32_t value) {
    for (uint32_t distance = 16; distance; distance /= 2) value += SHUFFLE(value, LANE ^ distance);
    return value;
}
