// Kernels for the CPU. The threads of a block are the lanes of a vector, and a CpuKernel loops over a run of blocks.
#include "codegen/backend.h"
#include "codegen/lockstep.h"

enum { PARAMETER_FIRST, PARAMETER_END, PARAMETER_WORKER, EXTRA_PARAMETERS };

static bool is_x86(const Emitter *e) { return strncmp(e->entry->target->host->triple, "x86", 3) == 0; }

static Machine create_machine(const Target *target) {
    return machine_for_host(target->host, LLVMCodeGenLevelDefault, "default<O2>");
}

static void kernel(Emitter *e, const Region *body) {
    kernel_export_with_slots(e);
    if (e->kernel->info->threads > 1) lockstep_start(e, body);
    // Without this, LLVM keeps to half of a 512-bit register.
    attribute_add_text(e->function, "prefer-vector-width",
                       arena_format(e->arena, "%d", 8 * e->entry->target->host->vector_bytes));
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
    if (e->kernel->lockstep && e->kernel->lockstep->has_streamed && is_x86(e))
        emit_intrinsic(e, "llvm.x86.sse.sfence", NO_REGISTERS); // nothing else orders such stores
}

static LLVMValueRef thread(Emitter *e) { return constant_i64(e, 0); }
static LLVMValueRef block(Emitter *e) { return e->kernel->block; }
static LLVMValueRef worker(Emitter *e) { return kernel_extra_parameter(e, PARAMETER_WORKER); }

static LLVMValueRef shared(Emitter *e, int bytes) {
    LLVMValueRef room = emit_stack_room(e, memory_type(e, U8), bytes);
    LLVMSetAlignment(room, e->entry->target->host->vector_bytes);
    return room;
}

static void synchronize(Emitter *e, Opcode opcode) {
    if (opcode == OP_FENCE) LLVMBuildFence(e->llvm, LLVMAtomicOrderingAcquireRelease, false, "");
}

static LLVMValueRef shuffle(Emitter *e, ShuffleKind kind, LLVMValueRef word, LLVMValueRef amount) {
    (void)e, (void)kind, (void)amount;
    return word;
}

static LLVMValueRef ballot(Emitter *e, LLVMValueRef vote) { return emit_resize(e, vote, e->i32); }

// x86 takes six instructions to put -0 before 0, and two to give either. That could differ between two copies of an op,
// so it serves only a running total, which has no copies.
static LLVMValueRef running_extreme(Emitter *e, const Op *op) {
    if (!scalar_is_float(value_scalar(op_result(op))) || !is_x86(e) || op_operand(op, 0)->op) return NULL;
    LLVMValueRef total = operand_of(e, op, 0), x = operand_of(e, op, 1);
    LLVMValueRef keeps = LLVMBuildFCmp(e->llvm, op->opcode == OP_MIN ? LLVMRealOLT : LLVMRealOGT, total, x, "");
    return LLVMBuildSelect(e->llvm, LLVMBuildFCmp(e->llvm, LLVMRealUNO, total, total, ""), total,
                           LLVMBuildSelect(e->llvm, keeps, total, x, ""), "");
}

// LLVM would turn some into branches, which data then makes hard to predict.
static LLVMValueRef select_without_branch(Emitter *e, const Op *op) {
    LLVMValueRef chosen =
        LLVMBuildSelect(e->llvm, operand_of(e, op, 0), operand_of(e, op, 1), operand_of(e, op, 2), "");
    if (LLVMIsASelectInst(chosen)) metadata_set(e, chosen, "unpredictable", NO_REGISTERS);
    return chosen;
}

static LLVMValueRef scalar(Emitter *e, const Op *op) {
    if (op->opcode == OP_SELECT) return select_without_branch(e, op);
    return op->opcode == OP_MIN || op->opcode == OP_MAX ? running_extreme(e, op) : NULL;
}

static LLVMValueRef float_in_lanes(Emitter *e, Scalar scalar, double number) {
    return vector_splat(e, LLVMConstReal(memory_type(e, scalar), number));
}

// LLVM saturates a vector of floats one lane at a time.
static LLVMValueRef convert(Emitter *e, LLVMValueRef x, Scalar from, Scalar to) {
    if (!e->width || !scalar_is_float(from) || !scalar_is_integer(to) || !is_x86(e)) return NULL;
    LLVMBuilderRef b = e->llvm;
    LLVMValueRef lowest = float_in_lanes(e, from, (double)scalar_lowest(to));
    LLVMValueRef is_past =
        LLVMBuildFCmp(b, LLVMRealOGE, x, float_in_lanes(e, from, (double)(scalar_highest(to) + 1)), "");
    x = LLVMBuildSelect(b, LLVMBuildFCmp(b, LLVMRealORD, x, x, ""), x, float_in_lanes(e, from, 0), "");
    x = LLVMBuildSelect(b, LLVMBuildFCmp(b, LLVMRealOGT, x, lowest, ""), x, lowest, "");
    x = LLVMBuildCast(b, scalar_is_signed(to) ? LLVMFPToSI : LLVMFPToUI, x, register_type(e, to), "");
    return LLVMBuildSelect(b, is_past, constant_like(x, (int64_t)scalar_highest(to)), x, "");
}

const KernelBackend cpu_backend = {
    .create_machine = create_machine,
    .device_scope = "",
    .block_scope = "singlethread",
    .shares_host_memory = true,
    .extra_parameters = EXTRA_PARAMETERS,
    .kernel = kernel,
    .thread = thread,
    .block = block,
    .worker = worker,
    .shared = shared,
    .synchronize = synchronize,
    .shuffle = shuffle,
    .ballot = ballot,
    .scalar = scalar,
    .convert = convert,
};
