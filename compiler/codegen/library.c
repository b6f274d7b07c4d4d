// Each function only lists its parameters for libgpk:
//
//     gpk_error *line_scale(gpk_device *device, const gpk_array *x, float a, gpk_array **y, options) {
//         *y = NULL;
//         return gpk_call_embedded(device, module, sizeof module, 0, (void *[]){x, &a, y}, options);
//     }
#include "codegen/library.h"

#include "codegen/link.h"
#include "codegen/unit.h"

static const char runtime_function[] = "gpk_call_embedded";

typedef struct {
    Arena *arena;
    Unit unit;
    LLVMBuilderRef llvm;
    LLVMTypeRef i32, i64, pointer;
    LLVMValueRef runtime; // the function of libgpk
    LLVMValueRef file;    // the module's bytes
} Library;

static Library library_start(Arena *arena, const Machine *machine) {
    Unit unit = unit_create(machine, "library");
    Library l = {arena,
                 unit,
                 LLVMCreateBuilderInContext(unit.context),
                 LLVMInt32TypeInContext(unit.context),
                 LLVMInt64TypeInContext(unit.context),
                 LLVMPointerTypeInContext(unit.context, 0)};
    LLVMTypeRef parameters[] = {l.pointer, l.pointer, l.i64, l.i32, l.pointer, l.pointer};
    LLVMTypeRef type = LLVMFunctionType(l.pointer, parameters, COUNT_OF(parameters), false);
    l.runtime = LLVMAddFunction(unit.module, runtime_function, type);
    return l;
}

static Bytes library_finish(Library *l) {
    unit_optimize(&l->unit);
    Bytes object = unit_compile(l->arena, &l->unit, LLVMObjectFile);
    LLVMDisposeBuilder(l->llvm);
    unit_destroy(&l->unit);
    return object;
}

static void begin_body(Library *l, LLVMValueRef function) {
    LLVMPositionBuilderAtEnd(l->llvm, LLVMAppendBasicBlockInContext(l->unit.context, function, ""));
}

// As C passes it. A `bool` is a byte, and a float of 16 bits is those bits.
static LLVMTypeRef parameter_type(const Library *l, TypeDescriptor type) {
    if (type.rank > 0) return l->pointer;
    Scalar scalar = BOOL;
    while (strcmp(scalar_name(scalar), type.scalar) != 0) scalar++;
    if (scalar == F32) return LLVMFloatTypeInContext(l->unit.context);
    if (scalar == F64) return LLVMDoubleTypeInContext(l->unit.context);
    return LLVMIntTypeInContext(l->unit.context, 8 * scalar_bytes(scalar));
}

static LLVMValueRef declare_function(Library *l, const char *name, const EntryDescriptor *entry) {
    int count = 1 + entry->parameter_count + entry->result_count + 1;
    LLVMTypeRef *types = ARENA_ARRAY(l->arena, LLVMTypeRef, count);
    for (int i = 0; i < count; i++) types[i] = l->pointer;
    for (int i = 0; i < entry->parameter_count; i++) types[1 + i] = parameter_type(l, entry->parameters[i].type);
    return LLVMAddFunction(l->unit.module, name, LLVMFunctionType(l->pointer, types, count, false));
}

static LLVMValueRef address_of(Library *l, LLVMValueRef value) {
    LLVMValueRef room = LLVMBuildAlloca(l->llvm, LLVMTypeOf(value), "");
    LLVMBuildStore(l->llvm, value, room);
    return room;
}

static LLVMValueRef list_values(Library *l, LLVMValueRef function, const EntryDescriptor *entry) {
    int count = entry->parameter_count + entry->result_count;
    LLVMValueRef list = LLVMGetPoison(LLVMArrayType2(l->pointer, count));
    for (int i = 0; i < count; i++) {
        LLVMValueRef value = LLVMGetParam(function, 1 + i);
        if (i >= entry->parameter_count && entry->results[i - entry->parameter_count].type.rank > 0)
            LLVMBuildStore(l->llvm, LLVMConstNull(l->pointer), value);
        if (LLVMTypeOf(value) != l->pointer) value = address_of(l, value);
        list = LLVMBuildInsertValue(l->llvm, list, value, i, "");
    }
    return address_of(l, list);
}

static void define_function(Library *l, const LibraryJob *job, int index) {
    const EntryDescriptor *entry = &job->module->entries[index];
    LLVMValueRef function = declare_function(l, arena_format(l->arena, "%s%s", job->prefix, entry->name), entry);
    begin_body(l, function);
    LLVMValueRef arguments[] = {LLVMGetFirstParam(function),
                                l->file,
                                LLVMConstInt(l->i64, job->file.size, false),
                                LLVMConstInt(l->i32, index, false),
                                list_values(l, function, entry),
                                LLVMGetLastParam(function)};
    LLVMBuildRet(l->llvm, LLVMBuildCall2(l->llvm, LLVMGlobalGetValueType(l->runtime), l->runtime, arguments,
                                         COUNT_OF(arguments), ""));
}

static Bytes compile_functions(Arena *arena, const Machine *machine, const LibraryJob *job) {
    Library l = library_start(arena, machine);
    LLVMValueRef contents = LLVMConstStringInContext2(l.unit.context, job->file.data, job->file.size, true);
    l.file = LLVMAddGlobal(l.unit.module, LLVMTypeOf(contents), "module");
    LLVMSetInitializer(l.file, contents);
    LLVMSetGlobalConstant(l.file, true);
    LLVMSetLinkage(l.file, LLVMPrivateLinkage);
    for (int i = 0; i < job->module->entry_count - job->module->part_count; i++) define_function(&l, job, i);
    return library_finish(&l);
}

// The linker wants to see libgpk, but takes only its name and symbols. So gpkc need not know where it is installed.
static bool link_runtime_stand_in(Arena *arena, const Machine *machine, Bytes *linked) {
    Library l = library_start(arena, machine);
    begin_body(&l, l.runtime);
    LLVMBuildUnreachable(l.llvm);
    Bytes object = library_finish(&l);
    return link_library(arena, GPK_RUNTIME_SONAME, &object, 1, linked);
}

bool codegen_library(Arena *arena, const Target *target, const LibraryJob *job, Bytes *library) {
    Machine machine = machine_for_host(target->host, LLVMCodeGenLevelLess, NULL);
    Bytes inputs[2] = {compile_functions(arena, &machine, job)};
    bool linked = link_runtime_stand_in(arena, &machine, &inputs[1]) &&
                  link_library(arena, job->soname, inputs, COUNT_OF(inputs), library);
    machine_destroy(&machine);
    return linked;
}
