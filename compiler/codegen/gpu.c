#include "codegen/gpu.h"

#include "codegen/backend.h"

LLVMValueRef gpu_shared(Emitter *e, int bytes) {
    KernelDescriptor *descriptor = &e->kernel->descriptor;
    LLVMTypeRef type = LLVMArrayType2(memory_type(e, U8), bytes);
    const char *name = arena_format(e->arena, "%s_shared%d", descriptor->name, descriptor->shared_bytes);
    LLVMValueRef room = LLVMAddGlobalInAddressSpace(e->unit->module, type, name, SHARED_SPACE);
    LLVMSetLinkage(room, LLVMInternalLinkage);
    LLVMSetInitializer(room, LLVMGetUndef(type));
    LLVMSetAlignment(room, 16);
    descriptor->shared_bytes += bytes;
    return room;
}

int gpu_resident_blocks(const Emitter *e, int blocks) {
    const KernelDescriptor *descriptor = &e->kernel->descriptor;
    int64_t bytes = descriptor->shared_bytes + descriptor->dynamic_shared_bytes;
    while (blocks > 1 && blocks * bytes > e->entry->target->processor_shared_bytes) blocks--;
    return blocks;
}

static LLVMValueRef lane_at(Emitter *e, ShuffleKind kind, LLVMValueRef lane, LLVMValueRef amount) {
    switch (kind) {
    case SHUFFLE_UP: return LLVMBuildSub(e->llvm, lane, amount, "");
    case SHUFFLE_DOWN: return LLVMBuildAdd(e->llvm, lane, amount, "");
    case SHUFFLE_XOR: return LLVMBuildXor(e->llvm, lane, amount, "");
    case SHUFFLE_FROM: break;
    }
    return amount;
}

LLVMValueRef gpu_source_lane(Emitter *e, ShuffleKind kind, LLVMValueRef amount) {
    LLVMValueRef last = constant_i32(e, e->entry->target->lanes - 1);
    LLVMValueRef lane = LLVMBuildAnd(e->llvm, emit_resize(e, e->entry->backend->thread(e), e->i32), last, "");
    LLVMValueRef source = lane_at(e, kind, lane, amount);
    return LLVMBuildSelect(e->llvm, LLVMBuildICmp(e->llvm, LLVMIntULE, source, last, ""), source, lane, "");
}
