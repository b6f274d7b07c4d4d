// TENSOR_OPS as inline PTX. LLVM has no intrinsic for `wgmma`, and one way serves for all of them.
#include "codegen/tensor.h"

#include "codegen/gpu.h"

enum { SWIZZLE_ALIGNMENT = 1024 };

// A copy that reads nothing may point past its buffer, so the address is not promised to be in bounds.
Registers tensor_operands(Emitter *e, const Op *op) {
    Registers operands = registers_of(e, op->operands);
    if (op->opcode != OP_COPY_ASYNC) return operands;
    LLVMTypeRef element = memory_type(e, value_scalar(op_operand(op, 0)));
    operands.items[1] = LLVMBuildGEP2(e->llvm, element, operands.items[0], &operands.items[1], 1, "");
    return registers_after_first(operands);
}

static const char *group_product(Arena *arena, const char *type) {
    const char *totals = "$0";
    for (int i = 1; i < GROUP_TOTALS; i++) totals = arena_format(arena, "%s, $%d", totals, i);
    // The constants: add to the totals, scale both operands by 1, the left one runs along k, the right one across it.
    return arena_format(arena, "wgmma.mma_async.sync.aligned.m64n256k16.f32.%s.%s {%s}, $%d, $%d, 1, 1, 1, 0, 1;", type,
                        type, totals, 2 * GROUP_TOTALS, 2 * GROUP_TOTALS + 1);
}

// `$N` counts the results and then the operands.
static const char *instruction_of(Arena *arena, const Op *op) {
    static const char *const plain[OPCODE_COUNT] = {
        [OP_COPY_ASYNC] = "cp.async.cg.shared.global [$1], [$0], 16, $2;",
        [OP_COPY_COMMIT] = "cp.async.commit_group;",
        [OP_GROUP_FENCE] = "wgmma.fence.sync.aligned;",
        [OP_GROUP_COMMIT] = "wgmma.commit_group.sync.aligned;",
        [OP_SIGNAL_INIT] = "mbarrier.init.shared::cta.b64 [$0], $1;",
        [OP_SIGNAL_ARRIVE] = "mbarrier.arrive.shared::cta.b64 _, [$0];",
        [OP_SIGNAL_EXPECT] = "mbarrier.arrive.expect_tx.shared::cta.b64 _, [$0], $1;",
        [OP_SIGNAL_TEST] =
            "{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [$1], $2; selp.b32 $0, 1, 0, p; }",
        [OP_ENGINE_FENCE] = "fence.proxy.async.shared::cta;",
        [OP_MAP_FENCE] = "fence.proxy.tensormap::generic.acquire.sys [$0], 128;",
        [OP_COPY_BOX] = ("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes "
                         "[$0], [$1, {$2, $3}], [$4];"),
    };
    int attribute = (int)op->attribute;
    const char *type = attribute == HALVES_BF16 ? "bf16" : "f16";
    if (op->opcode == OP_COPY_WAIT) return arena_format(arena, "cp.async.wait_group %d;", attribute);
    if (op->opcode == OP_GROUP_WAIT) return arena_format(arena, "wgmma.wait_group.sync.aligned %d;", attribute);
    if (op->opcode == OP_GROUP_MULTIPLY) return group_product(arena, type);
    if (op->opcode == OP_LOAD_MATRICES)
        return arena_format(arena, "ldmatrix.sync.aligned.m8n8.x4%s.shared.b16 {$0, $1, $2, $3}, [$4];",
                            attribute ? ".trans" : "");
    if (op->opcode == OP_WARP_MULTIPLY)
        return arena_format(arena,
                            "mma.sync.aligned.m16n8k16.row.col.f32.%s.%s.f32 "
                            "{$0, $1, $2, $3}, {$8, $9, $10, $11}, {$12, $13}, {$0, $1, $2, $3};",
                            type, type);
    return plain[op->opcode];
}

static const char *register_class(const Emitter *e, LLVMTypeRef type) {
    return type == e->i32 ? "r" : type == register_type(e, F32) ? "f" : "l";
}

// Each total is tied to the result in its place.
static const char *constraints_of(const Emitter *e, const Op *op, Registers operands) {
    const char *text = "";
    LIST_EACH (result, op->results)
        text = arena_format(e->arena, "%s=%s,", text, register_class(e, value_type(e, result)));
    for (int i = 0; i < operands.count; i++) {
        LLVMTypeRef type = LLVMTypeOf(operands.items[i]);
        text = type == register_type(e, F32) ? arena_format(e->arena, "%s%d,", text, i)
                                             : arena_format(e->arena, "%s%s,", text, register_class(e, type));
    }
    return arena_format(e->arena, "%s~{memory}", text);
}

static LLVMTypeRef assembly_type(const Emitter *e, Values results, Registers operands) {
    LLVMTypeRef *given = ARENA_ARRAY(e->arena, LLVMTypeRef, results.count);
    LLVMTypeRef *taken = ARENA_ARRAY(e->arena, LLVMTypeRef, operands.count);
    LIST_EACH (result, results) given[result->place] = value_type(e, result);
    for (int i = 0; i < operands.count; i++) taken[i] = LLVMTypeOf(operands.items[i]);
    LLVMTypeRef result = results.count == 0   ? e->none
                         : results.count == 1 ? given[0]
                                              : LLVMStructTypeInContext(e->unit->context, given, results.count, false);
    return LLVMFunctionType(result, taken, operands.count, false);
}

static LLVMValueRef dynamic_shared(Emitter *e) {
    static const char name[] = "dynamic_shared";
    LLVMValueRef room = LLVMGetNamedGlobal(e->unit->module, name);
    if (!room) {
        room = LLVMAddGlobalInAddressSpace(e->unit->module, LLVMArrayType2(memory_type(e, U8), 0), name, SHARED_SPACE);
        LLVMSetAlignment(room, SWIZZLE_ALIGNMENT);
    }
    return LLVMBuildPtrToInt(e->llvm, room, e->i32, "");
}

void tensor_emit_ptx(Emitter *e, const Op *op) {
    if (op->opcode == OP_DYNAMIC_SHARED) {
        register_define(e, op_result(op), dynamic_shared(e));
        return;
    }
    Registers operands = tensor_operands(e, op);
    LLVMTypeRef type = assembly_type(e, op->results, operands);
    const char *text = instruction_of(e->arena, op), *constraints = constraints_of(e, op, operands);
    LLVMValueRef assembly = LLVMGetInlineAsm(type, WITH_LENGTH(text), WITH_LENGTH(constraints), true, false,
                                             LLVMInlineAsmDialectATT, false);
    LLVMValueRef call = LLVMBuildCall2(e->llvm, type, assembly, operands.items, operands.count, "");
    unsigned convergent = LLVMGetEnumAttributeKindForName(WITH_LENGTH("convergent"));
    LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex,
                             LLVMCreateEnumAttribute(e->unit->context, convergent, 0));
    LIST_EACH (result, op->results)
        register_define(e, result,
                        op->results.count == 1 ? call : LLVMBuildExtractValue(e->llvm, call, result->place, ""));
}

const char *tensor_raise_version(Arena *arena, const char *ptx) {
    static const char old[] = ".version 8.0\n";
    const char *version = strstr(ptx, old);
    if (!version || !strstr(ptx, "fence.proxy.tensormap")) return ptx;
    return arena_format(arena, "%.*s.version 8.3\n%s", (int)(version - ptx), ptx, version + strlen(old));
}
