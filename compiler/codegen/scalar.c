// Scalar ops, with the language's meaning. LLVM leaves much undefined that gpk defines, such as a division by zero
// and a shift past the width, so those get a guard, which LLVM drops where it can see that it is idle. No
// instruction carries a fast-math flag, so nothing is contracted or reordered.
#include "codegen/backend.h"

static int width_of(LLVMValueRef x) {
    LLVMTypeRef type = LLVMTypeOf(x);
    return (int)LLVMGetIntTypeWidth(LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type);
}

static LLVMValueRef compare_with(Emitter *e, LLVMIntPredicate predicate, LLVMValueRef x, int64_t number) {
    return LLVMBuildICmp(e->llvm, predicate, x, constant_like(x, number), "");
}

// ---- Division ----

typedef struct {
    LLVMValueRef quotient, remainder;
} Division;

static Division division_from_quotient(Emitter *e, LLVMValueRef x, LLVMValueRef y, LLVMValueRef quotient) {
    return (Division){quotient, LLVMBuildSub(e->llvm, x, LLVMBuildMul(e->llvm, quotient, y, ""), "")};
}

// No CPU divides vectors of integers. But up to 32 bits, an f64 quotient never rounds across a whole number.
static LLVMValueRef truncated_quotient(Emitter *e, bool is_signed, LLVMValueRef x, LLVMValueRef y) {
    LLVMBuilderRef b = e->llvm;
    if (!e->width || width_of(x) > 32 || LLVMIsConstant(y))
        return LLVMBuildBinOp(b, is_signed ? LLVMSDiv : LLVMUDiv, x, y, "");
    LLVMOpcode widen = is_signed ? LLVMSIToFP : LLVMUIToFP;
    LLVMTypeRef wide = register_type(e, F64);
    LLVMValueRef quotient =
        LLVMBuildFDiv(b, LLVMBuildCast(b, widen, x, wide, ""), LLVMBuildCast(b, widen, y, wide, ""), "");
    return LLVMBuildCast(b, is_signed ? LLVMFPToSI : LLVMFPToUI, quotient, LLVMTypeOf(x), "");
}

static Division divide_unsigned(Emitter *e, LLVMValueRef x, LLVMValueRef y) {
    y = LLVMBuildSelect(e->llvm, compare_with(e, LLVMIntEQ, y, 0), constant_like(y, 1), y, "");
    if (e->width) return division_from_quotient(e, x, y, truncated_quotient(e, false, x, y));
    return (Division){LLVMBuildUDiv(e->llvm, x, y, ""), LLVMBuildURem(e->llvm, x, y, "")};
}

// For a negative x, rounding down is ~(~x / y).
static Division divide_by_positive(Emitter *e, LLVMValueRef x, int64_t divisor) {
    LLVMValueRef y = constant_like(x, divisor);
    if ((divisor & (divisor - 1)) == 0)
        return (Division){LLVMBuildAShr(e->llvm, x, constant_like(x, __builtin_ctzll(divisor)), ""),
                          LLVMBuildAnd(e->llvm, x, constant_like(x, divisor - 1), "")};
    LLVMValueRef sign = LLVMBuildAShr(e->llvm, x, constant_like(x, width_of(x) - 1), "");
    LLVMValueRef quotient = LLVMBuildUDiv(e->llvm, LLVMBuildXor(e->llvm, x, sign, ""), y, "");
    return division_from_quotient(e, x, y, LLVMBuildXor(e->llvm, quotient, sign, ""));
}

// The lowest value over -1 wraps to itself, so there too 1 can stand in for the divisor.
static Division divide_signed(Emitter *e, Scalar scalar, LLVMValueRef x, LLVMValueRef y) {
    LLVMBuilderRef b = e->llvm;
    LLVMValueRef wraps = LLVMBuildAnd(b, compare_with(e, LLVMIntEQ, x, (int64_t)scalar_lowest(scalar)),
                                      compare_with(e, LLVMIntEQ, y, -1), "");
    y = LLVMBuildSelect(b, LLVMBuildOr(b, wraps, compare_with(e, LLVMIntEQ, y, 0), ""), constant_like(y, 1), y, "");
    Division truncated = division_from_quotient(e, x, y, truncated_quotient(e, true, x, y));
    LLVMValueRef signs_differ = compare_with(e, LLVMIntSLT, LLVMBuildXor(b, truncated.remainder, y, ""), 0);
    LLVMValueRef rounded_up = LLVMBuildAnd(b, compare_with(e, LLVMIntNE, truncated.remainder, 0), signs_differ, "");
    return (Division){
        LLVMBuildSub(b, truncated.quotient, emit_resize(e, rounded_up, LLVMTypeOf(x)), ""),
        LLVMBuildAdd(b, truncated.remainder, LLVMBuildSelect(b, rounded_up, y, constant_like(y, 0), ""), ""),
    };
}

static Division divide(Emitter *e, const Op *op, LLVMValueRef x, LLVMValueRef y) {
    Scalar scalar = value_scalar(op_result(op));
    int64_t divisor;
    if (!scalar_is_signed(scalar)) return divide_unsigned(e, x, y);
    if (value_as_integer(op_operand(op, 1), &divisor) && divisor > 0) return divide_by_positive(e, x, divisor);
    return divide_signed(e, scalar, x, y);
}

// ---- Other integer ops ----

// Seen as unsigned, a negative count of any type is past every width.
static LLVMValueRef shift(Emitter *e, LLVMOpcode kind, LLVMValueRef x, LLVMValueRef count) {
    LLVMValueRef fits = compare_with(e, LLVMIntULT, count, width_of(x));
    count = emit_resize(e, count, LLVMTypeOf(x));
    if (kind == LLVMAShr)
        return LLVMBuildAShr(e->llvm, x, LLVMBuildSelect(e->llvm, fits, count, constant_like(x, width_of(x) - 1), ""),
                             "");
    return LLVMBuildSelect(e->llvm, fits, LLVMBuildBinOp(e->llvm, kind, x, count, ""), constant_like(x, 0), "");
}

// As a fixed-point product. With one of twice the width, LLVM may widen an operand's division too, into a library call.
static LLVMValueRef multiply_high(Emitter *e, LLVMValueRef x, LLVMValueRef y) {
    LLVMValueRef scale = LLVMConstInt(LLVMInt32TypeInContext(e->unit->context), width_of(x), false);
    return emit_intrinsic(e, "llvm.umul.fix", REGISTERS(x, y, scale));
}

// For the intrinsics whose second argument asks whether their edge case may be poison.
static LLVMValueRef total_intrinsic(Emitter *e, const char *name, LLVMValueRef x) {
    return emit_intrinsic(e, name, REGISTERS(x, LLVMConstInt(e->i1, false, false)));
}

// ---- Any op ----

static LLVMValueRef compare(Emitter *e, Scalar scalar, Registers operands, LLVMRealPredicate for_floats,
                            LLVMIntPredicate for_signed, LLVMIntPredicate for_unsigned) {
    LLVMValueRef x = operands.items[0], y = operands.items[1];
    if (scalar_is_float(scalar)) return LLVMBuildFCmp(e->llvm, for_floats, x, y, "");
    return LLVMBuildICmp(e->llvm, scalar_is_signed(scalar) ? for_signed : for_unsigned, x, y, "");
}

static LLVMValueRef general_scalar(Emitter *e, const Op *op) {
    LLVMBuilderRef b = e->llvm;
    Registers all = registers_of(e, op->operands);
    if (all.count == 0) return NULL;
    LLVMValueRef x = all.items[0], y = all.count > 1 ? all.items[1] : x;
    Scalar scalar = value_scalar(op_operand(op, 0)), result = value_scalar(op_result(op));
    bool is_float = scalar_is_float(scalar), is_signed = scalar_is_signed(scalar);

    switch (op->opcode) {
    case OP_ADD: return LLVMBuildBinOp(b, is_float ? LLVMFAdd : LLVMAdd, x, y, "");
    case OP_SUBTRACT: return LLVMBuildBinOp(b, is_float ? LLVMFSub : LLVMSub, x, y, "");
    case OP_MULTIPLY: return LLVMBuildBinOp(b, is_float ? LLVMFMul : LLVMMul, x, y, "");
    case OP_MULTIPLY_HIGH: return multiply_high(e, x, y);
    case OP_DIVIDE: return is_float ? LLVMBuildFDiv(b, x, y, "") : divide(e, op, x, y).quotient;
    case OP_REMAINDER: return divide(e, op, x, y).remainder;
    case OP_NEGATE: return is_float ? LLVMBuildFNeg(b, x, "") : LLVMBuildNeg(b, x, "");
    case OP_ABS:
        return is_float ? emit_intrinsic(e, "llvm.fabs", all) : is_signed ? total_intrinsic(e, "llvm.abs", x) : x;
    case OP_MIN: return emit_intrinsic(e, is_float ? "llvm.minimum" : is_signed ? "llvm.smin" : "llvm.umin", all);
    case OP_MAX: return emit_intrinsic(e, is_float ? "llvm.maximum" : is_signed ? "llvm.smax" : "llvm.umax", all);
    case OP_AND: return LLVMBuildAnd(b, x, y, "");
    case OP_OR: return LLVMBuildOr(b, x, y, "");
    case OP_XOR: return LLVMBuildXor(b, x, y, "");
    case OP_NOT: return LLVMBuildNot(b, x, "");
    case OP_SHIFT_LEFT: return shift(e, LLVMShl, x, y);
    case OP_SHIFT_RIGHT: return shift(e, is_signed ? LLVMAShr : LLVMLShr, x, y);
    case OP_POPCOUNT: return emit_intrinsic(e, "llvm.ctpop", all);
    case OP_CLZ: return total_intrinsic(e, "llvm.ctlz", x);
    case OP_CTZ: return total_intrinsic(e, "llvm.cttz", x);
    case OP_EQUAL: return compare(e, scalar, all, LLVMRealOEQ, LLVMIntEQ, LLVMIntEQ);
    case OP_NOT_EQUAL: return compare(e, scalar, all, LLVMRealUNE, LLVMIntNE, LLVMIntNE);
    case OP_LESS: return compare(e, scalar, all, LLVMRealOLT, LLVMIntSLT, LLVMIntULT);
    case OP_LESS_EQUAL: return compare(e, scalar, all, LLVMRealOLE, LLVMIntSLE, LLVMIntULE);
    case OP_SELECT: return LLVMBuildSelect(b, x, y, operand_of(e, op, 2), "");
    case OP_CONVERT: return emit_convert(e, x, scalar, result);
    case OP_BITCAST: return LLVMBuildBitCast(b, x, register_type(e, result), "");
    case OP_FMA: return emit_intrinsic(e, "llvm.fma", all);
    case OP_SQRT: return emit_intrinsic(e, "llvm.sqrt", all);
    case OP_FLOOR: return emit_intrinsic(e, "llvm.floor", all);
    case OP_CEIL: return emit_intrinsic(e, "llvm.ceil", all);
    case OP_TRUNC: return emit_intrinsic(e, "llvm.trunc", all);
    case OP_ROUND: return emit_intrinsic(e, "llvm.roundeven", all);
    case OP_COPYSIGN: return emit_intrinsic(e, "llvm.copysign", all);
    case OP_LOOKUP:
        return emit_lookup(e, op);
        // clang-format off
    case OP_CONSTANT: MATH_OPS(OP_CASE) NATIVE_OPS(OP_CASE) CONTROL_OPS(OP_CASE) ARRAY_OPS(OP_CASE)
    MEMORY_OPS(OP_CASE) HOST_OPS(OP_CASE) DEVICE_OPS(OP_CASE) break;
        // clang-format on
    }
    return NULL;
}

LLVMValueRef emit_scalar(Emitter *e, const Op *op) {
    const KernelBackend *backend = e->entry->backend;
    LLVMValueRef result = e->kernel && backend->scalar ? backend->scalar(e, op) : NULL;
    if (!result) result = general_scalar(e, op);
    if (!result) compiler_bug(e->position, "this processor has no `%s`", op_infos[op->opcode].name);
    return result;
}
