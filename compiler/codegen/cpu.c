// Kernels for the CPU. A block is a single thread, and a CpuKernel loops over a run of blocks.
#include "codegen/backend.h"

enum { PARAMETER_FIRST, PARAMETER_END, PARAMETER_BLOCKS, EXTRA_PARAMETERS };

static Machine create_machine(const Target *target) {
    (void)target;
    return machine_for_host(LLVMCodeGenLevelDefault, "default<O2>");
}

static void kernel(Emitter *e, const Region *body) {
    kernel_export_with_slots(e);
    LLVMValueRef first = kernel_extra_parameter(e, PARAMETER_FIRST), end = kernel_extra_parameter(e, PARAMETER_END);
    LLVMBasicBlockRef done = block_create(e, "done");
    emit_guard(e, LLVMBuildICmp(e->llvm, LLVMIntULT, first, end, ""), done);

    Loop loop = loop_begin(e, REGISTERS(first));
    e->kernel->block = loop.carried.items[0];
    emit_kernel_body(e, body);
    LLVMValueRef next = LLVMBuildNUWAdd(e->llvm, e->kernel->block, constant_i64(e, 1), "");
    loop_end(e, loop, LLVMBuildICmp(e->llvm, LLVMIntULT, next, end, ""), REGISTERS(next));
    LLVMBuildBr(e->llvm, done);
    block_enter(e, done);
}

static LLVMValueRef thread(Emitter *e) { return constant_i64(e, 0); }
static LLVMValueRef block(Emitter *e) { return e->kernel->block; }
static LLVMValueRef shared(Emitter *e, int bytes) { return emit_stack_room(e, memory_type(e, U8), bytes); }

static void synchronize(Emitter *e, Opcode opcode) {
    if (opcode == OP_FENCE) LLVMBuildFence(e->llvm, LLVMAtomicOrderingAcquireRelease, false, "");
}

static LLVMValueRef shuffle(Emitter *e, ShuffleKind kind, LLVMValueRef word, LLVMValueRef amount) {
    (void)e, (void)kind, (void)amount;
    return word;
}

static LLVMValueRef ballot(Emitter *e, LLVMValueRef vote) { return emit_resize(e, vote, e->i32); }

const KernelBackend cpu_backend = {
    .create_machine = create_machine,
    .device_scope = "",
    .block_scope = "singlethread",
    .shares_host_memory = true,
    .extra_parameters = EXTRA_PARAMETERS,
    .kernel = kernel,
    .thread = thread,
    .block = block,
    .shared = shared,
    .synchronize = synchronize,
    .shuffle = shuffle,
    .ballot = ballot,
};
