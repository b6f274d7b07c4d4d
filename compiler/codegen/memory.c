// Loads, stores, atomics and constant tables. Several neighbouring values move as one vector, so that a wide access
// never depends on LLVM's vectoriser.
#include "codegen/backend.h"

enum { WIDEST_ATOMIC = 8 };

static Scalar element_of(const Op *op) {
    return value_scalar(op->opcode == OP_LOAD ? op_result(op) : op_operand(op, 2));
}
static Form form_of(const Op *op) { return op_operand(op, 0)->type.form; }
static int element_count(const Op *op) { return op->opcode == OP_STORE ? op->operands.count - 2 : op->results.count; }

int access_bytes(const Op *op) { return element_count(op) * scalar_bytes(element_of(op)); }

unsigned memory_scope(const Emitter *e, Form form) {
    const char *name = form == FORM_GLOBAL ? e->entry->backend->device_scope : e->entry->backend->block_scope;
    return LLVMGetSyncScopeID(e->unit->context, WITH_LENGTH(name));
}

static LLVMValueRef element_address(Emitter *e, Scalar scalar, LLVMValueRef start, const Value *offset) {
    LLVMValueRef index = emit_convert(e, register_of(e, offset), value_scalar(offset), I64);
    return LLVMBuildInBoundsGEP2(e->llvm, memory_type(e, scalar), start, &index, 1, "");
}

// A step of 32 bits from a start that a loop shares is added last, and then costs a GPU one instruction. The start
// alone need not be in bounds.
static LLVMValueRef stepped_address(Emitter *e, const Op *op, const Op *sum) {
    const Op *widening = value_op(op_operand(sum, 1), OP_CONVERT);
    if (!widening || value_scalar(op_operand(widening, 0)) != U32 || op_operand(sum, 0)->region == widening->parent)
        return NULL;
    LLVMValueRef address = operand_of(e, op, 0);
    for (int i = 0; i < 2; i++)
        address = LLVMBuildGEP2(e->llvm, memory_type(e, value_scalar(op_operand(op, 0))), address,
                                (LLVMValueRef[]){operand_of(e, sum, i)}, 1, "");
    return address;
}

LLVMValueRef emit_address(Emitter *e, const Op *op) {
    const Op *sum = value_op(op_operand(op, 1), OP_ADD);
    LLVMValueRef stepped = sum && region_kernel(sum->parent) ? stepped_address(e, op, sum) : NULL;
    if (stepped) return stepped;
    return element_address(e, value_scalar(op_operand(op, 0)), operand_of(e, op, 0), op_operand(op, 1));
}

static LLVMValueRef from_memory(Emitter *e, Scalar scalar, LLVMValueRef x) {
    return scalar == BOOL ? emit_convert(e, x, U8, BOOL) : x;
}

static LLVMValueRef to_memory(Emitter *e, const Value *value) {
    LLVMValueRef x = register_of(e, value);
    return value_scalar(value) == BOOL ? emit_convert(e, x, BOOL, U8) : x;
}

// ---- Loads and stores ----

static bool is_atomic(const Emitter *e, const Op *op) {
    return e->kernel && op->attribute == ORDER_ATOMIC && form_of(op) != FORM_LOCAL;
}

static LLVMTypeRef bundle_type(const Emitter *e, const Op *op) {
    LLVMTypeRef element = memory_type(e, element_of(op));
    return element_count(op) == 1 ? element : LLVMVectorType(element, element_count(op));
}

// An atomic access takes no vector.
static LLVMTypeRef access_type(const Emitter *e, const Op *op) {
    if (!is_atomic(e, op)) return bundle_type(e, op);
    if (access_bytes(op) > WIDEST_ATOMIC) compiler_bug(e->position, "an atomic access of %d bytes", access_bytes(op));
    return memory_type(e, scalar_unsigned(access_bytes(op)));
}

static void describe_access(Emitter *e, const Op *op, LLVMValueRef access) {
    LLVMSetAlignment(access, access_bytes(op));
    if (is_atomic(e, op)) {
        LLVMSetOrdering(access, LLVMAtomicOrderingMonotonic);
        LLVMSetAtomicSyncScopeID(access, memory_scope(e, form_of(op)));
    } else if (e->kernel && values_find(e->kernel->read_only, op_operand(op, 0)) >= 0) {
        metadata_set(e, access, "invariant.load", NO_REGISTERS); // gives `ld.global.nc`
    }
}

void emit_load_at(Emitter *e, const Op *op, LLVMValueRef address) {
    LLVMValueRef load = LLVMBuildLoad2(e->llvm, access_type(e, op), address, "");
    describe_access(e, op, load);
    LLVMValueRef bundle = LLVMBuildBitCast(e->llvm, load, bundle_type(e, op), "");
    int count = element_count(op);
    for (int i = 0; i < count; i++) {
        LLVMValueRef x = count == 1 ? bundle : LLVMBuildExtractElement(e->llvm, bundle, constant_i32(e, i), "");
        register_define(e, op->results.items[i], from_memory(e, element_of(op), x));
    }
}

void emit_prefetch(Emitter *e, LLVMValueRef address, int lines_ahead) {
    enum { LINE_BYTES = 64, TO_READ = 0, SECOND_LEVEL = 2, DATA = 1 };
    LLVMValueRef line = constant_i64(e, lines_ahead * LINE_BYTES);
    emit_intrinsic(e, "llvm.prefetch",
                   REGISTERS(LLVMBuildGEP2(e->llvm, memory_type(e, U8), address, &line, 1, ""),
                             constant_i32(e, TO_READ), constant_i32(e, SECOND_LEVEL), constant_i32(e, DATA)));
}

void emit_store_at(Emitter *e, const Op *op, LLVMValueRef address) {
    LLVMValueRef bundle = LLVMGetPoison(bundle_type(e, op));
    int count = element_count(op);
    for (int i = 0; i < count; i++) {
        LLVMValueRef x = to_memory(e, op_operand(op, 2 + i));
        bundle = count == 1 ? x : LLVMBuildInsertElement(e->llvm, bundle, x, constant_i32(e, i), "");
    }
    describe_access(e, op, LLVMBuildStore(e->llvm, LLVMBuildBitCast(e->llvm, bundle, access_type(e, op), ""), address));
    if (op->attribute == ORDER_APPENDING) emit_prefetch(e, address, 1);
}

// ---- Atomics ----

static LLVMAtomicRMWBinOp atomic_operation(AtomicKind kind, Scalar scalar) {
    switch (kind) {
    case ATOMIC_ADD: return scalar_is_float(scalar) ? LLVMAtomicRMWBinOpFAdd : LLVMAtomicRMWBinOpAdd;
    case ATOMIC_MIN: return scalar_is_signed(scalar) ? LLVMAtomicRMWBinOpMin : LLVMAtomicRMWBinOpUMin;
    case ATOMIC_MAX: return scalar_is_signed(scalar) ? LLVMAtomicRMWBinOpMax : LLVMAtomicRMWBinOpUMax;
    case ATOMIC_AND: return LLVMAtomicRMWBinOpAnd;
    case ATOMIC_OR: return LLVMAtomicRMWBinOpOr;
    case ATOMIC_XOR: return LLVMAtomicRMWBinOpXor;
    case ATOMIC_EXCHANGE: break;
    }
    return LLVMAtomicRMWBinOpXchg;
}

LLVMValueRef emit_atomic_at(Emitter *e, const Op *op, LLVMValueRef address) {
    Scalar scalar = value_scalar(op_result(op));
    if (form_of(op) == FORM_LOCAL || (op->opcode == OP_ATOMIC && scalar_is_narrow_float(scalar)))
        compiler_bug(e->position, "an atomic on %s", form_of(op) == FORM_LOCAL ? "local memory" : "a 16-bit float");
    LLVMAtomicOrdering relaxed = LLVMAtomicOrderingMonotonic;
    unsigned scope = memory_scope(e, form_of(op));
    LLVMValueRef x = operand_of(e, op, 2);
    if (op->opcode == OP_ATOMIC)
        return LLVMBuildAtomicRMWSyncScope(e->llvm, atomic_operation(op->attribute, scalar), address, x, relaxed,
                                           scope);
    LLVMTypeRef bits = memory_type(e, scalar_unsigned(scalar_bytes(scalar)));
    LLVMValueRef expected = LLVMBuildBitCast(e->llvm, to_memory(e, op_operand(op, 2)), bits, "");
    LLVMValueRef wanted = LLVMBuildBitCast(e->llvm, to_memory(e, op_operand(op, 3)), bits, "");
    LLVMValueRef outcome = LLVMBuildAtomicCmpXchgSyncScope(e->llvm, address, expected, wanted, relaxed, relaxed, scope);
    LLVMValueRef old = LLVMBuildExtractValue(e->llvm, outcome, 0, "");
    return from_memory(e, scalar, LLVMBuildBitCast(e->llvm, old, memory_type(e, scalar), ""));
}

// ---- Tables ----

static LLVMValueRef create_table(Emitter *e, const Table *table, Scalar scalar) {
    LLVMTypeRef element = memory_type(e, scalar), bits = memory_type(e, scalar_unsigned(scalar_bytes(scalar)));
    LLVMValueRef *items = ARENA_ARRAY(e->arena, LLVMValueRef, table->count);
    for (int i = 0; i < table->count; i++)
        items[i] = LLVMConstBitCast(LLVMConstInt(bits, table->bits[i], false), element);
    LLVMValueRef contents = LLVMConstArray2(element, items, table->count);
    LLVMValueRef global = LLVMAddGlobalInAddressSpace(e->unit->module, LLVMTypeOf(contents),
                                                      arena_format(e->arena, "table%d", e->unit->tables.count),
                                                      LLVMGetPointerAddressSpace(global_pointer_type(e)));
    LLVMSetInitializer(global, contents);
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, LLVMInternalLinkage);
    return global;
}

LLVMValueRef table_address(Emitter *e, const Table *table, Scalar scalar) {
    LIST_EACH (known, e->unit->tables)
        if (known.table == table && known.scalar == scalar) return known.global;
    LLVMValueRef global = create_table(e, table, scalar);
    LIST_PUSH(e->arena, e->unit->tables, (UnitTable){table, scalar, global});
    return global;
}

LLVMValueRef emit_lookup(Emitter *e, const Op *op) {
    Scalar scalar = value_scalar(op_result(op));
    LLVMValueRef address = element_address(e, scalar, table_address(e, op->table, scalar), op_operand(op, 0));
    return from_memory(e, scalar, LLVMBuildLoad2(e->llvm, memory_type(e, scalar), address, ""));
}
