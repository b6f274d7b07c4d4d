// The host program: a HostEntry, which reaches the runtime only through its HostTable. When a call fails, the entry
// returns 1 and leaves the cleaning up to the runtime.
#include "codegen/backend.h"

enum { PARAMETER_TABLE, PARAMETER_CALL, PARAMETER_ARGUMENTS, PARAMETER_RESULTS, PARAMETER_COUNT };

// Calls a member of the HostTable, with the arguments after the Call.
#define RUNTIME(e, result, member, ...)                                                                                \
    emit_table_call(e, LLVMGetParam((e)->function, PARAMETER_TABLE), offsetof(HostTable, member), result,              \
                    REGISTERS(LLVMGetParam((e)->function, PARAMETER_CALL), ##__VA_ARGS__))

static void require_success(Emitter *e, LLVMValueRef status) {
    emit_guard(e, LLVMBuildIsNull(e->llvm, status, ""), e->host->failed);
}

static LLVMValueRef require_address(Emitter *e, LLVMValueRef address) {
    emit_guard(e, LLVMBuildIsNotNull(e->llvm, address, ""), e->host->failed);
    return address;
}

// All calls share one scratch area, so that a long program keeps a small frame.
static LLVMValueRef scratch_room(Emitter *e, int slot_count) {
    if (slot_count > e->host->scratch_slots) {
        e->host->scratch_slots = slot_count;
        LLVMSetOperand(e->host->scratch, 0, constant_i32(e, slot_count));
    }
    return e->host->scratch;
}

static LLVMValueRef scratch_with(Emitter *e, Registers slots) {
    emit_store_slots(e, scratch_room(e, slots.count), slots);
    return e->host->scratch;
}

void emit_argument(Emitter *e, const Op *op) {
    const Value *result = op_result(op);
    LLVMValueRef arguments = LLVMGetParam(e->function, PARAMETER_ARGUMENTS);
    LLVMValueRef slot = emit_field(e, e->i64, arguments, op->attribute * sizeof(Slot));
    register_define(e, result, emit_from_slot(e, slot, value_type(e, result)));
}

// ---- Messages ----

void emit_host_check(Emitter *e, const Op *op) {
    Values values = values_from(op->operands, 1);
    LLVMBasicBlockRef failed = block_create(e, "failed");
    emit_guard(e, operand_of(e, op, 0), failed);
    LLVMBasicBlockRef passed = LLVMGetInsertBlock(e->llvm);
    LLVMPositionBuilderAtEnd(e->llvm, failed);
    LLVMValueRef slots = scratch_with(e, emit_slots(e, values));
    RUNTIME(e, e->none, fail, constant_i32(e, site_add(e, op->message, values)), slots);
    LLVMBuildBr(e->llvm, e->host->failed);
    LLVMPositionBuilderAtEnd(e->llvm, passed);
}

void emit_host_print(Emitter *e, const Op *op) {
    LLVMValueRef slots = scratch_with(e, emit_slots(e, op->operands));
    require_success(e, RUNTIME(e, e->i32, print, constant_i32(e, site_add(e, op->message, op->operands)), slots));
}

// ---- Buffers ----

// Sticks at UINT64_MAX after an overflow. A later size of 0 still gives 0, since that product does not overflow.
static LLVMValueRef bytes_for(Emitter *e, Scalar scalar, Values sizes) {
    LLVMValueRef bytes = constant_i64(e, scalar_bytes(scalar));
    LIST_EACH (size, sizes) {
        LLVMValueRef product = emit_intrinsic(e, "llvm.umul.with.overflow", REGISTERS(bytes, register_of(e, size)));
        LLVMValueRef overflowed = LLVMBuildExtractValue(e->llvm, product, 1, "");
        bytes = LLVMBuildSelect(e->llvm, overflowed, constant_i64(e, UINT64_MAX),
                                LLVMBuildExtractValue(e->llvm, product, 0, ""), "");
    }
    return bytes;
}

static LLVMValueRef plain_site(Emitter *e) { return constant_i32(e, site_add(e, "", NO_VALUES)); }

static LLVMValueRef allocate(Emitter *e, LLVMValueRef bytes) {
    return require_address(e, RUNTIME(e, e->pointer, allocate, bytes, plain_site(e)));
}

void emit_allocate(Emitter *e, const Op *op) {
    register_define(e, op_result(op), allocate(e, bytes_for(e, value_scalar(op_result(op)), op->operands)));
}

void emit_own(Emitter *e, const Op *op) {
    LLVMValueRef bytes = bytes_for(e, value_scalar(op_result(op)), values_from(op->operands, 1));
    LLVMValueRef owned = RUNTIME(e, e->pointer, own, operand_of(e, op, 0), bytes, plain_site(e));
    register_define(e, op_result(op), require_address(e, owned));
}

void emit_reference_count(Emitter *e, const Op *op) {
    if (op->opcode == OP_RETAIN)
        RUNTIME(e, e->none, retain, operand_of(e, op, 0));
    else
        RUNTIME(e, e->none, release, operand_of(e, op, 0));
}

void emit_clear(Emitter *e, const Op *op) {
    LLVMValueRef bytes = bytes_for(e, value_scalar(op_operand(op, 0)), values_from(op->operands, 1));
    require_success(e, RUNTIME(e, e->i32, clear, operand_of(e, op, 0), bytes));
}

void emit_host_access(Emitter *e, const Op *op) {
    LLVMValueRef address = emit_address(e, op), bytes = constant_i64(e, access_bytes(op));
    bool is_direct = e->entry->backend->shares_host_memory;
    LLVMValueRef nearby = is_direct ? address : scratch_room(e, (access_bytes(op) + 7) / 8);
    if (op->opcode == OP_LOAD) {
        if (!is_direct) require_success(e, RUNTIME(e, e->i32, read, nearby, address, bytes));
        emit_load_at(e, op, nearby);
    } else {
        emit_store_at(e, op, nearby);
        if (!is_direct) require_success(e, RUNTIME(e, e->i32, write, address, nearby, bytes));
    }
}

// ---- Launches ----

void emit_processors(Emitter *e, const Op *op) { register_define(e, op_result(op), RUNTIME(e, e->i64, processors)); }

void emit_shared_limit(Emitter *e, const Op *op) {
    register_define(e, op_result(op), RUNTIME(e, e->i64, shared_limit));
}

void emit_map_matrix(Emitter *e, const Op *op) {
    Registers fields = REGISTERS(emit_to_slot(e, operand_of(e, op, 1)), operand_of(e, op, 2), operand_of(e, op, 3),
                                 constant_i64(e, op->attribute));
    require_success(e, RUNTIME(e, e->i32, map_matrix, operand_of(e, op, 0), scratch_with(e, fields)));
}

static void push_inputs(Emitter *e, Registers *slots, Values inputs) {
    LIST_EACH (input, inputs) LIST_PUSH(e->arena, *slots, emit_to_slot(e, register_of(e, input)));
}

static LLVMValueRef spill_inputs(Emitter *e, Values inputs) {
    LLVMValueRef bytes = constant_i64(e, inputs.count * sizeof(Slot)), buffer = allocate(e, bytes);
    Registers slots = {0};
    push_inputs(e, &slots, inputs);
    require_success(e, RUNTIME(e, e->i32, write, buffer, scratch_with(e, slots), bytes));
    return buffer;
}

void emit_launch(Emitter *e, const Op *op) {
    KernelInputs inputs = kernel_inputs(e->arena, op);
    LLVMValueRef kernel = constant_i32(e, emit_kernel(e->entry, op, inputs));
    LLVMValueRef spill = inputs.spilled.count ? spill_inputs(e, inputs.spilled) : NULL;
    Registers slots = {0};
    LIST_PUSH(e->arena, slots, constant_i64(e, 0)); // where the runtime puts the status
    push_inputs(e, &slots, inputs.direct);
    if (spill) LIST_PUSH(e->arena, slots, emit_to_slot(e, spill));
    require_success(e, RUNTIME(e, e->i32, launch, kernel, operand_of(e, op, 0), scratch_with(e, slots)));
    if (spill) RUNTIME(e, e->none, release, spill);
}

// ---- The entry ----

static bool is_host_loop(const Op *op, void *unused) {
    (void)unused;
    return (op->opcode == OP_FOR || op->opcode == OP_LOOP) && !region_kernel(op->parent);
}

static LLVMValueRef declare_entry(Emitter *e, int entry_number) {
    LLVMTypeRef parameters[PARAMETER_COUNT] = {e->pointer, e->pointer, e->pointer, e->pointer};
    LLVMValueRef function = LLVMAddFunction(e->unit->module, arena_format(e->arena, "gpk_entry_%d", entry_number),
                                            LLVMFunctionType(e->i32, parameters, PARAMETER_COUNT, false));
    attribute_make_freestanding(function);
    // Code that runs only once is not worth the time of LLVM's careful instruction selection.
    if (!region_any(e->entry->function->body, is_host_loop, NULL)) {
        attribute_add(function, LLVMAttributeFunctionIndex, "optnone", 0);
        attribute_add(function, LLVMAttributeFunctionIndex, "noinline", 0);
    }
    return function;
}

void emit_host_program(EntryCode *entry, Unit *unit, int entry_number) {
    Host host = {0};
    Emitter emitter = emitter_create(entry, unit), *e = &emitter;
    e->host = &host;
    emitter_enter(e, declare_entry(e, entry_number));
    host.scratch = LLVMBuildAlloca(e->llvm, e->i64, "scratch");
    LLVMSetAlignment(host.scratch, 16);
    host.failed = block_create(e, "give_up");

    const Region *body = entry->function->body;
    emit_region(e, body);
    emit_store_slots(e, LLVMGetParam(e->function, PARAMETER_RESULTS), emit_slots(e, body->yields));
    LLVMBuildRet(e->llvm, constant_i32(e, 0));
    block_enter(e, host.failed);
    LLVMBuildRet(e->llvm, constant_i32(e, 1));
    emitter_destroy(e);
}
