// The function of a `kernel` op: its name, its parameters, and what LLVM may assume about them.
#include "codegen/backend.h"
#include <ctype.h>

enum {
    MAX_PARAMETERS = 4096 / sizeof(Slot), // what every GPU takes
    MAX_STEM = 64,                        // characters of a name that come from the entry and the role
};

// ---- Inputs ----

static void add_input(Arena *arena, Values *inputs, Value *value) {
    if (!value_is_constant(value) && values_find(*inputs, value) < 0) LIST_PUSH(arena, *inputs, value);
}

// Only as a parameter does a pointer keep what is known of it, so where some inputs must spill, scalars go first.
static Values with_pointers_first(Arena *arena, Values values) {
    Values pointers = {0}, others = {0};
    LIST_EACH (value, values) LIST_PUSH(arena, *(value_is_pointer(value) ? &pointers : &others), value);
    return values_join(arena, pointers, others);
}

KernelInputs kernel_inputs(Arena *arena, const Op *op) {
    Values captures = op_captures(arena, op), inputs = captures;
    LIST_EACH (capture, captures)
        LIST_EACH (size, value_shape(capture)) add_input(arena, &inputs, size);
    if (1 + inputs.count <= MAX_PARAMETERS) return (KernelInputs){inputs};
    inputs = with_pointers_first(arena, inputs);
    return (KernelInputs){values_slice(inputs, 0, MAX_PARAMETERS - 2), values_from(inputs, MAX_PARAMETERS - 2)};
}

// ---- The name ----

static bool is_taken(const Names *names, const char *name) {
    LIST_EACH (taken, *names)
        if (strcmp(taken, name) == 0) return true;
    return false;
}

// A test's title may be any text. Each run of characters that PTX does not allow in a name becomes one `_`.
static const char *as_identifier(Arena *arena, const char *text) {
    char *name = arena_allocate(arena, MAX_STEM + 1);
    int length = 0;
    if (isdigit((unsigned char)text[0])) name[length++] = '_';
    for (; *text && length < MAX_STEM; text++) {
        if (isalnum((unsigned char)*text))
            name[length++] = *text;
        else if (*text == '_' || length == 0 || name[length - 1] != '_')
            name[length++] = '_';
    }
    return name;
}

static const char *choose_name(Emitter *e, int line) {
    Arena *arena = e->arena;
    const char *stem = arena_format(arena, "%s_%s_%d", as_identifier(arena, e->entry->function->name),
                                    as_identifier(arena, e->kernel->info->role), line);
    const char *name = stem;
    for (int copy = 2; is_taken(e->entry->kernel_names, name); copy++) name = arena_format(arena, "%s_%d", stem, copy);
    LIST_PUSH(arena, *e->entry->kernel_names, name);
    return name;
}

// ---- Parameters ----

static bool writes_through(const Op *op, void *pointer) {
    bool writes =
        op->opcode == OP_STORE || op->opcode == OP_COMPRESS || op->opcode == OP_ATOMIC || op->opcode == OP_COMPARE_SWAP;
    return writes && op_operand(op, 0) == pointer;
}

// To LLVM, `noalias` also means that no other thread touches the memory, so it would move an access across a
// barrier. A pointer that is written through therefore gets it only where the threads never meet.
static void describe_pointers(Emitter *e, const Op *op, Values inputs) {
    bool threads_meet = op_contains(op, OP_BARRIER) || op_contains(op, OP_WARP_BARRIER) || op_contains(op, OP_FENCE);
    for (int i = 0; i < inputs.count; i++) {
        Value *input = inputs.items[i];
        if (!value_is_pointer(input)) continue;
        LLVMAttributeIndex place = i + 2;
        bool is_written = op_any(op, writes_through, input);
        attribute_add(e->function, place, "align", 16);
        if (op->kernel->keeps_loads_in_place) continue; // ptxas moves `ld.global.nc` past barriers
        if (!is_written || !threads_meet) attribute_add(e->function, place, "noalias", 0);
        if (is_written) continue;
        attribute_add(e->function, place, "readonly", 0);
        LIST_PUSH(e->arena, e->kernel->read_only, input);
    }
}

static LLVMValueRef declare_kernel(Emitter *e, KernelInputs inputs) {
    LIST(LLVMTypeRef) types = {0};
    LLVMTypeRef pointer = global_pointer_type(e);
    LIST_PUSH(e->arena, types, pointer);
    LIST_EACH (input, inputs.direct) LIST_PUSH(e->arena, types, input->type.form == FORM_SCALAR ? e->i64 : pointer);
    if (inputs.spilled.count) LIST_PUSH(e->arena, types, pointer);
    e->kernel->descriptor.parameter_count = types.count;
    for (int i = 0; i < e->entry->backend->extra_parameters; i++) LIST_PUSH(e->arena, types, e->i64);
    return LLVMAddFunction(e->unit->module, e->kernel->descriptor.name,
                           LLVMFunctionType(e->none, types.items, types.count, false));
}

static void receive_inputs(Emitter *e, KernelInputs inputs) {
    e->kernel->status = LLVMGetParam(e->function, 0);
    LLVMSetValueName2(e->kernel->status, WITH_LENGTH("status"));
    int place = 1;
    LIST_EACH (input, inputs.direct) {
        LLVMValueRef parameter = LLVMGetParam(e->function, place++);
        if (input->name) LLVMSetValueName2(parameter, WITH_LENGTH(input->name));
        register_define(e, input, emit_from_slot(e, parameter, value_type(e, input)));
    }
    for (int i = 0; i < inputs.spilled.count; i++) {
        const Value *input = inputs.spilled.items[i];
        LLVMValueRef slot = emit_field(e, e->i64, LLVMGetParam(e->function, place), i * sizeof(Slot));
        register_define(e, input, emit_from_slot(e, slot, value_type(e, input)));
    }
}

LLVMValueRef kernel_extra_parameter(const Emitter *e, int place) {
    return LLVMGetParam(e->function, e->kernel->descriptor.parameter_count + place);
}

void kernel_export_with_slots(Emitter *e) {
    const KernelDescriptor *descriptor = &e->kernel->descriptor;
    LLVMValueRef body = e->function;
    const char *hidden_name = arena_format(e->arena, "%s.body", descriptor->name);
    LLVMSetValueName2(body, WITH_LENGTH(hidden_name));
    LLVMSetLinkage(body, LLVMInternalLinkage);
    attribute_make_freestanding(body);
    attribute_add(body, LLVMAttributeFunctionIndex, "noinline", 0); // or LLVM would optimise it a second time

    LIST(LLVMTypeRef) types = {0};
    LIST_PUSH(e->arena, types, e->pointer);
    for (int i = 0; i < e->entry->backend->extra_parameters; i++) LIST_PUSH(e->arena, types, e->i64);
    Emitter outer = emitter_create(e->entry, e->unit);
    LLVMTypeRef type = LLVMFunctionType(e->none, types.items, types.count, false);
    emitter_enter(&outer, LLVMAddFunction(e->unit->module, descriptor->name, type));
    attribute_make_freestanding(outer.function);

    Registers arguments = {0};
    LLVMValueRef slots = LLVMGetParam(outer.function, 0);
    for (int i = 0; i < descriptor->parameter_count; i++)
        LIST_PUSH(e->arena, arguments, emit_field(&outer, LLVMTypeOf(LLVMGetParam(body, i)), slots, i * sizeof(Slot)));
    for (int i = 1; i < types.count; i++) LIST_PUSH(e->arena, arguments, LLVMGetParam(outer.function, i));
    LLVMBuildCall2(outer.llvm, LLVMGlobalGetValueType(body), body, arguments.items, arguments.count, "");
    LLVMBuildRetVoid(outer.llvm);
    emitter_destroy(&outer);
}

// ---- The kernel ----

void emit_kernel_body(Emitter *e, const Region *body) {
    emit_region(e, body);
    LLVMBasicBlockRef end = LLVMGetInsertBlock(e->llvm);
    if (emit_failures(e)) LLVMBuildRetVoid(e->llvm);
    LLVMPositionBuilderAtEnd(e->llvm, end);
}

static void emit_function(Emitter *e, const Op *op, KernelInputs inputs) {
    Place place = place_at_hand(e);
    e->kernel->descriptor = (KernelDescriptor){
        .name = choose_name(e, place.line),
        .file = place.file,
        .line = place.line,
        .threads = op->kernel->threads,
        .needs_valid_input = op->kernel->needs_valid_input,
    };
    emitter_enter(e, declare_kernel(e, inputs));
    if (!e->entry->backend->announce) describe_pointers(e, op, inputs.direct);
    receive_inputs(e, inputs);
    e->entry->backend->kernel(e, op->regions[0]);
    LLVMBuildRetVoid(e->llvm);
}

uint32_t emit_kernel(EntryCode *entry, const Op *op, KernelInputs inputs) {
    Kernel kernel = {.info = op->kernel};
    Emitter emitter = emitter_create(entry, entry->kernel_unit), *e = &emitter;
    e->kernel = &kernel;
    if (op->position) e->position = op->position;

    // While the kernel is emitted, its inputs stand for its parameters. Afterwards they are the host's again.
    Values all = values_join(e->arena, inputs.direct, inputs.spilled);
    Registers on_host = registers_of(e, all);
    emit_function(e, op, inputs);
    for (int i = 0; i < all.count; i++) entry->registers[all.items[i]->id] = on_host.items[i];

    LIST_PUSH(e->arena, entry->kernels, kernel.descriptor);
    LIST_PUSH(e->arena, entry->summaries, op->kernel->summary);
    emitter_destroy(e);
    return entry->kernels.count - 1;
}
