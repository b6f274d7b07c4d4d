// The walk over the IR. Regions become basic blocks, and their yields become phis.
#include "codegen/backend.h"
#include "codegen/lockstep.h"
#include <llvm-c/DebugInfo.h>

// The last of `sources` become the results of `op`.
static Registers pass_on(Emitter *e, Values sources, const Op *op) {
    return e->kernel && e->kernel->lockstep ? lockstep_pass_on(e, sources, op) : registers_of(e, sources);
}

static void define_number(Emitter *e, const Op *op, LLVMValueRef number) {
    register_define(e, op_result(op), emit_resize(e, number, register_type(e, value_scalar(op_result(op)))));
}

// Emits `region` and jumps to `end` with its yields.
static Edge emit_arm(Emitter *e, const Region *region, LLVMBasicBlockRef end) {
    Edge edge = edge_with(e, emit_region(e, region));
    LLVMBuildBr(e->llvm, end);
    return edge;
}

static void emit_if(Emitter *e, const Op *op) {
    LLVMBasicBlockRef arms[] = {block_create(e, "then"), block_create(e, "else")}, end = block_create(e, "end");
    LLVMBuildCondBr(e->llvm, operand_of(e, op, 0), arms[0], arms[1]);
    Edge edges[2];
    for (int i = 0; i < 2; i++) {
        block_enter(e, arms[i]);
        edges[i] = emit_arm(e, op->regions[i], end);
    }
    block_enter(e, end);
    registers_define(e, op->results, emit_merge(e, edges, 2));
}

Loop loop_begin(Emitter *e, Registers first) {
    Edge entry = edge_with(e, first);
    LLVMBasicBlockRef head = block_create(e, "loop");
    LLVMBuildBr(e->llvm, head);
    block_enter(e, head);
    return (Loop){head, emit_merge(e, &entry, 1)};
}

void loop_end(Emitter *e, Loop loop, LLVMValueRef more, Registers next) {
    LLVMBasicBlockRef latch = LLVMGetInsertBlock(e->llvm), after = block_create(e, "after");
    for (int i = 0; i < next.count; i++) LLVMAddIncoming(loop.carried.items[i], &next.items[i], &latch, 1);
    LLVMBuildCondBr(e->llvm, more, loop.head, after);
    block_enter(e, after);
}

static void emit_loop(Emitter *e, const Op *op) {
    const Region *body = op->regions[0];
    Loop loop = loop_begin(e, pass_on(e, op->operands, op));
    registers_define(e, body->parameters, loop.carried);
    Registers yields = emit_region(e, body), next = registers_after_first(yields);
    if (e->kernel && e->entry->backend->end_turn) e->entry->backend->end_turn(e, op);
    loop_end(e, loop, yields.items[0], next);
    registers_define(e, op->results, next);
}

// On NVIDIA this becomes `.pragma "nounroll"`. On a CPU the schedule has also chosen the loop's lanes, and LLVM's own
// vectors would only add code. A loop's metadata starts with a reference to itself.
static void forbid_unrolling(Emitter *e, LLVMValueRef branch) {
    LLVMContextRef context = e->unit->context;
    LLVMMetadataRef name = target_is_cpu(e->entry->target)
                               ? LLVMMDStringInContext2(context, WITH_LENGTH("llvm.loop.disable_nonforced"))
                               : LLVMMDStringInContext2(context, WITH_LENGTH("llvm.loop.unroll.disable"));
    LLVMMetadataRef parts[] = {LLVMTemporaryMDNode(context, NULL, 0), LLVMMDNodeInContext2(context, &name, 1)};
    LLVMMetadataRef loop = LLVMMDNodeInContext2(context, parts, COUNT_OF(parts));
    LLVMMetadataReplaceAllUsesWith(parts[0], loop);
    LLVMSetMetadata(branch, LLVMGetMDKindIDInContext(context, WITH_LENGTH("llvm.loop")),
                    LLVMMetadataAsValue(context, loop));
}

// The count is tested once before the loop and then at its foot, which is the form that LLVM's loop passes want.
static void emit_for(Emitter *e, const Op *op) {
    const Region *body = op->regions[0];
    Registers first = pass_on(e, op->operands, op);
    LLVMValueRef count = first.items[0];
    first.items[0] = constant_like(count, 0);

    LLVMBasicBlockRef start = block_create(e, "for"), end = block_create(e, "end");
    Edge edges[2] = {edge_with(e, registers_after_first(first))};
    LLVMBuildCondBr(e->llvm, LLVMBuildICmp(e->llvm, LLVMIntSLT, first.items[0], count, ""), start, end);
    block_enter(e, start);

    Loop loop = loop_begin(e, first);
    registers_define(e, body->parameters, loop.carried);
    Registers next = emit_region(e, body);
    LLVMValueRef wanted = next.items[0];
    next.items[0] = LLVMBuildNUWAdd(e->llvm, loop.carried.items[0], constant_like(count, 1), "");
    LLVMSetNSW(next.items[0], true);
    LLVMValueRef more = LLVMBuildICmp(e->llvm, LLVMIntSLT, next.items[0], count, "");
    if (!value_equals(body->yields.items[0], true)) more = LLVMBuildAnd(e->llvm, more, wanted, "");
    LLVMBasicBlockRef latch = LLVMGetInsertBlock(e->llvm);
    loop_end(e, loop, more, next);
    if (op->attribute == LOOP_AS_WRITTEN) forbid_unrolling(e, LLVMGetBasicBlockTerminator(latch));

    edges[1] = edge_with(e, registers_after_first(next));
    LLVMBuildBr(e->llvm, end);
    block_enter(e, end);
    registers_define(e, op->results, emit_merge(e, edges, 2));
}

static void emit_attempt(Emitter *e, const Op *op) {
    Edges outer = e->kernel->failures;
    e->kernel->failures = (Edges){0};
    LLVMBasicBlockRef end = block_create(e, "attempted");
    Edge edges[2] = {emit_arm(e, op->regions[0], end)};
    bool can_fail = emit_failures(e);
    if (can_fail) {
        edges[1] = edge_with(e, registers_of(e, op->operands));
        LLVMBuildBr(e->llvm, end);
    }
    e->kernel->failures = outer;
    block_enter(e, end);
    registers_define(e, op->results, emit_merge(e, edges, can_fail ? 2 : 1));
}

static void emit_op(Emitter *e, const Op *op) {
    // clang-format off
    switch (op->opcode) {
    SCALAR_OPS(OP_CASE) NATIVE_OPS(OP_CASE) register_define(e, op_result(op), emit_scalar(e, op)); break;
    case OP_IF: emit_if(e, op); break;
    case OP_FOR: emit_for(e, op); break;
    case OP_LOOP: emit_loop(e, op); break;
    case OP_ATTEMPT: emit_attempt(e, op); break;

    case OP_CHECK: (e->kernel ? emit_kernel_check : emit_host_check)(e, op); break;
    case OP_PRINT: (e->kernel ? emit_kernel_print : emit_host_print)(e, op); break;
    case OP_LOAD:
    case OP_STORE: (e->kernel ? emit_device_access : emit_host_access)(e, op); break;

    case OP_ARGUMENT:
    case OP_SIZE_ARGUMENT: emit_argument(e, op); break;
    case OP_ALLOCATE: emit_allocate(e, op); break;
    case OP_OWN: emit_own(e, op); break;
    case OP_RETAIN:
    case OP_RELEASE: emit_reference_count(e, op); break;
    case OP_CLEAR: emit_clear(e, op); break;
    case OP_VIEW: register_define(e, op_result(op), operand_of(e, op, 0)); break;
    case OP_PROCESSORS: emit_processors(e, op); break;
    case OP_SHARED_LIMIT: emit_shared_limit(e, op); break;
    case OP_MAP_MATRIX: emit_map_matrix(e, op); break;
    case OP_KERNEL: emit_launch(e, op); break;

    case OP_THREAD: define_number(e, op, e->entry->backend->thread(e)); break;
    case OP_BLOCK: define_number(e, op, e->entry->backend->block(e)); break;
    case OP_WORKER: define_number(e, op, e->entry->backend->worker(e)); break;
    case OP_COMPRESS: compiler_bug(e->position, "`compress` needs lanes");
    case OP_BALLOT: define_number(e, op, e->entry->backend->ballot(e, operand_of(e, op, 0))); break;
    case OP_SHARED:
    case OP_LOCAL: emit_room(e, op); break;
    case OP_ATOMIC:
    case OP_COMPARE_SWAP: emit_device_access(e, op); break;
    case OP_FENCE:
    case OP_BARRIER:
    case OP_WARP_BARRIER: e->entry->backend->synchronize(e, op->opcode); break;
    case OP_SHUFFLE: emit_shuffle(e, op); break;
    TENSOR_OPS(OP_CASE) emit_tensor(e, op); break;

    MATH_OPS(OP_CASE) ARRAY_OPS(OP_CASE) compiler_bug(e->position, "`%s` was not lowered", op_infos[op->opcode].name);
    }
    // clang-format on
}

static void move_to(Emitter *e, const Position *position) {
    if (position == e->position) return;
    e->position = position;
    if (e->lines) lines_mark(e);
}

Registers emit_region(Emitter *e, const Region *region) {
    const Position *outer = e->position;
    EACH_OP (op, region) {
        move_to(e, op->position ? op->position : outer);
        if (!e->kernel || !e->kernel->lockstep || !lockstep_emit(e, op)) emit_op(e, op);
    }
    move_to(e, outer);
    return pass_on(e, region->yields, region->owner);
}
