// The ops of kernels, as far as they are the same on every target.
#include "codegen/backend.h"

static AccessKind access_kind(const Op *op) {
    if (op->opcode == OP_LOAD) return op->attribute == ORDER_ATOMIC ? ACCESS_ATOMIC_LOAD : ACCESS_LOAD;
    if (op->opcode != OP_STORE) return ACCESS_ATOMIC_UPDATE;
    if (op->attribute == ORDER_ATOMIC) return ACCESS_ATOMIC_STORE;
    return op->attribute == ORDER_RACING ? ACCESS_RACING_STORE : ACCESS_STORE;
}

void emit_device_access(Emitter *e, const Op *op) {
    const KernelBackend *backend = e->entry->backend;
    LLVMValueRef address = emit_address(e, op);
    if (backend->announce && op_operand(op, 0)->type.form != FORM_LOCAL)
        backend->announce(e, address, access_bytes(op), access_kind(op));
    if (op->opcode == OP_LOAD)
        emit_load_at(e, op, address);
    else if (op->opcode == OP_STORE)
        emit_store_at(e, op, address);
    else
        register_define(e, op_result(op), emit_atomic_at(e, op, address));
}

void emit_room(Emitter *e, const Op *op) {
    const Value *room = op_result(op);
    if (op->opcode == OP_LOCAL) {
        register_define(e, room, emit_stack_room(e, memory_type(e, value_scalar(room)), op->attribute));
        return;
    }
    int bytes = ((int)op->attribute * scalar_bytes(value_scalar(room)) + 15) / 16 * 16;
    register_define(e, room, e->entry->backend->shared(e, bytes ? bytes : 16));
}

void emit_tensor(Emitter *e, const Op *op) {
    if (!e->entry->backend->tensor) compiler_bug(e->position, "this target has no tensor cores");
    if (op->opcode == OP_DYNAMIC_SHARED) e->kernel->descriptor.dynamic_shared_bytes = (int)op->attribute;
    e->entry->backend->tensor(e, op);
}

// Lanes exchange 32 bits at a time.
void emit_shuffle(Emitter *e, const Op *op) {
    LLVMBuilderRef b = e->llvm;
    LLVMValueRef own = operand_of(e, op, 0), amount = operand_of(e, op, 1);
    LLVMValueRef bits = emit_to_slot(e, own), received = NULL;
    for (int done = 0; done < scalar_bytes(value_scalar(op_result(op))); done += 4) {
        LLVMValueRef place = constant_i64(e, 8 * done),
                     word = emit_resize(e, LLVMBuildLShr(b, bits, place, ""), e->i32);
        word = e->entry->backend->shuffle(e, op->attribute, word, emit_resize(e, amount, e->i32));
        word = LLVMBuildShl(b, emit_resize(e, word, e->i64), place, "");
        received = received ? LLVMBuildOr(b, received, word, "") : word;
    }
    LLVMValueRef is_within = LLVMBuildICmp(b, LLVMIntULT, amount, constant_like(amount, e->entry->target->lanes), "");
    received = emit_from_slot(e, received, LLVMTypeOf(own));
    register_define(e, op_result(op), LLVMBuildSelect(b, is_within, received, own, ""));
}
