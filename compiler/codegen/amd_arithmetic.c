#include "codegen/amd_arithmetic.h"

#include "analysis/floats.h"
#include <float.h>

static LLVMValueRef vector_of(Emitter *e, Values values) {
    LLVMValueRef vector = LLVMGetPoison(LLVMVectorType(value_type(e, values.items[0]), values.count));
    for (int i = 0; i < values.count; i++)
        vector = LLVMBuildInsertElement(e->llvm, vector, register_of(e, values.items[i]), constant_i32(e, i), "");
    return vector;
}

static LLVMValueRef element_of(Emitter *e, LLVMValueRef vector, int place) {
    return LLVMBuildExtractElement(e->llvm, vector, constant_i32(e, place), "");
}

// ---- Matrix cores ----

void amd_tensor(Emitter *e, const Op *op) {
    if (op->opcode != OP_WAVE_MULTIPLY)
        compiler_bug(e->position, "AMD's cards have no `%s`", op_infos[op->opcode].name);
    bool is_bf16 = op->attribute == HALVES_BF16;
    LLVMTypeRef halves = LLVMVectorType(is_bf16 ? register_type(e, BF16) : LLVMHalfTypeInContext(e->unit->context), 4);
    LLVMValueRef totals = vector_of(e, values_slice(op->operands, 0, 4)), unmodified = constant_i32(e, 0);
    LLVMValueRef left = LLVMBuildBitCast(e->llvm, vector_of(e, values_slice(op->operands, 4, 2)), halves, "");
    LLVMValueRef right = LLVMBuildBitCast(e->llvm, vector_of(e, values_slice(op->operands, 6, 2)), halves, "");
    totals = emit_intrinsic(e, is_bf16 ? "llvm.amdgcn.mfma.f32.16x16x16bf16.1k" : "llvm.amdgcn.mfma.f32.16x16x16f16",
                            REGISTERS(left, right, totals, unmodified, unmodified, unmodified));
    LIST_EACH (result, op->results) register_define(e, result, element_of(e, totals, result->place));
}

// ---- Approximations ----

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

// ---- Pairs of multiply-adds ----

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
    LLVMValueRef pairs[3];
    for (int i = 0; i < COUNT_OF(pairs); i++)
        pairs[i] = vector_of(e, VALUES(op_operand(op->previous, i), op_operand(op, i)));
    LLVMValueRef sums = emit_intrinsic(e, "llvm.fma", (Registers){pairs, COUNT_OF(pairs)});
    register_define(e, op_result(op->previous), element_of(e, sums, 0));
    return element_of(e, sums, 1);
}

// ---- Any scalar op ----

LLVMValueRef amd_scalar(Emitter *e, const Op *op) {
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
