// Kernels for NVIDIA's GPUs, as PTX.
#include "analysis/floats.h"
#include "codegen/backend.h"
#include "codegen/gpu.h"
#include "codegen/listing.h"
#include "codegen/tensor.h"
#include <math.h>

enum { LANES = 32 };

static Machine create_machine(const Target *target) {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    return machine_create("nvptx64-nvidia-cuda", target->name, LLVMCodeGenLevelDefault, GPU_PASSES);
}

static Bytes assembly(Arena *arena, const Unit *unit, const EntryCode *entries, int entry_count) {
    const char *ptx = unit_compile(arena, unit, LLVMAssemblyFile).data;
    return listing_annotate(arena, tensor_raise_version(arena, ptx), "\t// .globl\t", entries, entry_count);
}

static bool device_code(Arena *arena, const Unit *unit, const EntryCode *entries, int entry_count, Bytes *code) {
    *code = assembly(arena, unit, entries, entry_count);
    return true;
}

static void kernel(Emitter *e, const Region *body) {
    const KernelInfo *info = e->kernel->info;
    LLVMSetFunctionCallConv(e->function, LLVMPTXKernelCallConv);
    attribute_add(e->function, LLVMAttributeFunctionIndex, "convergent", 0);
    attribute_add(e->function, LLVMAttributeFunctionIndex, "nounwind", 0);
    attribute_add_text(e->function, "nvvm.reqntid", arena_format(e->arena, "%d", info->threads));
    lines_start(e);
    emit_kernel_body(e, body);
    int blocks = gpu_resident_blocks(e, info->resident_blocks);
    if (blocks) attribute_add_text(e->function, "nvvm.minctasm", arena_format(e->arena, "%d", blocks));
}

// ---- Threads ----

static LLVMValueRef thread(Emitter *e) {
    LLVMValueRef number = emit_intrinsic(e, "llvm.nvvm.read.ptx.sreg.tid.x", NO_REGISTERS);
    return metadata_set_range(e, number, e->kernel->info->threads);
}

static LLVMValueRef block(Emitter *e) {
    return metadata_set_range(e, emit_intrinsic(e, "llvm.nvvm.read.ptx.sreg.ctaid.x", NO_REGISTERS), INT32_MAX);
}

static LLVMValueRef all_lanes(const Emitter *e) { return constant_i32(e, UINT32_MAX); }

static void synchronize(Emitter *e, Opcode opcode) {
    if (opcode == OP_BARRIER)
        emit_intrinsic(e, "llvm.nvvm.barrier.cta.sync.aligned.all", REGISTERS(constant_i32(e, 0)));
    else if (opcode == OP_WARP_BARRIER)
        emit_intrinsic(e, "llvm.nvvm.bar.warp.sync", REGISTERS(all_lanes(e)));
    else
        LLVMBuildFenceSyncScope(e->llvm, LLVMAtomicOrderingAcquireRelease, memory_scope(e, FORM_GLOBAL), "");
}

// The last operand is the lane beyond which a thread keeps its own word: the first for `up`, and else the last.
static LLVMValueRef shuffle(Emitter *e, ShuffleKind kind, LLVMValueRef word, LLVMValueRef amount) {
    static const char *const names[] = {
        [SHUFFLE_FROM] = "llvm.nvvm.shfl.sync.idx.i32",
        [SHUFFLE_UP] = "llvm.nvvm.shfl.sync.up.i32",
        [SHUFFLE_DOWN] = "llvm.nvvm.shfl.sync.down.i32",
        [SHUFFLE_XOR] = "llvm.nvvm.shfl.sync.bfly.i32",
    };
    LLVMValueRef bound = constant_i32(e, kind == SHUFFLE_UP ? 0 : LANES - 1);
    return emit_intrinsic(e, names[kind], REGISTERS(all_lanes(e), word, amount, bound));
}

static LLVMValueRef ballot(Emitter *e, LLVMValueRef vote) {
    return emit_intrinsic(e, "llvm.nvvm.vote.ballot.sync", REGISTERS(all_lanes(e), vote));
}

// ---- Scalars ----

static LLVMValueRef unless_nan(Emitter *e, LLVMValueRef x, LLVMValueRef y, LLVMValueRef result, LLVMValueRef instead) {
    return LLVMBuildSelect(e->llvm, LLVMBuildFCmp(e->llvm, LLVMRealUNO, x, y, ""), instead, result, "");
}

// Only f32 from sm_80 on has `min.NaN`. Elsewhere LLVM would spend six more instructions on the order of the zeros.
static LLVMValueRef float_extreme(Emitter *e, const Op *op) {
    Scalar scalar = value_scalar(op_result(op));
    if (!scalar_is_float(scalar) || (scalar == F32 && e->entry->target->capability >= 80)) return NULL;
    LLVMValueRef x = operand_of(e, op, 0), y = operand_of(e, op, 1);
    LLVMValueRef extreme = emit_intrinsic(e, op->opcode == OP_MIN ? "llvm.minnum" : "llvm.maxnum", REGISTERS(x, y));
    return unless_nan(e, x, y, extreme, LLVMConstReal(LLVMTypeOf(x), NAN));
}

static LLVMValueRef scalar(Emitter *e, const Op *op) {
    static const char *const natives[OPCODE_COUNT] = {
        [OP_NATIVE_EXP2] = "llvm.nvvm.ex2.approx.ftz",
        [OP_NATIVE_LOG2] = "llvm.nvvm.lg2.approx.ftz.f",
        [OP_NATIVE_RECIPROCAL] = "llvm.nvvm.rcp.approx.ftz.f",
        [OP_NATIVE_RSQRT] = "llvm.nvvm.rsqrt.approx.f",
    };
    if (op->opcode == OP_NATIVE_RSQRT && float_is_never_small(op_operand(op, 0))) // three instructions fewer
        return emit_intrinsic(e, "llvm.nvvm.rsqrt.approx.ftz.f", registers_of(e, op->operands));
    if (natives[op->opcode]) return emit_intrinsic(e, natives[op->opcode], registers_of(e, op->operands));
    if (op->opcode == OP_MULTIPLY_HIGH && value_scalar(op_result(op)) == U32) // or LLVM would multiply 64 bits
        return emit_intrinsic(e, "llvm.nvvm.mulhi.ui", registers_of(e, op->operands));
    return op->opcode == OP_MIN || op->opcode == OP_MAX ? float_extreme(e, op) : NULL;
}

// `cvt.rzi` saturates by itself. It gives 0 for NaN only from f32 to 32 bits, and otherwise the top bit.
static LLVMValueRef float_to_integer(Emitter *e, LLVMValueRef x, Scalar from, Scalar to) {
    bool is_signed = scalar_is_signed(to), is_long = scalar_bytes(to) == 8;
    const char *name = arena_format(e->arena, "llvm.nvvm.%s2%s%s.rz", from == F32 ? "f" : "d", is_signed ? "" : "u",
                                    is_long ? "ll" : "i");
    LLVMValueRef result = emit_intrinsic(e, name, REGISTERS(x));
    if (from == F64 || is_long) result = unless_nan(e, x, x, result, constant_like(result, 0));
    if (scalar_bytes(to) >= 4) return result;
    LLVMValueRef lowest = constant_like(result, (int64_t)scalar_lowest(to));
    LLVMValueRef highest = constant_like(result, (int64_t)scalar_highest(to));
    if (is_signed) result = emit_intrinsic(e, "llvm.smax", REGISTERS(result, lowest));
    result = emit_intrinsic(e, is_signed ? "llvm.smin" : "llvm.umin", REGISTERS(result, highest));
    return emit_resize(e, result, register_type(e, to));
}

static LLVMValueRef convert(Emitter *e, LLVMValueRef x, Scalar from, Scalar to) {
    if (scalar_is_float(from) && scalar_is_integer(to)) return float_to_integer(e, x, from, to);
    int capability = e->entry->target->capability;
    bool has_instruction = to == F16 || (to == BF16 && capability >= (from == F32 ? 80 : 90));
    return has_instruction && from != BOOL ? emit_direct_rounding(e, x, from, to) : NULL;
}

const KernelBackend nvidia_backend = {
    .create_machine = create_machine,
    .assembly = assembly,
    .device_code = device_code,
    .global_space = GLOBAL_SPACE,
    .device_scope = "device",
    .block_scope = "block",
    .kernel = kernel,
    .thread = thread,
    .block = block,
    .shared = gpu_shared,
    .synchronize = synchronize,
    .shuffle = shuffle,
    .ballot = ballot,
    .tensor = tensor_emit_ptx,
    .scalar = scalar,
    .convert = convert,
};
