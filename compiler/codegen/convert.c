// Conversions between the scalar types, from instructions that every target has.
//
// Rounding twice, as from f64 to f32 and on to bf16, can land on a tie that the true value was not on. So each step
// but the last rounds to odd: it cuts off, and sets the lowest bit if anything was lost. That keeps the last step
// right.
#include "codegen/backend.h"

static LLVMTypeRef float_type(const Emitter *e, Scalar scalar) {
    if (scalar == F16) return type_in_lanes(e, LLVMHalfTypeInContext(e->unit->context));
    return scalar == BF16 ? type_in_lanes(e, LLVMBFloatTypeInContext(e->unit->context)) : register_type(e, scalar);
}

static LLVMValueRef word(const Emitter *e, int64_t number) { return constant_of_type(register_type(e, U32), number); }

LLVMValueRef emit_direct_rounding(Emitter *e, LLVMValueRef x, Scalar from, Scalar to) {
    LLVMTypeRef type = float_type(e, to);
    if (scalar_is_float(from))
        x = LLVMBuildFPCast(e->llvm, x, type, "");
    else
        x = LLVMBuildCast(e->llvm, scalar_is_signed(from) ? LLVMSIToFP : LLVMUIToFP, x, type, "");
    return LLVMBuildBitCast(e->llvm, x, register_type(e, to), "");
}

static LLVMValueRef widen_to_f32(Emitter *e, LLVMValueRef x, Scalar from) {
    LLVMTypeRef f32 = register_type(e, F32);
    if (from == F16) return LLVMBuildFPExt(e->llvm, LLVMBuildBitCast(e->llvm, x, float_type(e, F16), ""), f32, "");
    return LLVMBuildBitCast(e->llvm, LLVMBuildShl(e->llvm, emit_resize(e, x, register_type(e, U32)), word(e, 16), ""),
                            f32, "");
}

static LLVMValueRef f32_to_bf16(Emitter *e, LLVMValueRef x) {
    LLVMBuilderRef b = e->llvm;
    LLVMValueRef bits = LLVMBuildBitCast(b, x, register_type(e, U32), ""), sixteen = word(e, 16);
    LLVMValueRef is_odd = LLVMBuildAnd(b, LLVMBuildLShr(b, bits, sixteen, ""), word(e, 1), "");
    LLVMValueRef rounded = LLVMBuildAdd(b, bits, LLVMBuildAdd(b, is_odd, word(e, 0x7fff), ""), "");
    LLVMValueRef quiet_nan = LLVMBuildOr(b, bits, word(e, 0x400000), "");
    bits = LLVMBuildSelect(b, LLVMBuildFCmp(b, LLVMRealUNO, x, x, ""), quiet_nan, rounded, "");
    return emit_resize(e, LLVMBuildLShr(b, bits, sixteen, ""), register_type(e, BF16));
}

static LLVMValueRef f64_to_odd_f32(Emitter *e, LLVMValueRef x) {
    LLVMBuilderRef b = e->llvm;
    LLVMValueRef nearest = LLVMBuildFPTrunc(b, x, register_type(e, F32), "");
    LLVMValueRef back = LLVMBuildFPExt(b, nearest, LLVMTypeOf(x), "");
    LLVMValueRef grew = LLVMBuildFCmp(b, LLVMRealOGT, emit_intrinsic(e, "llvm.fabs", REGISTERS(back)),
                                      emit_intrinsic(e, "llvm.fabs", REGISTERS(x)), "");
    LLVMValueRef cut = LLVMBuildSub(b, LLVMBuildBitCast(b, nearest, register_type(e, U32), ""),
                                    emit_resize(e, grew, register_type(e, U32)), "");
    LLVMValueRef lost = emit_resize(e, LLVMBuildFCmp(b, LLVMRealONE, back, x, ""), register_type(e, U32));
    return LLVMBuildBitCast(b, LLVMBuildOr(b, cut, lost, ""), LLVMTypeOf(nearest), "");
}

// A 64-bit integer that is too long for an f64 gives up its 11 lowest bits.
static LLVMValueRef integer_to_odd_f64(Emitter *e, LLVMValueRef x, Scalar from) {
    if (scalar_bytes(from) < 8) return emit_direct_rounding(e, x, from, F64);
    LLVMBuilderRef b = e->llvm;
    LLVMValueRef low = constant_like(x, 0x7ff);
    LLVMValueRef lost = LLVMBuildAdd(b, LLVMBuildAnd(b, x, low, ""), low, ""); // carries into bit 11 unless all are 0
    LLVMValueRef odd = LLVMBuildAnd(b, LLVMBuildOr(b, x, lost, ""), LLVMConstNot(low), "");
    LLVMValueRef magnitude = from == I64 ? emit_intrinsic(e, "llvm.abs", REGISTERS(x, LLVMConstNull(e->i1))) : x;
    LLVMValueRef fits = LLVMBuildICmp(b, LLVMIntULT, magnitude, constant_like(x, INT64_C(1) << 53), "");
    return emit_direct_rounding(e, LLVMBuildSelect(b, fits, x, odd, ""), from, F64);
}

static LLVMValueRef to_narrow_float(Emitter *e, LLVMValueRef x, Scalar from, Scalar to) {
    if (from == F32) return to == F16 ? emit_direct_rounding(e, x, F32, F16) : f32_to_bf16(e, x);
    if (from == F64) return emit_convert(e, f64_to_odd_f32(e, x), F32, to);
    // An integer that f32 would round is far past the largest f16.
    if (to == F16 || scalar_bytes(from) <= 2) return emit_convert(e, emit_direct_rounding(e, x, from, F32), F32, to);
    return emit_convert(e, integer_to_odd_f64(e, x, from), F64, to);
}

static LLVMValueRef general_convert(Emitter *e, LLVMValueRef x, Scalar from, Scalar to) {
    LLVMValueRef zero = LLVMConstNull(LLVMTypeOf(x));
    LLVMTypeRef type = register_type(e, to);
    if (to == BOOL && scalar_is_float(from)) return LLVMBuildFCmp(e->llvm, LLVMRealUNE, x, zero, "");
    if (to == BOOL) return LLVMBuildICmp(e->llvm, LLVMIntNE, x, zero, "");
    if (scalar_is_narrow_float(to)) return to_narrow_float(e, x, from, to);
    if (scalar_is_float(to)) return emit_direct_rounding(e, x, from, to);
    if (!scalar_is_float(from)) return LLVMBuildIntCast2(e->llvm, x, type, scalar_is_signed(from), "");
    return emit_intrinsic_for(e, scalar_is_signed(to) ? "llvm.fptosi.sat" : "llvm.fptoui.sat",
                              (LLVMTypeRef[]){type, LLVMTypeOf(x), NULL}, REGISTERS(x));
}

LLVMValueRef emit_convert(Emitter *e, LLVMValueRef x, Scalar from, Scalar to) {
    if (from == to) return x;
    if (scalar_is_narrow_float(from)) return emit_convert(e, widen_to_f32(e, x, from), F32, to);
    const KernelBackend *backend = e->entry->backend;
    LLVMValueRef result = e->kernel && backend->convert ? backend->convert(e, x, from, to) : NULL;
    return result ? result : general_convert(e, x, from, to);
}
