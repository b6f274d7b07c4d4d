// Loads, stores and shuffles of whole vectors. Lanes that take neighbours make one access, and any others a gather or
// a scatter. No lane outside the mask touches memory.
#include "codegen/lockstep.h"
#include <llvm/Config/llvm-config.h>
#include <stdlib.h>

enum {
    LONGEST_STEP = 4, // between lanes, up to which loading all that lies between beats a gather
    CACHE_LINE_BYTES = 64,
    LINES_AHEAD = 16,
};

// Lane `i` of `count` is lane `first + i * step` of `x`.
static LLVMValueRef pick_lanes(Emitter *e, LLVMValueRef x, int count, int first, int step) {
    LLVMValueRef *picks = ARENA_ARRAY(e->arena, LLVMValueRef, count);
    for (int i = 0; i < count; i++) picks[i] = constant_i32(e, first + i * step);
    return LLVMBuildShuffleVector(e->llvm, x, LLVMGetPoison(LLVMTypeOf(x)), LLVMConstVector(picks, count), "");
}

// ---- Memory ----

typedef struct {
    Scalar scalar;
    LLVMValueRef start; // the array
    const Value *offset;
    Divergence divergence; // of the offset
    int lanes;
    bool is_masked;
} Access;

static Access access_of(Emitter *e, Scalar scalar, LLVMValueRef start, const Value *offset) {
    const Lockstep *lockstep = e->kernel->lockstep;
    return (Access){scalar, start, offset, lockstep->divergence[offset->id], lockstep->lanes, lockstep->mask};
}

// Lanes outside the mask may lie outside the array, so no address claims to be in bounds.
static LLVMValueRef advance(Emitter *e, const Access *access, LLVMValueRef address, LLVMValueRef elements) {
    return LLVMBuildGEP2(e->llvm, memory_type(e, access->scalar), address, &elements, 1, "");
}

// One for each lane. What all lanes add to theirs is added once.
static LLVMValueRef lane_addresses(Emitter *e, const Access *access, LLVMValueRef start, const Value *offset) {
    const Op *sum = value_op(offset, OP_ADD);
    for (int i = 0; sum && i < 2; i++)
        if (divergence_is_none(e->kernel->lockstep->divergence[op_operand(sum, i)->id]))
            return lane_addresses(e, access, advance(e, access, start, operand_of(e, sum, i)), op_operand(sum, 1 - i));
    return advance(e, access, start, vector_of(e, offset));
}

// Calls one of LLVM's masked accesses, whose `address` comes after the `stored` value if there is one.
static LLVMValueRef emit_masked_access(Emitter *e, const Access *access, const char *name, LLVMValueRef address,
                                       LLVMValueRef stored) {
    LLVMTypeRef type = LLVMVectorType(memory_type(e, access->scalar), access->lanes);
    Registers arguments = {0};
    if (stored) LIST_PUSH(e->arena, arguments, stored);
    LIST_PUSH(e->arena, arguments, address);
#if LLVM_VERSION_MAJOR < 22
    LIST_PUSH(e->arena, arguments, constant_i32(e, scalar_bytes(access->scalar)));
#endif
    LIST_PUSH(e->arena, arguments, running_lanes(e, NULL));
    if (!stored) LIST_PUSH(e->arena, arguments, LLVMConstNull(type));
    return emit_intrinsic_for(e, name, (LLVMTypeRef[]){type, LLVMTypeOf(address), NULL}, arguments);
}

static LLVMValueRef load_span(Emitter *e, const Access *access, LLVMValueRef address) {
    int step = (int)access->divergence.step, span = (access->lanes - 1) * abs(step) + 1,
        first = step < 0 ? span - 1 : 0;
    LLVMValueRef load = LLVMBuildLoad2(e->llvm, LLVMVectorType(memory_type(e, access->scalar), span),
                                       advance(e, access, address, constant_i64(e, -(int64_t)first)), "");
    LLVMSetAlignment(load, scalar_bytes(access->scalar));
    return pick_lanes(e, load, access->lanes, first, step);
}

static LLVMValueRef load_lanes(Emitter *e, const Access *access) {
    int64_t step = access->divergence.step;
    if (access->divergence.varies || step < -LONGEST_STEP || step > LONGEST_STEP || (access->is_masked && step != 1))
        return emit_masked_access(e, access, "llvm.masked.gather",
                                  lane_addresses(e, access, access->start, access->offset), NULL);
    LLVMValueRef address = advance(e, access, access->start, register_of(e, access->offset));
    return access->is_masked ? emit_masked_access(e, access, "llvm.masked.load", address, NULL)
                             : load_span(e, access, address);
}

// Beside scattered reads, the processor no longer fetches a stream ahead by itself.
static void fetch_ahead(Emitter *e, const Access *access) {
    LLVMValueRef address = advance(e, access, access->start, register_of(e, access->offset));
    for (int line = 0; line * CACHE_LINE_BYTES < access->lanes * scalar_bytes(access->scalar); line++)
        emit_prefetch(e, address, LINES_AHEAD + line);
}

void emit_vector_load(Emitter *e, const Op *op) {
    Scalar scalar = value_scalar(op_result(op));
    Access access = op->opcode == OP_LOOKUP
                        ? access_of(e, scalar, table_address(e, op->table, scalar), op_operand(op, 0))
                        : access_of(e, scalar, operand_of(e, op, 0), op_operand(op, 1));
    bool is_stream = op->opcode == OP_LOAD && !access.divergence.varies && access.divergence.step == 1;
    if (is_stream && op->attribute == ORDER_CONSTANT && e->kernel->lockstep->is_indirect) fetch_ahead(e, &access);
    LLVMValueRef loaded = load_lanes(e, &access);
    register_define(e, op_result(op), scalar == BOOL ? LLVMBuildIsNotNull(e->llvm, loaded, "") : loaded);
}

static LLVMValueRef value_to_store(Emitter *e, const Access *access, const Op *op) {
    LLVMValueRef x = vector_of(e, op_operand(op, 2));
    return access->scalar == BOOL ? emit_resize(e, x, LLVMVectorType(memory_type(e, BOOL), access->lanes)) : x;
}

static void store_plainly(Emitter *e, const Access *access, LLVMValueRef address, LLVMValueRef x) {
    LLVMSetAlignment(LLVMBuildStore(e->llvm, x, address), scalar_bytes(access->scalar));
}

// Only whole cache lines can go past the caches. Any other store fetches the line that its neighbour will need.
static void store_streaming(Emitter *e, const Access *access, LLVMValueRef address, LLVMValueRef x) {
    LLVMValueRef skew = LLVMBuildAnd(e->llvm, emit_to_slot(e, address), constant_i64(e, CACHE_LINE_BYTES - 1), "");
    LLVMBasicBlockRef skewed = block_create(e, "skewed"), end = block_create(e, "stored");
    emit_guard(e, LLVMBuildIsNull(e->llvm, skew, ""), skewed);
    LLVMValueRef store = LLVMBuildStore(e->llvm, x, address);
    LLVMSetAlignment(store, CACHE_LINE_BYTES);
    metadata_set(e, store, "nontemporal", REGISTERS(constant_i32(e, 1)));
    LLVMBuildBr(e->llvm, end);
    block_enter(e, skewed);
    LLVMValueRef plain = LLVMBuildStore(e->llvm, x, address);
    LLVMSetAlignment(plain, scalar_bytes(access->scalar));
    LLVMSetVolatile(plain, true); // or LLVM would merge the two
    emit_prefetch(e, address, 2);
    LLVMBuildBr(e->llvm, end);
    block_enter(e, end);
    e->kernel->lockstep->has_streamed = true;
}

void emit_vector_store(Emitter *e, const Op *op) {
    Access access = access_of(e, value_scalar(op_operand(op, 0)), operand_of(e, op, 0), op_operand(op, 1));
    LLVMValueRef x = value_to_store(e, &access, op);
    if (access.divergence.varies || access.divergence.step != 1) {
        emit_masked_access(e, &access, "llvm.masked.scatter", lane_addresses(e, &access, access.start, access.offset),
                           x);
        return;
    }
    LLVMValueRef address = advance(e, &access, access.start, operand_of(e, op, 1));
    if (access.is_masked)
        emit_masked_access(e, &access, "llvm.masked.store", address, x);
    else if (op->attribute == ORDER_STREAMING && access.lanes * scalar_bytes(access.scalar) % CACHE_LINE_BYTES == 0)
        store_streaming(e, &access, address, x);
    else
        store_plainly(e, &access, address, x);
}

// ---- Among lanes ----

static int64_t source_lane(ShuffleKind kind, int lane, int64_t amount) {
    switch (kind) {
    case SHUFFLE_UP: return lane - amount;
    case SHUFFLE_DOWN: return lane + amount;
    case SHUFFLE_XOR: return lane ^ amount;
    case SHUFFLE_FROM: break;
    }
    return amount;
}

// The amount is a constant in the first lane, and steps evenly from there.
void emit_vector_shuffle(Emitter *e, const Op *op) {
    int lanes = e->kernel->lockstep->lanes;
    Divergence divergence = e->kernel->lockstep->divergence[op_operand(op, 1)->id];
    LLVMValueRef first = operand_of(e, op, 1);
    if (!LLVMIsAConstantInt(first)) compiler_bug(e->position, "a shuffle by no constant");
    LLVMValueRef x = vector_of(e, op_operand(op, 0)), *picks = ARENA_ARRAY(e->arena, LLVMValueRef, lanes);
    for (int lane = 0; lane < lanes; lane++) {
        int64_t source = source_lane(op->attribute, lane, LLVMConstIntGetSExtValue(first) + lane * divergence.step);
        picks[lane] = constant_i32(e, source < 0 || source >= lanes ? lane : source);
    }
    register_define(e, op_result(op),
                    op->attribute == SHUFFLE_FROM && divergence_is_none(divergence)
                        ? LLVMBuildExtractElement(e->llvm, x, picks[0], "")
                        : LLVMBuildShuffleVector(e->llvm, x, x, LLVMConstVector(picks, lanes), ""));
}

// ---- Packing the lanes that vote ----

enum { TABLE_LANES = 8 };

// For each set of votes, the numbers of its lanes, a byte each.
static const Table *table_of_voters(Arena *arena) {
    uint64_t *bits = ARENA_ARRAY(arena, uint64_t, 1 << TABLE_LANES);
    for (int votes = 0; votes < 1 << TABLE_LANES; votes++)
        for (int lane = TABLE_LANES - 1; lane >= 0; lane--)
            if (votes >> lane & 1) bits[votes] = bits[votes] << 8 | (uint64_t)lane;
    return arena_copy(arena, &(Table){bits, 1 << TABLE_LANES}, sizeof(Table));
}

// LLVM makes one permutation of this.
static LLVMValueRef pack_by_table(Emitter *e, LLVMValueRef table, LLVMValueRef x, LLVMValueRef votes) {
    unsigned lanes = LLVMGetVectorSize(LLVMTypeOf(x));
    LLVMValueRef row = LLVMBuildGEP2(e->llvm, e->i64, table, &votes, 1, "");
    LLVMValueRef voters = LLVMBuildLoad2(e->llvm, LLVMVectorType(memory_type(e, U8), lanes), row, ""), packed = x;
    LLVMTypeRef number = LLVMIntTypeInContext(
        e->unit->context, LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(e->unit->module), LLVMTypeOf(x)) / lanes);
    voters = LLVMBuildZExtOrBitCast(e->llvm, voters, LLVMVectorType(number, lanes), "");
    for (unsigned i = 0; i < lanes; i++) {
        LLVMValueRef lane = constant_i32(e, i), voter = LLVMBuildExtractElement(e->llvm, voters, lane, "");
        packed = LLVMBuildInsertElement(e->llvm, packed, LLVMBuildExtractElement(e->llvm, x, voter, ""), lane, "");
    }
    return packed;
}

// A register at a time. An instruction that packs takes elements of 4 or 8 bytes.
void emit_compress(Emitter *e, const Op *op) {
    const Processor *processor = e->entry->target->host;
    Access access = access_of(e, value_scalar(op_operand(op, 0)), operand_of(e, op, 0), op_operand(op, 1));
    LLVMValueRef x = value_to_store(e, &access, op), votes = running_lanes(e, vector_of(e, op_operand(op, 3)));
    LLVMValueRef address = advance(e, &access, access.start, operand_of(e, op, 1));
    int bytes = scalar_bytes(access.scalar), lanes = processor->vector_bytes / bytes;
    LLVMValueRef table = processor->packs_lanes && bytes >= 4 ? NULL : table_address(e, table_of_voters(e->arena), U64);
    if (table && lanes > TABLE_LANES) lanes = TABLE_LANES;
    if (lanes > access.lanes) lanes = access.lanes;
    for (int first = 0; first < access.lanes; first += lanes) {
        LLVMValueRef part = pick_lanes(e, x, lanes, first, 1), own = pick_lanes(e, votes, lanes, first, 1);
        LLVMValueRef bits = LLVMBuildBitCast(e->llvm, own, LLVMIntTypeInContext(e->unit->context, lanes), "");
        bits = emit_resize(e, bits, e->i64);
        store_plainly(e, &access, address,
                      table ? pack_by_table(e, table, part, bits)
                            : emit_intrinsic(e, "llvm.experimental.vector.compress", REGISTERS(part, own, part)));
        address = advance(e, &access, address, emit_intrinsic(e, "llvm.ctpop", REGISTERS(bits)));
    }
}
