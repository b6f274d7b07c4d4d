// The small steps that every part of the emitter takes.
#include "codegen/backend.h"
#include "codegen/lockstep.h"

Emitter emitter_create(EntryCode *entry, Unit *unit) {
    LLVMContextRef context = unit->context;
    return (Emitter){
        .arena = entry->function->arena,
        .entry = entry,
        .unit = unit,
        .position = entry->function->position,
        .llvm = LLVMCreateBuilderInContext(context),
        .none = LLVMVoidTypeInContext(context),
        .i1 = LLVMInt1TypeInContext(context),
        .i32 = LLVMInt32TypeInContext(context),
        .i64 = LLVMInt64TypeInContext(context),
        .pointer = LLVMPointerTypeInContext(context, 0),
    };
}

void emitter_enter(Emitter *e, LLVMValueRef function) {
    e->function = function;
    block_enter(e, block_create(e, "start"));
}

void emitter_destroy(Emitter *e) { LLVMDisposeBuilder(e->llvm); }

// ---- Types and values ----

LLVMTypeRef type_in_lanes(const Emitter *e, LLVMTypeRef type) {
    return e->width ? LLVMVectorType(type, e->width) : type;
}

LLVMTypeRef memory_type(const Emitter *e, Scalar scalar) {
    if (scalar == F32) return LLVMFloatTypeInContext(e->unit->context);
    if (scalar == F64) return LLVMDoubleTypeInContext(e->unit->context);
    return LLVMIntTypeInContext(e->unit->context, 8 * scalar_bytes(scalar));
}

static LLVMTypeRef lane_type(const Emitter *e, Scalar scalar) {
    return scalar == BOOL ? e->i1 : memory_type(e, scalar);
}

LLVMTypeRef register_type(const Emitter *e, Scalar scalar) { return type_in_lanes(e, lane_type(e, scalar)); }

LLVMTypeRef global_pointer_type(const Emitter *e) {
    return e->kernel ? LLVMPointerTypeInContext(e->unit->context, e->entry->backend->global_space) : e->pointer;
}

LLVMTypeRef value_type(const Emitter *e, const Value *value) {
    return value->type.form == FORM_SCALAR ? register_type(e, value_scalar(value)) : global_pointer_type(e);
}

LLVMValueRef constant_of_type(LLVMTypeRef type, int64_t number) {
    enum { MOST_LANES = 256 };
    if (LLVMGetTypeKind(type) != LLVMVectorTypeKind) return LLVMConstInt(type, (uint64_t)number, number < 0);
    LLVMValueRef lanes[MOST_LANES];
    for (unsigned i = 0; i < LLVMGetVectorSize(type); i++)
        lanes[i] = constant_of_type(LLVMGetElementType(type), number);
    return LLVMConstVector(lanes, LLVMGetVectorSize(type));
}

static LLVMValueRef constant_register(const Emitter *e, Constant constant) {
    Scalar bits = constant.scalar == BOOL ? BOOL : scalar_unsigned(scalar_bytes(constant.scalar));
    return LLVMConstBitCast(LLVMConstInt(lane_type(e, bits), constant.bits, false), lane_type(e, constant.scalar));
}

LLVMValueRef register_of(const Emitter *e, const Value *value) {
    LLVMValueRef held =
        value_is_constant(value) ? constant_register(e, value_constant(value)) : e->entry->registers[value->id];
    return e->kernel && e->kernel->lockstep ? lockstep_adapt(e, value, held) : held;
}

Registers registers_of(const Emitter *e, Values values) {
    Registers registers = {0};
    LIST_EACH (value, values) LIST_PUSH(e->arena, registers, register_of(e, value));
    return registers;
}

void register_define(Emitter *e, const Value *value, LLVMValueRef held) {
    e->entry->registers[value->id] = held;
    if (value->name && LLVMIsAInstruction(held)) LLVMSetValueName2(held, WITH_LENGTH(value->name));
}

void registers_define(Emitter *e, Values values, Registers held) {
    for (int i = 0; i < values.count; i++) register_define(e, values.items[i], held.items[i]);
}

// The integer type as wide as a float type; any other type itself.
static LLVMTypeRef bits_type(const Emitter *e, LLVMTypeRef type) {
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    return kind == LLVMFloatTypeKind ? e->i32 : kind == LLVMDoubleTypeKind ? e->i64 : type;
}

LLVMValueRef emit_resize(Emitter *e, LLVMValueRef x, LLVMTypeRef type) {
    return LLVMBuildIntCast2(e->llvm, x, type, false, "");
}

LLVMValueRef emit_to_slot(Emitter *e, LLVMValueRef x) {
    if (LLVMGetTypeKind(LLVMTypeOf(x)) == LLVMPointerTypeKind) return LLVMBuildPtrToInt(e->llvm, x, e->i64, "");
    return emit_resize(e, LLVMBuildBitCast(e->llvm, x, bits_type(e, LLVMTypeOf(x)), ""), e->i64);
}

LLVMValueRef emit_from_slot(Emitter *e, LLVMValueRef slot, LLVMTypeRef type) {
    if (LLVMTypeOf(slot) == type) return slot;
    if (LLVMGetTypeKind(type) == LLVMPointerTypeKind) return LLVMBuildIntToPtr(e->llvm, slot, type, "");
    return LLVMBuildBitCast(e->llvm, emit_resize(e, slot, bits_type(e, type)), type, "");
}

LLVMValueRef emit_offset(Emitter *e, LLVMValueRef address, size_t bytes) {
    if (bytes == 0) return address;
    return LLVMBuildInBoundsGEP2(e->llvm, memory_type(e, U8), address, (LLVMValueRef[]){constant_i64(e, bytes)}, 1, "");
}

LLVMValueRef emit_field(Emitter *e, LLVMTypeRef type, LLVMValueRef address, size_t offset) {
    return LLVMBuildLoad2(e->llvm, type, emit_offset(e, address, offset), "");
}

void emit_store_slots(Emitter *e, LLVMValueRef address, Registers slots) {
    for (int i = 0; i < slots.count; i++)
        LLVMBuildStore(e->llvm, slots.items[i], emit_offset(e, address, i * sizeof(Slot)));
}

// Only room that is taken in the first block is part of the frame, and can become registers.
LLVMValueRef emit_stack_room(Emitter *e, LLVMTypeRef element, uint64_t count) {
    LLVMBuilderRef start = LLVMCreateBuilderInContext(e->unit->context);
    LLVMBasicBlockRef block = LLVMGetEntryBasicBlock(e->function);
    LLVMPositionBuilder(start, block, LLVMGetFirstInstruction(block));
    LLVMValueRef room = LLVMBuildAlloca(start, LLVMArrayType2(element, count), "");
    LLVMSetAlignment(room, 16);
    LLVMDisposeBuilder(start);
    return room;
}

// ---- Calls and metadata ----

static unsigned find_intrinsic(const Emitter *e, const char *name) {
    unsigned id = LLVMLookupIntrinsicID(WITH_LENGTH(name));
    if (!id) compiler_bug(e->position, "LLVM has no intrinsic `%s`", name);
    return id;
}

LLVMValueRef emit_intrinsic_for(Emitter *e, const char *name, LLVMTypeRef *overloads, Registers arguments) {
    size_t count = 0;
    while (overloads[count]) count++;
    LLVMValueRef callee = LLVMGetIntrinsicDeclaration(e->unit->module, find_intrinsic(e, name), overloads, count);
    return LLVMBuildCall2(e->llvm, LLVMGlobalGetValueType(callee), callee, arguments.items, arguments.count, "");
}

LLVMValueRef emit_intrinsic(Emitter *e, const char *name, Registers arguments) {
    bool overloaded = arguments.count && LLVMIntrinsicIsOverloaded(find_intrinsic(e, name));
    LLVMTypeRef overloads[] = {overloaded ? LLVMTypeOf(arguments.items[0]) : NULL, NULL};
    return emit_intrinsic_for(e, name, overloads, arguments);
}

LLVMValueRef emit_table_call(Emitter *e, LLVMValueRef table, size_t offset, LLVMTypeRef result, Registers arguments) {
    LLVMTypeRef *types = ARENA_ARRAY(e->arena, LLVMTypeRef, arguments.count);
    for (int i = 0; i < arguments.count; i++) types[i] = LLVMTypeOf(arguments.items[i]);
    return LLVMBuildCall2(e->llvm, LLVMFunctionType(result, types, arguments.count, false),
                          emit_field(e, e->pointer, table, offset), arguments.items, arguments.count, "");
}

void metadata_set(Emitter *e, LLVMValueRef instruction, const char *kind, Registers operands) {
    LLVMContextRef context = e->unit->context;
    LLVMMetadataRef *parts = ARENA_ARRAY(e->arena, LLVMMetadataRef, operands.count);
    for (int i = 0; i < operands.count; i++) parts[i] = LLVMValueAsMetadata(operands.items[i]);
    LLVMSetMetadata(instruction, LLVMGetMDKindIDInContext(context, WITH_LENGTH(kind)),
                    LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, parts, operands.count)));
}

LLVMValueRef metadata_set_range(Emitter *e, LLVMValueRef instruction, int64_t end) {
    metadata_set(e, instruction, "range", REGISTERS(constant_like(instruction, 0), constant_like(instruction, end)));
    return instruction;
}

// ---- Blocks ----

LLVMBasicBlockRef block_create(Emitter *e, const char *name) {
    return LLVMAppendBasicBlockInContext(e->unit->context, e->function, name);
}

void block_enter(Emitter *e, LLVMBasicBlockRef block) {
    LLVMBasicBlockRef last = LLVMGetLastBasicBlock(e->function);
    if (block != last) LLVMMoveBasicBlockAfter(block, last);
    LLVMPositionBuilderAtEnd(e->llvm, block);
}

void emit_guard(Emitter *e, LLVMValueRef condition, LLVMBasicBlockRef otherwise) {
    LLVMContextRef context = e->unit->context;
    LLVMBasicBlockRef passed = block_create(e, "passed");
    LLVMValueRef branch = LLVMBuildCondBr(e->llvm, condition, passed, otherwise);
    LLVMValueRef tag = LLVMMetadataAsValue(context, LLVMMDStringInContext2(context, WITH_LENGTH("branch_weights")));
    metadata_set(e, branch, "prof", REGISTERS(tag, constant_i32(e, 1 << 20), constant_i32(e, 1)));
    block_enter(e, passed);
}

Edge edge_with(const Emitter *e, Registers values) { return (Edge){LLVMGetInsertBlock(e->llvm), values}; }

Registers emit_merge(Emitter *e, const Edge *edges, int edge_count) {
    Registers longest = {0}, merged = {0};
    for (int i = 0; i < edge_count; i++)
        if (edges[i].values.count > longest.count) longest = edges[i].values;
    for (int place = 0; place < longest.count; place++) {
        LLVMTypeRef type = LLVMTypeOf(longest.items[place]);
        LLVMValueRef phi = LLVMBuildPhi(e->llvm, type, "");
        for (int i = 0; i < edge_count; i++) {
            Edge edge = edges[i];
            LLVMValueRef value = place < edge.values.count ? edge.values.items[place] : LLVMGetPoison(type);
            LLVMAddIncoming(phi, &value, &edge.from, 1);
        }
        LIST_PUSH(e->arena, merged, phi);
    }
    return merged;
}
