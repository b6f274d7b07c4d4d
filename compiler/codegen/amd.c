// Kernels for AMD's GPUs, as linked code objects. LLVM's "User Guide for AMDGPU Backend" is the reference throughout.
#include "analysis/floats.h"
#include "codegen/backend.h"
#include "codegen/gpu.h"
#include "codegen/link.h"
#include <float.h>
#include <llvm-c/Support.h>

enum {
    SIMDS = 4,                 // in a multiprocessor, each with registers of its own for its share of the waves
    CODE_OBJECT_VERSION = 500, // LLVM's default of 6 would shut out older runtimes, and adds nothing that is used here
};

// The attributor finds that a kernel reads none of the runtime's hidden arguments, so that it takes only its own.
static const char passes[] = GPU_PASSES ",amdgpu-attributor";

// `widen` has joined the kernel's own accesses. LLVM's pass would join the loads of its parameters too, which then all
// take scalar registers at once, with their unused halves, and spill.
static void keep_loads_apart(void) {
    static const char *const words[] = {"gpkc", "-amdgpu-load-store-vectorizer=false"};
    LLVMParseCommandLineOptions(COUNT_OF(words), words, NULL);
}

static Machine create_machine(const Target *target) {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTarget();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUAsmPrinter();
    keep_loads_apart();
    return machine_create("amdgcn-amd-amdhsa", target->name, LLVMCodeGenLevelDefault, passes);
}

static Bytes assembly(Arena *arena, const Unit *unit, const EntryCode *entries, int entry_count) {
    (void)entries, (void)entry_count;
    return unit_compile(arena, unit, LLVMAssemblyFile);
}

static bool device_code(Arena *arena, const Unit *unit, const EntryCode *entries, int entry_count, Bytes *code) {
    (void)entries, (void)entry_count;
    Bytes object = unit_compile(arena, unit, LLVMObjectFile);
    return link_shared_object(arena, &object, 1, code);
}

// ---- The kernel ----

static void set_code_object_version(Emitter *e) {
    static const char flag[] = "amdhsa_code_object_version";
    if (LLVMGetModuleFlag(e->unit->module, WITH_LENGTH(flag))) return;
    LLVMAddModuleFlag(e->unit->module, LLVMModuleFlagBehaviorError, WITH_LENGTH(flag),
                      LLVMValueAsMetadata(constant_i32(e, CODE_OBJECT_VERSION)));
}

// Unless it is told that the memory is the card's own, and that a sum may flush subnormals, LLVM turns many an atomic
// into a loop of compare-and-swap.
static void allow_hardware_atomics(Emitter *e) {
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(e->function); block; block = LLVMGetNextBasicBlock(block)) {
        for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at)) {
            if (!LLVMIsAAtomicRMWInst(at)) continue;
            metadata_set(e, at, "amdgpu.no.fine.grained.memory", NO_REGISTERS);
            if (LLVMTypeOf(at) == register_type(e, F32))
                metadata_set(e, at, "amdgpu.ignore.denormal.mode", NO_REGISTERS);
        }
    }
}

// How many waves share a SIMD decides how many registers each may have. One alone would wait out every load.
static void ask_for_waves(Emitter *e) {
    int waves = gpu_resident_blocks(e) * e->kernel->info->threads / e->entry->target->lanes / SIMDS;
    attribute_add_text(e->function, "amdgpu-waves-per-eu", arena_format(e->arena, "%d", waves > 2 ? waves : 2));
}

static void kernel(Emitter *e, const Region *body) {
    int threads = e->kernel->info->threads;
    set_code_object_version(e);
    LLVMSetFunctionCallConv(e->function, LLVMAMDGPUKERNELCallConv);
    LLVMSetVisibility(e->function, LLVMProtectedVisibility);
    attribute_add(e->function, LLVMAttributeFunctionIndex, "convergent", 0);
    attribute_add(e->function, LLVMAttributeFunctionIndex, "nounwind", 0);
    attribute_add_text(e->function, "amdgpu-flat-work-group-size", arena_format(e->arena, "%d,%d", threads, threads));
    attribute_add_text(e->function, "uniform-work-group-size", "true");
    emit_kernel_body(e, body);
    allow_hardware_atomics(e);
    if (e->kernel->info->resident_blocks) ask_for_waves(e);
}

// ---- Threads ----

static LLVMValueRef thread(Emitter *e) {
    LLVMValueRef number = emit_intrinsic(e, "llvm.amdgcn.workitem.id.x", NO_REGISTERS);
    return metadata_set_range(e, number, e->kernel->info->threads);
}

static LLVMValueRef block(Emitter *e) {
    return metadata_set_range(e, emit_intrinsic(e, "llvm.amdgcn.workgroup.id.x", NO_REGISTERS), INT32_MAX);
}

static void emit_fence(Emitter *e, LLVMAtomicOrdering ordering, const char *scope) {
    LLVMBuildFenceSyncScope(e->llvm, ordering, LLVMGetSyncScopeID(e->unit->context, WITH_LENGTH(scope)), "");
}

// A barrier only makes threads wait for each other. It is the fences around it that order memory.
static void emit_barrier(Emitter *e, const char *intrinsic, const char *scope) {
    emit_fence(e, LLVMAtomicOrderingRelease, scope);
    emit_intrinsic(e, intrinsic, NO_REGISTERS);
    emit_fence(e, LLVMAtomicOrderingAcquire, scope);
}

static void synchronize(Emitter *e, Opcode opcode) {
    if (opcode == OP_BARRIER)
        emit_barrier(e, "llvm.amdgcn.s.barrier", amd_backend.block_scope);
    else if (opcode == OP_WARP_BARRIER)
        emit_barrier(e, "llvm.amdgcn.wave.barrier", "wavefront");
    else
        emit_fence(e, LLVMAtomicOrderingAcquireRelease, amd_backend.device_scope);
}

// `ds_bpermute` takes the source lane as the address of a word.
static LLVMValueRef shuffle(Emitter *e, ShuffleKind kind, LLVMValueRef word, LLVMValueRef amount) {
    if (kind == SHUFFLE_FROM && LLVMIsAConstantInt(amount))
        return emit_intrinsic(e, "llvm.amdgcn.readlane", REGISTERS(word, amount));
    LLVMValueRef address = LLVMBuildShl(e->llvm, gpu_source_lane(e, kind, amount), constant_i32(e, 2), "");
    return emit_intrinsic(e, "llvm.amdgcn.ds.bpermute", REGISTERS(address, word));
}

static LLVMValueRef ballot(Emitter *e, LLVMValueRef vote) {
    LLVMTypeRef votes = LLVMIntTypeInContext(e->unit->context, e->entry->target->lanes);
    return emit_intrinsic_for(e, "llvm.amdgcn.ballot", (LLVMTypeRef[]){votes, NULL}, REGISTERS(vote));
}

// ---- Scalars ----

static LLVMValueRef scaled_if(Emitter *e, LLVMValueRef condition, LLVMValueRef x, double factor) {
    LLVMValueRef one = LLVMConstReal(LLVMTypeOf(x), 1), other = LLVMConstReal(LLVMTypeOf(x), factor);
    return LLVMBuildFMul(e->llvm, x, LLVMBuildSelect(e->llvm, condition, other, one, ""), "");
}

// `v_rsq_f32` flushes a subnormal, which `native_rsqrt` must keep.
static LLVMValueRef reciprocal_root(Emitter *e, const Op *op) {
    LLVMValueRef x = operand_of(e, op, 0);
    if (float_is_never_small(op_operand(op, 0))) return emit_intrinsic(e, "llvm.amdgcn.rsq", REGISTERS(x));
    LLVMValueRef is_small = LLVMBuildFCmp(e->llvm, LLVMRealOLT, x, LLVMConstReal(LLVMTypeOf(x), FLT_MIN), "");
    LLVMValueRef root = emit_intrinsic(e, "llvm.amdgcn.rsq", REGISTERS(scaled_if(e, is_small, x, 0x1p24)));
    return scaled_if(e, is_small, root, 0x1p12);
}

// Whether one access loads both, into an aligned pair of registers.
static bool are_loaded_as_a_pair(const Value *low, const Value *high) {
    return value_op(low, OP_LOAD) && low->op == high->op && low->place % 2 == 0 && high->place == low->place + 1;
}

// Whether a loop carries both, or they are the halves of one earlier pair.
static bool are_kept_as_a_pair(LLVMValueRef low, LLVMValueRef high) {
    if (LLVMIsAPHINode(low)) return LLVMIsAPHINode(high);
    return LLVMIsAExtractElementInst(low) && LLVMIsAExtractElementInst(high) &&
           LLVMGetOperand(low, 0) == LLVMGetOperand(high, 0);
}

// Whether `op` and the op before it add one number times a loaded pair to a pair of totals, as in a register tile.
static bool completes_a_pair(const Emitter *e, const Op *op) {
    const Op *first = op->previous;
    if (!first || first->opcode != OP_FMA || value_scalar(op_result(op)) != F32) return false;
    if (!are_kept_as_a_pair(operand_of(e, first, 2), operand_of(e, op, 2))) return false;
    if (values_find(op->operands, op_result(first)) >= 0) return false;
    for (int i = 0; i < 2; i++)
        if (op_operand(first, i) == op_operand(op, i) &&
            are_loaded_as_a_pair(op_operand(first, 1 - i), op_operand(op, 1 - i)))
            return true;
    return false;
}

// One `v_pk_fma_f32` stands for both ops, and leaves the first one's instruction dead. LLVM's vectoriser would find
// these too, but it moves them below all the loads of a slab, whose values then spill.
static LLVMValueRef multiply_add_pair(Emitter *e, const Op *op) {
    LLVMValueRef pairs[3], low = constant_i32(e, 0), high = constant_i32(e, 1);
    for (int i = 0; i < COUNT_OF(pairs); i++) {
        pairs[i] = LLVMGetPoison(LLVMVectorType(register_type(e, F32), 2));
        pairs[i] = LLVMBuildInsertElement(e->llvm, pairs[i], operand_of(e, op->previous, i), low, "");
        pairs[i] = LLVMBuildInsertElement(e->llvm, pairs[i], operand_of(e, op, i), high, "");
    }
    LLVMValueRef sums = emit_intrinsic(e, "llvm.fma", (Registers){pairs, COUNT_OF(pairs)});
    register_define(e, op_result(op->previous), LLVMBuildExtractElement(e->llvm, sums, low, ""));
    return LLVMBuildExtractElement(e->llvm, sums, high, "");
}

static LLVMValueRef scalar(Emitter *e, const Op *op) {
    static const char *const natives[OPCODE_COUNT] = {
        [OP_NATIVE_EXP2] = "llvm.amdgcn.exp2",
        [OP_NATIVE_LOG2] = "llvm.amdgcn.log",
        [OP_NATIVE_RECIPROCAL] = "llvm.amdgcn.rcp",
    };
    if (op->opcode == OP_FMA && e->entry->target->has_float_pairs && completes_a_pair(e, op))
        return multiply_add_pair(e, op);
    if (op->opcode == OP_NATIVE_RSQRT) return reciprocal_root(e, op);
    return natives[op->opcode] ? emit_intrinsic(e, natives[op->opcode], registers_of(e, op->operands)) : NULL;
}

const KernelBackend amd_backend = {
    .create_machine = create_machine,
    .assembly = assembly,
    .device_code = device_code,
    .global_space = GLOBAL_SPACE,
    .device_scope = "agent",
    .block_scope = "workgroup",
    .kernel = kernel,
    .thread = thread,
    .block = block,
    .shared = gpu_shared,
    .synchronize = synchronize,
    .shuffle = shuffle,
    .ballot = ballot,
    .scalar = scalar,
};
