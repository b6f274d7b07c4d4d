// A shuffle switches fibers once for each lane, so a switch saves only the registers that a call preserves: no signal
// mask, as `swapcontext` does with a system call, and no floating-point mode, which kernels never change. It ends in
// an ordinary return, which the processor predicts well because lanes wait at the same places.
#include "devices/sim/fiber.h"
#include <stdint.h>
#include <sys/mman.h>

#if defined(__has_feature) && !defined(__SANITIZE_ADDRESS__)
#if __has_feature(address_sanitizer)
#define __SANITIZE_ADDRESS__ 1 // NOLINT(bugprone-reserved-identifier): GCC's name for the same fact
#endif
#endif

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>

static void announce_leaving(Fiber *from, Fiber *to, void **state) {
    to->resumed_by = from;
    __sanitizer_start_switch_fiber(state, to->stack, to->stack_bytes);
}
static void announce_arrival(Fiber *fiber, void *state) {
    __sanitizer_finish_switch_fiber(state, &fiber->resumed_by->stack, &fiber->resumed_by->stack_bytes);
}
static void announce_end(Fiber *fiber) { __asan_unpoison_memory_region(fiber->stack, fiber->stack_bytes); }
#else
static void announce_leaving(Fiber *from, Fiber *to, void **state) { (void)from, (void)to, (void)state; }
static void announce_arrival(Fiber *fiber, void *state) { (void)fiber, (void)state; }
static void announce_end(Fiber *fiber) { (void)fiber; }
#endif

// Pushes a Frame, stores the stack pointer in `save`, and pops the Frame at `load`.
void fiber_swap_stacks(void **save, void *load) __attribute__((visibility("hidden")));
// Where a new fiber's Frame returns to. It calls the Frame's `function` with its `argument`.
void fiber_trampoline(void) __attribute__((visibility("hidden")));

#define ASSEMBLY(name, body)                                                                                           \
    __asm__(".pushsection .text\n.balign 16\n.globl " #name "\n.hidden " #name "\n.type " #name ", %function\n" #name  \
            ":\n" body "\n.size " #name ", . - " #name "\n.popsection")

#if defined(__x86_64__)
typedef struct {
    uintptr_t r15, r14, r13, function, argument, rbp, resume;
} Frame;

ASSEMBLY(fiber_swap_stacks, "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
                            "mov %rsp, (%rdi); mov %rsi, %rsp\n"
                            "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret");
ASSEMBLY(fiber_trampoline, ".cfi_startproc; .cfi_undefined rip; mov %rbx, %rdi; call *%r12; .cfi_endproc");
#elif defined(__aarch64__)
typedef struct {
    uintptr_t function, argument, x21_to_x29[9], resume, d8_to_d15[8];
} Frame;

ASSEMBLY(fiber_swap_stacks, "stp x19, x20, [sp, #-160]!; stp x21, x22, [sp, #16]; stp x23, x24, [sp, #32]\n"
                            "stp x25, x26, [sp, #48]; stp x27, x28, [sp, #64]; stp x29, x30, [sp, #80]\n"
                            "stp d8, d9, [sp, #96]; stp d10, d11, [sp, #112]\n"
                            "stp d12, d13, [sp, #128]; stp d14, d15, [sp, #144]\n"
                            "mov x2, sp; str x2, [x0]; mov sp, x1\n"
                            "ldp d14, d15, [sp, #144]; ldp d12, d13, [sp, #128]\n"
                            "ldp d10, d11, [sp, #112]; ldp d8, d9, [sp, #96]\n"
                            "ldp x29, x30, [sp, #80]; ldp x27, x28, [sp, #64]; ldp x25, x26, [sp, #48]\n"
                            "ldp x23, x24, [sp, #32]; ldp x21, x22, [sp, #16]; ldp x19, x20, [sp], #160; ret");
ASSEMBLY(fiber_trampoline, ".cfi_startproc; .cfi_undefined x30; mov x0, x20; blr x19; .cfi_endproc");
#else
#error "the simulator's fibers need x86-64 or AArch64"
#endif

// Only the pages that are touched cost memory. The guard is larger than a kernel's frame, so it cannot be jumped.
enum { STACK_BYTES = 256 << 10, GUARD_BYTES = 64 << 10 };

static void start(Fiber *fiber) {
    announce_arrival(fiber, NULL);
    fiber->entry(fiber->argument);
}

static char *map_stack(void) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK;
    char *mapping = mmap(NULL, GUARD_BYTES + STACK_BYTES, PROT_NONE, flags, -1, 0);
    if (mapping == MAP_FAILED) return NULL;
    if (mprotect(mapping + GUARD_BYTES, STACK_BYTES, PROT_READ | PROT_WRITE) == 0) return mapping;
    munmap(mapping, GUARD_BYTES + STACK_BYTES);
    return NULL;
}

Fiber *fiber_new(FiberEntry *entry, void *argument, int number) {
    char *mapping = map_stack();
    if (!mapping) return NULL;
    // Stacks that all began at the same offset in a page would compete for the same few sets of the cache.
    enum { STAGGER = 7 * 64, PAGE = 4096, HEADER = 64 };
    _Static_assert(sizeof(Fiber) <= HEADER, "a Fiber lives at the top of its stack");
    char *top = mapping + GUARD_BYTES + STACK_BYTES - HEADER - number * STAGGER % PAGE;
    Fiber *fiber = (Fiber *)top;
    Frame *frame = (Frame *)top - 1;
    *frame = (Frame){.function = (uintptr_t)start, .argument = (uintptr_t)fiber, .resume = (uintptr_t)fiber_trampoline};
    *fiber = (Fiber){frame, entry, argument, mapping, mapping + GUARD_BYTES, STACK_BYTES};
    return fiber;
}

void fiber_free(Fiber *fiber) {
    announce_end(fiber);
    munmap(fiber->mapping, GUARD_BYTES + STACK_BYTES);
}

void fiber_switch(Fiber *from, Fiber *to) {
    void *state = NULL;
    announce_leaving(from, to, &state);
    fiber_swap_stacks(&from->stack_pointer, to->stack_pointer);
    announce_arrival(from, state);
}
