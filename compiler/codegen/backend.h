// What sets one kind of target's kernels apart from another's. A function that may be NULL says so.
#pragma once
#include "codegen/emitter.h"

struct KernelBackend {
    Machine (*create_machine)(const Target *target);
    // Both compile the unit that holds these entries' kernels: for people to read, and for the device to load, which
    // returns false after saying why not on `stderr`. They are NULL where kernels are linked into the host program.
    Bytes (*assembly)(Arena *arena, const Unit *unit, const EntryCode *entries, int entry_count);
    bool (*device_code)(Arena *arena, const Unit *unit, const EntryCode *entries, int entry_count, Bytes *code);

    unsigned global_space;                  // LLVM's address space
    const char *device_scope, *block_scope; // LLVM's names, for atomics
    bool shares_host_memory;                // so the host program loads and stores directly

    // The kernel's function takes the status and the inputs, and then this many more i64.
    int extra_parameters;
    // Prepares that function, and emits `body` in it.
    void (*kernel)(Emitter *e, const Region *body);

    LLVMValueRef (*thread)(Emitter *e); // as integers of any width
    LLVMValueRef (*block)(Emitter *e);
    LLVMValueRef (*worker)(Emitter *e);            // may be NULL
    LLVMValueRef (*shared)(Emitter *e, int bytes); // a multiple of 16

    // A fence or either barrier.
    void (*synchronize)(Emitter *e, Opcode opcode);
    // Comes at the end of each turn of a `loop`. May be NULL.
    void (*end_turn)(Emitter *e, const Op *loop);
    // On i32. What an `amount` past the warp gives does not matter.
    LLVMValueRef (*shuffle)(Emitter *e, ShuffleKind kind, LLVMValueRef word, LLVMValueRef amount);
    LLVMValueRef (*ballot)(Emitter *e, LLVMValueRef vote);

    // Any of TENSOR_OPS. May be NULL.
    void (*tensor)(Emitter *e, const Op *op);

    // Comes before each access to global or shared memory. May be NULL. Where it is not, LLVM is told nothing about
    // the kernel's pointers, so that no access moves away from its announcement.
    void (*announce)(Emitter *e, LLVMValueRef address, int bytes, AccessKind kind);

    // Each gives the target's own instructions, or NULL to take the general ones. May be NULL.
    LLVMValueRef (*scalar)(Emitter *e, const Op *op);
    LLVMValueRef (*convert)(Emitter *e, LLVMValueRef x, Scalar from, Scalar to);
};

extern const KernelBackend nvidia_backend, amd_backend, cpu_backend, simulator_backend;

// For `kernel`: emits the body and its failures. Emission continues where a thread ends that has not failed.
void emit_kernel_body(Emitter *e, const Region *body);
// Likewise: the parameter at `place` among the backend's own.
LLVMValueRef kernel_extra_parameter(const Emitter *e, int place);
// Likewise, for kernels in the host program: hides the function behind an exported one, which takes the status and
// the inputs as an array of slots.
void kernel_export_with_slots(Emitter *e);
