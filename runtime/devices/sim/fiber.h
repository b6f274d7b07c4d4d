// Stacks that take turns on one thread of the host.
#pragma once
#include <stddef.h>

typedef void FiberEntry(void *argument);

// A zeroed Fiber stands for the stack that is already running.
typedef struct Fiber {
    void *stack_pointer; // while it is suspended
    FiberEntry *entry;
    void *argument;
    char *mapping;
    // For AddressSanitizer, which is told of each switch.
    const void *stack;
    size_t stack_bytes;
    struct Fiber *resumed_by;
} Fiber;

// The first switch to it calls `entry`, which must never return. Fibers that run together should differ in `number`.
// NULL if memory ran out.
Fiber *fiber_new(FiberEntry *entry, void *argument, int number);
// Whatever it was doing is abandoned.
void fiber_free(Fiber *fiber);
// Suspends `from`, which is running, and returns when another fiber switches to it.
void fiber_switch(Fiber *from, Fiber *to);
