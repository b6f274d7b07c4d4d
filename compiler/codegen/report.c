// Sites, and how a kernel reports a failed check or a print through its KernelStatus.
//
// A check costs the kernel one branch. A check that fails sets the status's flag, and then takes its report, in phis,
// to the one copy of the code that writes it. If the flag were set there too, LLVM would drop the check's own empty
// block and fill the phis before the branch, on the path that does not fail.
#include "codegen/emitter.h"

Place place_at_hand(const Emitter *e) {
    Span span = position_for_user(e->position)->span;
    return (Place){span.source->path, span_line(span), span_column(span)};
}

static void split_message(Emitter *e, const char *message, Values values, SiteDescriptor *site) {
    LIST(PieceDescriptor) pieces = {0};
    char *text = arena_allocate(e->arena, strlen(message) + 1), *end = text;
    int used = 0;
    for (const char *at = message; *at; at++) {
        if (at[0] != '{' || at[1] != '}') {
            *end++ = *at;
            at += at[0] == '{' && at[1] == '{';
            continue;
        }
        if (end > text) LIST_PUSH(e->arena, pieces, (PieceDescriptor){text});
        const Value *value = values.items[used++];
        LIST_PUSH(e->arena, pieces,
                  (PieceDescriptor){NULL, {scalar_name(value_scalar(value)), value_shape(value).count}});
        text = ++end; // past the NUL of the last text, for which `{}` made room
        at++;
    }
    if (end > text) LIST_PUSH(e->arena, pieces, (PieceDescriptor){text});
    site->pieces = pieces.items;
    site->piece_count = pieces.count;
}

uint32_t site_add(Emitter *e, const char *message, Values values) {
    Place place = place_at_hand(e);
    SiteDescriptor site = {place.file, place.line, place.column, diagnostic_context(e->arena, e->position)};
    split_message(e, message, values, &site);
    LIST_PUSH(e->arena, e->entry->sites, site);
    return e->entry->sites.count - 1;
}

static void push_slots(Emitter *e, Registers *slots, Values values) {
    LIST_EACH (value, values) {
        push_slots(e, slots, value_shape(value));
        LIST_PUSH(e->arena, *slots, emit_to_slot(e, register_of(e, value)));
    }
}

Registers emit_slots(Emitter *e, Values values) {
    Registers slots = {0};
    push_slots(e, &slots, values);
    return slots;
}

static void push_report(Emitter *e, Registers *slots, const char *message, Values values) {
    LIST_PUSH(e->arena, *slots, constant_i64(e, site_add(e, message, values) + 1));
    push_slots(e, slots, values);
}

static LLVMValueRef update_status(Emitter *e, LLVMAtomicRMWBinOp operation, size_t offset, uint64_t number) {
    return LLVMBuildAtomicRMWSyncScope(e->llvm, operation, emit_offset(e, e->kernel->status, offset),
                                       constant_i64(e, number), LLVMAtomicOrderingMonotonic,
                                       memory_scope(e, FORM_GLOBAL));
}

// Writes `report` if `condition` holds, `start` slots into the buffer that the status names at `offset`.
static void write_report_if(Emitter *e, LLVMValueRef condition, size_t offset, LLVMValueRef start, Registers report) {
    LLVMBasicBlockRef write = block_create(e, "report"), end = block_create(e, "reported");
    LLVMBuildCondBr(e->llvm, condition, write, end);
    block_enter(e, write);
    LLVMValueRef buffer = emit_field(e, global_pointer_type(e), e->kernel->status, offset);
    emit_store_slots(e, LLVMBuildInBoundsGEP2(e->llvm, e->i64, buffer, &start, 1, ""), report);
    LLVMBuildBr(e->llvm, end);
    block_enter(e, end);
}

void emit_kernel_check(Emitter *e, const Op *op) { emit_failure_unless(e, operand_of(e, op, 0), op); }

void emit_failure_unless(Emitter *e, LLVMValueRef passes, const Op *check) {
    LLVMBasicBlockRef failed = block_create(e, "failed");
    emit_guard(e, passes, failed);
    LLVMBasicBlockRef passed = LLVMGetInsertBlock(e->llvm);
    LLVMPositionBuilderAtEnd(e->llvm, failed);
    Registers brought = {0};
    LIST_PUSH(e->arena, brought, update_status(e, LLVMAtomicRMWBinOpXchg, offsetof(KernelStatus, failed), 1));
    push_report(e, &brought, check->message, values_from(check->operands, 1));
    LIST_PUSH(e->arena, e->kernel->failures, (Edge){failed, brought});
    LLVMPositionBuilderAtEnd(e->llvm, passed);
    e->kernel->descriptor.can_fail = true;
}

bool emit_failures(Emitter *e) {
    Edges failures = e->kernel->failures;
    if (failures.count == 0) return false;
    LLVMBasicBlockRef record = block_create(e, "record");
    LIST_EACH (failure, failures) {
        block_enter(e, failure.from);
        LLVMBuildBr(e->llvm, record);
    }
    block_enter(e, record);
    Registers brought = emit_merge(e, failures.items, failures.count);
    LLVMValueRef is_first = LLVMBuildIsNull(e->llvm, brought.items[0], "");
    write_report_if(e, is_first, offsetof(KernelStatus, failure), constant_i64(e, 0), registers_after_first(brought));
    return true;
}

void emit_kernel_print(Emitter *e, const Op *op) {
    Registers report = {0};
    push_report(e, &report, op->message, op->operands);
    LLVMValueRef start = update_status(e, LLVMAtomicRMWBinOpAdd, offsetof(KernelStatus, log_used), report.count);
    LLVMValueRef end = LLVMBuildAdd(e->llvm, start, constant_i64(e, report.count), "");
    LLVMValueRef capacity = emit_field(e, e->i64, e->kernel->status, offsetof(KernelStatus, log_capacity));
    write_report_if(e, LLVMBuildICmp(e->llvm, LLVMIntULE, end, capacity, ""), offsetof(KernelStatus, log), start,
                    report);
    e->kernel->descriptor.prints = true;
}
