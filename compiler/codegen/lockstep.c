// Values in lanes, and branches and loops under masks.
#include "codegen/lockstep.h"

#include "analysis/work.h"

enum { SPECULATED_WEIGHT = 16 }; // of a branch that costs less to run than to skip

static bool loads_indirectly(const Op *op, void *divergence) {
    if (op->opcode != OP_LOAD || !((const Divergence *)divergence)[op_operand(op, 1)->id].varies) return false;
    const Op *convert = value_op(op_operand(op, 1), OP_CONVERT);
    return value_op(convert ? op_operand(convert, 0) : op_operand(op, 1), OP_LOAD);
}

void lockstep_start(Emitter *e, const Region *body) {
    Lockstep *lockstep = e->kernel->lockstep = ARENA_NEW(e->arena, Lockstep);
    *lockstep = (Lockstep){e->kernel->info->threads, ARENA_ARRAY(e->arena, Divergence, e->entry->function->id_count)};
    divergence_trace(body, lockstep->divergence);
    lockstep->is_indirect = region_any(body, loads_indirectly, lockstep->divergence);
}

static Divergence divergence_of(const Emitter *e, const Value *value) {
    return e->kernel->lockstep->divergence[value->id];
}

// ---- Values ----

LLVMValueRef vector_splat(const Emitter *e, LLVMValueRef scalar) {
    int lanes = e->kernel->lockstep->lanes;
    LLVMValueRef none = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(scalar), lanes));
    LLVMValueRef first = LLVMBuildInsertElement(e->llvm, none, scalar, constant_i32(e, 0), "");
    return LLVMBuildShuffleVector(e->llvm, first, none, LLVMConstNull(LLVMVectorType(e->i32, lanes)), "");
}

static LLVMValueRef spread(const Emitter *e, LLVMValueRef held, Divergence divergence) {
    if (divergence.varies) return held;
    if (divergence.step == 0) return vector_splat(e, held);
    int lanes = e->kernel->lockstep->lanes;
    LLVMValueRef *steps = ARENA_ARRAY(e->arena, LLVMValueRef, lanes);
    for (int lane = 0; lane < lanes; lane++) steps[lane] = constant_i64(e, (uint64_t)divergence.step * lane);
    return LLVMBuildAdd(e->llvm, vector_splat(e, held), LLVMConstVector(steps, lanes), "");
}

LLVMValueRef lockstep_adapt(const Emitter *e, const Value *value, LLVMValueRef held) {
    LLVMValueRef picked = e->kernel->lockstep->picked;
    Divergence divergence = divergence_of(e, value);
    if (e->width) return spread(e, held, divergence);
    if (!picked || divergence_is_none(divergence)) return held;
    return LLVMBuildExtractElement(e->llvm, spread(e, held, divergence), picked, "");
}

LLVMValueRef vector_of(Emitter *e, const Value *value) {
    return e->width ? register_of(e, value) : spread(e, register_of(e, value), divergence_of(e, value));
}

Registers lockstep_pass_on(Emitter *e, Values sources, const Op *op) {
    Registers registers = registers_of(e, sources);
    LIST_EACH (result, op->results) {
        int place = sources.count - op->results.count + result->place;
        if (divergence_of(e, result).varies) registers.items[place] = vector_of(e, sources.items[place]);
    }
    return registers;
}

// ---- Masks ----

LLVMValueRef running_lanes(Emitter *e, LLVMValueRef condition) {
    const Lockstep *lockstep = e->kernel->lockstep;
    if (lockstep->mask) return condition ? LLVMBuildAnd(e->llvm, lockstep->mask, condition, "") : lockstep->mask;
    return condition ? condition : LLVMConstAllOnes(LLVMVectorType(e->i1, lockstep->lanes));
}

LLVMValueRef lanes_as_bits(Emitter *e, LLVMValueRef lanes) {
    return LLVMBuildBitCast(e->llvm, lanes, LLVMIntTypeInContext(e->unit->context, e->kernel->lockstep->lanes), "");
}

static LLVMValueRef any_of(Emitter *e, LLVMValueRef lanes) {
    return LLVMBuildIsNotNull(e->llvm, lanes_as_bits(e, lanes), "");
}

static Registers emit_masked(Emitter *e, const Region *region, LLVMValueRef lanes) {
    Lockstep *lockstep = e->kernel->lockstep;
    LLVMValueRef outer = lockstep->mask;
    lockstep->mask = lanes;
    Registers yields = emit_region(e, region);
    lockstep->mask = outer;
    return yields;
}

static Registers blend(Emitter *e, LLVMValueRef lanes, Registers yes, Registers no) {
    Registers blended = {0};
    for (int i = 0; i < yes.count; i++)
        LIST_PUSH(e->arena, blended, LLVMBuildSelect(e->llvm, lanes, yes.items[i], no.items[i], ""));
    return blended;
}

// Around code that is skipped unless it has lanes to run.
typedef struct {
    LLVMBasicBlockRef from, end;
} Skip;

static Skip skip_unless_any(Emitter *e, LLVMValueRef lanes) {
    LLVMBasicBlockRef some = block_create(e, "some");
    Skip skip = {LLVMGetInsertBlock(e->llvm), block_create(e, "together")};
    LLVMBuildCondBr(e->llvm, any_of(e, lanes), some, skip.end);
    block_enter(e, some);
    return skip;
}

static Registers skip_end(Emitter *e, Skip skip, Registers if_run, Registers if_skipped) {
    Edge edges[] = {edge_with(e, if_run), {skip.from, if_skipped}};
    LLVMBuildBr(e->llvm, skip.end);
    block_enter(e, skip.end);
    return emit_merge(e, edges, 2);
}

// ---- Branches and loops ----

static bool needs_a_lane(const Op *op, void *context) {
    (void)context;
    return !op_has(op, TRAIT_PURE) && op->opcode != OP_IF;
}

// Lanes that do not run hold zeros rather than poison, which would spread to the masks that are made from them.
static Registers emit_arm(Emitter *e, const Region *arm, LLVMValueRef lanes) {
    if (!region_any(arm, needs_a_lane, NULL) && region_size(arm) <= SPECULATED_WEIGHT)
        return emit_masked(e, arm, lanes);
    Skip skip = skip_unless_any(e, lanes);
    Registers yields = emit_masked(e, arm, lanes), zeros = {0};
    LIST_EACH (yield, yields) LIST_PUSH(e->arena, zeros, LLVMConstNull(LLVMTypeOf(yield)));
    return skip_end(e, skip, yields, zeros);
}

static void emit_divergent_if(Emitter *e, const Op *op) {
    LLVMValueRef condition = operand_of(e, op, 0);
    Registers yes = emit_arm(e, op->regions[0], running_lanes(e, condition));
    Registers no = emit_arm(e, op->regions[1], running_lanes(e, LLVMBuildNot(e->llvm, condition, "")));
    registers_define(e, op->results, blend(e, condition, yes, no));
}

static Registers after_two(Registers registers) { return registers_after_first(registers_after_first(registers)); }

static Registers with_two(Emitter *e, LLVMValueRef first, LLVMValueRef second, Registers rest) {
    Registers all = {0};
    LIST_PUSH(e->arena, all, first);
    LIST_PUSH(e->arena, all, second);
    LIST_EACH (item, rest) LIST_PUSH(e->arena, all, item);
    return all;
}

// The loop goes on while any lane does, and a lane that has left keeps its values. It carries the lanes that run, and
// the number of the turn, which is the same for all of them.
static void emit_divergent_loop(Emitter *e, const Op *op) {
    const Region *body = op->regions[0];
    int counted = op->opcode == OP_FOR;
    LLVMValueRef count = counted ? vector_of(e, op_operand(op, 0)) : NULL, turn = constant_i64(e, 0);
    Registers first = lockstep_pass_on(e, values_from(op->operands, counted), op);
    LLVMValueRef lanes =
        running_lanes(e, counted ? LLVMBuildICmp(e->llvm, LLVMIntSLT, vector_splat(e, turn), count, "") : NULL);
    Skip skip = skip_unless_any(e, lanes);

    Loop loop = loop_begin(e, with_two(e, lanes, turn, first));
    lanes = loop.carried.items[0], turn = loop.carried.items[1];
    registers_define(e, body->parameters, counted ? registers_after_first(loop.carried) : after_two(loop.carried));
    Registers next = blend(e, lanes, registers_after_first(emit_masked(e, body, lanes)), after_two(loop.carried));
    turn = LLVMBuildAdd(e->llvm, turn, constant_i64(e, 1), "");
    lanes = LLVMBuildAnd(e->llvm, lanes, vector_of(e, body->yields.items[0]), "");
    if (counted)
        lanes = LLVMBuildAnd(e->llvm, lanes, LLVMBuildICmp(e->llvm, LLVMIntSLT, vector_splat(e, turn), count, ""), "");
    loop_end(e, loop, any_of(e, lanes), with_two(e, lanes, turn, next));
    registers_define(e, op->results, skip_end(e, skip, next, first));
}

// ---- Any op ----

// The first lane that fails is reported, and the whole block ends.
static void emit_lane_check(Emitter *e, const Op *op) {
    LLVMValueRef fails = LLVMBuildNot(e->llvm, vector_of(e, op_operand(op, 0)), "");
    LLVMValueRef failing = lanes_as_bits(e, running_lanes(e, fails));
    LLVMValueRef passes = LLVMBuildIsNull(e->llvm, failing, "");
    e->kernel->lockstep->picked = emit_intrinsic(e, "llvm.cttz", REGISTERS(failing, LLVMConstNull(e->i1)));
    emit_failure_unless(e, passes, op);
    e->kernel->lockstep->picked = NULL;
}

static void emit_lane_scalar(Emitter *e, const Op *op) {
    e->width = e->kernel->lockstep->lanes;
    register_define(e, op_result(op), emit_scalar(e, op));
    e->width = 0;
}

static bool lanes_differ(const Emitter *e, const Op *op) {
    if (op->region_count) return divergence_parts_lanes(e->kernel->lockstep->divergence, op);
    if (op_has(op, TRAIT_PURE)) return divergence_of(e, op_result(op)).varies;
    LIST_EACH (operand, op->operands)
        if (!divergence_is_none(divergence_of(e, operand))) return true;
    return op->opcode == OP_BALLOT || op->opcode == OP_COMPRESS;
}

bool lockstep_emit(Emitter *e, const Op *op) {
    if (!lanes_differ(e, op)) return false;
    if (op->region_count)
        (op->opcode == OP_IF ? emit_divergent_if : emit_divergent_loop)(e, op);
    else if (op->opcode == OP_CHECK)
        emit_lane_check(e, op);
    else if (op->opcode == OP_LOAD || op->opcode == OP_LOOKUP)
        emit_vector_load(e, op);
    else if (op->opcode == OP_STORE)
        emit_vector_store(e, op);
    else if (op->opcode == OP_SHUFFLE)
        emit_vector_shuffle(e, op);
    else if (op->opcode == OP_COMPRESS)
        emit_compress(e, op);
    else if (op->opcode == OP_BALLOT)
        register_define(e, op_result(op),
                        emit_resize(e, lanes_as_bits(e, running_lanes(e, vector_of(e, op_operand(op, 0)))),
                                    value_type(e, op_result(op))));
    else
        emit_lane_scalar(e, op);
    return true;
}
