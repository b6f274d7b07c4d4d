// Kernels for AMD's GPUs, as linked code objects. LLVM's "User Guide for AMDGPU Backend" is the reference throughout.
#include "codegen/amd_arithmetic.h"
#include "codegen/backend.h"
#include "codegen/gpu.h"
#include "codegen/link.h"
#include "codegen/listing.h"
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
    const char *text = unit_compile(arena, unit, LLVMAssemblyFile).data;
    return listing_annotate(arena, text, "\t.protected\t", entries, entry_count);
}

static bool device_code(Arena *arena, const Unit *unit, const EntryCode *entries, int entry_count, Bytes *code) {
    (void)entries, (void)entry_count;
    Bytes object = unit_compile(arena, unit, LLVMObjectFile);
    return link_shared_object(arena, &object, 1, code);
}

// ---- The kernel ----

// LLVM warns where it grants fewer waves than were asked for, which is nothing that a user could act on.
static void heed_only_errors(LLVMDiagnosticInfoRef diagnostic, void *context) {
    (void)context;
    if (LLVMGetDiagInfoSeverity(diagnostic) == LLVMDSError)
        compiler_bug(NULL, "LLVM: %s", LLVMGetDiagInfoDescription(diagnostic));
}

static void prepare_unit(Emitter *e) {
    static const char flag[] = "amdhsa_code_object_version";
    if (LLVMGetModuleFlag(e->unit->module, WITH_LENGTH(flag))) return;
    LLVMContextSetDiagnosticHandler(e->unit->context, heed_only_errors, NULL);
    LLVMAddModuleFlag(e->unit->module, LLVMModuleFlagBehaviorError, WITH_LENGTH(flag),
                      LLVMValueAsMetadata(constant_i32(e, CODE_OBJECT_VERSION)));
}

// Unless it is told that the memory is the card's own, and that a sum may flush subnormals, LLVM turns many an atomic
// into a loop of compare-and-swap.
static void allow_hardware_atomic(Emitter *e, LLVMValueRef atomic) {
    metadata_set(e, atomic, "amdgpu.no.fine.grained.memory", NO_REGISTERS);
    if (LLVMTypeOf(atomic) == register_type(e, F32))
        metadata_set(e, atomic, "amdgpu.ignore.denormal.mode", NO_REGISTERS);
}

// The one instruction that takes the result of some arithmetic, if that can move there. Else NULL.
static LLVMValueRef only_user(LLVMValueRef instruction) {
    LLVMUseRef use = LLVMGetFirstUse(instruction);
    bool is_arithmetic = LLVMIsACastInst(instruction) || LLVMIsABinaryOperator(instruction);
    return is_arithmetic && use && !LLVMGetNextUse(use) && !LLVMIsAPHINode(LLVMGetUser(use)) ? LLVMGetUser(use) : NULL;
}

// Work on a value that is loaded ahead, such as widening it, would wait for the load on this side of the barrier.
static void postpone_arithmetic(Emitter *e, LLVMValueRef fence) {
    for (LLVMValueRef at = LLVMGetPreviousInstruction(fence), earlier; at && !LLVMIsAFenceInst(at); at = earlier) {
        earlier = LLVMGetPreviousInstruction(at);
        if (!only_user(at)) continue;
        LLVMPositionBuilderBefore(e->llvm, only_user(at));
        LLVMInstructionRemoveFromParent(at);
        LLVMInsertIntoBuilder(e->llvm, at);
    }
}

static void revise_body(Emitter *e) {
    LLVMBasicBlockRef end = LLVMGetInsertBlock(e->llvm);
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(e->function); block; block = LLVMGetNextBasicBlock(block)) {
        for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at)) {
            if (LLVMIsAAtomicRMWInst(at)) allow_hardware_atomic(e, at);
            if (LLVMIsAFenceInst(at) && e->kernel->info->keeps_loads_in_place) postpone_arithmetic(e, at);
        }
    }
    LLVMPositionBuilderAtEnd(e->llvm, end);
}

// How many waves share a SIMD decides how many registers each may have. One alone would wait out every load.
static void ask_for_waves(Emitter *e) {
    int in_a_block = e->kernel->info->threads / e->entry->target->lanes;
    int blocks = e->kernel->info->resident_blocks;
    while (blocks * in_a_block < 2 * SIMDS) blocks++;
    int waves = gpu_resident_blocks(e, blocks) * in_a_block / SIMDS;
    if (waves) attribute_add_text(e->function, "amdgpu-waves-per-eu", arena_format(e->arena, "%d", waves));
}

static void kernel(Emitter *e, const Region *body) {
    int threads = e->kernel->info->threads;
    prepare_unit(e);
    LLVMSetFunctionCallConv(e->function, LLVMAMDGPUKERNELCallConv);
    LLVMSetVisibility(e->function, LLVMProtectedVisibility);
    attribute_add(e->function, LLVMAttributeFunctionIndex, "convergent", 0);
    attribute_add(e->function, LLVMAttributeFunctionIndex, "nounwind", 0);
    attribute_add_text(e->function, "amdgpu-flat-work-group-size", arena_format(e->arena, "%d,%d", threads, threads));
    attribute_add_text(e->function, "uniform-work-group-size", "true");
    lines_start(e);
    emit_kernel_body(e, body);
    revise_body(e);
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

static LLVMValueRef emit_fence(Emitter *e, LLVMAtomicOrdering ordering, const char *scope) {
    return LLVMBuildFenceSyncScope(e->llvm, ordering, LLVMGetSyncScopeID(e->unit->context, WITH_LENGTH(scope)), "");
}

static LLVMValueRef text_of(const Emitter *e, const char *text) {
    return LLVMMetadataAsValue(e->unit->context, LLVMMDStringInContext2(e->unit->context, WITH_LENGTH(text)));
}

// Where loads are meant to stay under way across a barrier, its fences must not wait for global memory, and LLVM must
// not move the uses of the loads above it.
static void emit_barrier_fence(Emitter *e, LLVMAtomicOrdering ordering, const char *scope) {
    LLVMValueRef fence = emit_fence(e, ordering, scope);
    if (!e->kernel->info->keeps_loads_in_place) return;
    metadata_set(e, fence, "mmra", REGISTERS(text_of(e, "amdgpu-synchronize-as"), text_of(e, "local")));
    emit_intrinsic(e, "llvm.amdgcn.sched.barrier", REGISTERS(constant_i32(e, 0)));
}

// A barrier only makes threads wait for each other. It is the fences around it that order memory.
static void emit_barrier(Emitter *e, const char *intrinsic, const char *scope) {
    emit_barrier_fence(e, LLVMAtomicOrderingRelease, scope);
    emit_intrinsic(e, intrinsic, NO_REGISTERS);
    emit_barrier_fence(e, LLVMAtomicOrderingAcquire, scope);
}

static void synchronize(Emitter *e, Opcode opcode) {
    if (opcode == OP_BARRIER)
        emit_barrier(e, "llvm.amdgcn.s.barrier", amd_backend.block_scope);
    else if (opcode == OP_WARP_BARRIER)
        emit_barrier(e, "llvm.amdgcn.wave.barrier", "wavefront");
    else
        emit_fence(e, LLVMAtomicOrderingAcquireRelease, amd_backend.device_scope);
}

// A lane that leaves a loop waits until all of its wave have left. So if LLVM moved the work under a lock from a loop's
// last turn to behind the loop, the lane with the lock would wait for those that want it. No path may go around this
// barrier, which costs no instruction.
static void end_turn(Emitter *e, const Op *loop) {
    if (op_contains(loop, OP_FENCE)) emit_intrinsic(e, "llvm.amdgcn.wave.barrier", NO_REGISTERS);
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
    .end_turn = end_turn,
    .shuffle = shuffle,
    .ballot = ballot,
    .tensor = amd_tensor,
    .scalar = amd_scalar,
};
