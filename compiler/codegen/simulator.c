// A GPU's kernels as code for the host, in which whatever involves other threads is a call through the SimTable.
#include "codegen/backend.h"
#include "codegen/gpu.h"
#include "codegen/tensor.h"

// Calls a member of the SimTable, with the arguments between the thread and the point.
#define SIMULATOR(e, result, member, ...)                                                                              \
    emit_table_call(e, thread_field(e, (e)->pointer, offsetof(SimThread, table)), offsetof(SimTable, member), result,  \
                    REGISTERS(this_thread(e), ##__VA_ARGS__, next_point(e)))

// The time goes to the simulator's checks rather than to the kernel's own code, so LLVM runs no passes.
static Machine create_machine(const Target *target) {
    return machine_for_host(target->host, LLVMCodeGenLevelLess, NULL);
}

static void kernel(Emitter *e, const Region *body) {
    kernel_export_with_slots(e);
    emit_kernel_body(e, body);
}

static LLVMValueRef this_thread(Emitter *e) { return emit_from_slot(e, kernel_extra_parameter(e, 0), e->pointer); }

static LLVMValueRef thread_field(Emitter *e, LLVMTypeRef type, size_t offset) {
    return emit_field(e, type, this_thread(e), offset);
}

static LLVMValueRef next_point(Emitter *e) {
    return constant_i64(e, (uint64_t)place_at_hand(e).line << 32 | e->kernel->point_count++);
}

static LLVMValueRef thread(Emitter *e) { return thread_field(e, e->i64, offsetof(SimThread, thread)); }
static LLVMValueRef block(Emitter *e) { return thread_field(e, e->i64, offsetof(SimThread, block)); }

static LLVMValueRef shared(Emitter *e, int bytes) {
    int offset = e->kernel->descriptor.shared_bytes;
    e->kernel->descriptor.shared_bytes += bytes;
    return emit_offset(e, thread_field(e, e->pointer, offsetof(SimThread, shared)), offset);
}

static void synchronize(Emitter *e, Opcode opcode) {
    if (opcode == OP_BARRIER)
        SIMULATOR(e, e->none, barrier);
    else if (opcode == OP_WARP_BARRIER)
        SIMULATOR(e, e->none, warp_barrier);
    else
        SIMULATOR(e, e->none, fence);
}

static LLVMValueRef shuffle(Emitter *e, ShuffleKind kind, LLVMValueRef word, LLVMValueRef amount) {
    return SIMULATOR(e, e->i32, shuffle, word, gpu_source_lane(e, kind, amount));
}

static LLVMValueRef ballot(Emitter *e, LLVMValueRef vote) {
    return SIMULATOR(e, e->i64, ballot, emit_resize(e, vote, e->i32));
}

// Products in a row hand their totals on in place, which saves most of the time that LLVM takes over such a kernel.
static bool is_still_in_slot(const Op *op, int place) {
    const Op *before = op->previous;
    while (before && op_has(before, TRAIT_PURE)) before = before->previous;
    return before && before->opcode == op->opcode && op_operand(op, place)->op == before &&
           op_operand(op, place)->place == place;
}

static void tensor(Emitter *e, const Op *op) {
#define INSTRUCTION(code, ...) [OP_##code] = TENSOR_##code,
    static const TensorInstruction instructions[OPCODE_COUNT] = {TENSOR_OPS(INSTRUCTION)};
#undef INSTRUCTION
    if (!e->kernel->slots) e->kernel->slots = emit_stack_room(e, e->i64, op_infos[OP_GROUP_MULTIPLY].operand_count);
    Registers operands = tensor_operands(e, op);
    LLVMValueRef slots = operands.count + op->results.count ? e->kernel->slots : LLVMConstNull(e->pointer);
    for (int i = 0; i < operands.count; i++)
        if (!is_still_in_slot(op, i))
            LLVMBuildStore(e->llvm, emit_to_slot(e, operands.items[i]), emit_offset(e, slots, i * sizeof(Slot)));
    SIMULATOR(e, e->none, tensor, constant_i32(e, instructions[op->opcode]), constant_i32(e, op->attribute), slots);
    LIST_EACH (result, op->results)
        register_define(
            e, result,
            emit_from_slot(e, emit_field(e, e->i64, slots, result->place * sizeof(Slot)), value_type(e, result)));
}

static void announce(Emitter *e, LLVMValueRef address, int bytes, AccessKind kind) {
    SIMULATOR(e, e->none, access, address, constant_i32(e, bytes), constant_i32(e, kind));
}

const KernelBackend simulator_backend = {
    .create_machine = create_machine,
    .device_scope = "",
    .block_scope = "",
    .extra_parameters = 1, // the SimThread
    .kernel = kernel,
    .thread = thread,
    .block = block,
    .shared = shared,
    .synchronize = synchronize,
    .shuffle = shuffle,
    .ballot = ballot,
    .tensor = tensor,
    .announce = announce,
};
