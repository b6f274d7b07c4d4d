#include "codegen/unit.h"

#include "support/diagnostic.h"
#include <llvm-c/Analysis.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Transforms/PassBuilder.h>

Machine machine_create(const char *triple, const char *processor, LLVMCodeGenOptLevel level, const char *passes) {
    LLVMTargetRef target;
    char *message;
    if (LLVMGetTargetFromTriple(triple, &target, &message)) compiler_bug(NULL, "LLVM: %s", message);
    return (Machine){LLVMCreateTargetMachine(target, triple, processor, "", level, LLVMRelocPIC, LLVMCodeModelDefault),
                     passes};
}

Machine machine_for_host(const Processor *host, LLVMCodeGenOptLevel level, const char *passes) {
    LLVMInitializeX86TargetInfo(), LLVMInitializeX86Target(), LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeAArch64TargetInfo(), LLVMInitializeAArch64Target(), LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64AsmPrinter();
    return machine_create(host->triple, host->model, level, passes);
}

void machine_destroy(Machine *machine) { LLVMDisposeTargetMachine(machine->llvm); }

Unit unit_create(const Machine *machine, const char *name) {
    Unit unit = {machine, LLVMContextCreate()};
    unit.module = LLVMModuleCreateWithNameInContext(name, unit.context);
    char *triple = LLVMGetTargetMachineTriple(machine->llvm);
    LLVMSetTarget(unit.module, triple);
    LLVMDisposeMessage(triple);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine->llvm);
    LLVMSetModuleDataLayout(unit.module, layout);
    LLVMDisposeTargetData(layout);
    return unit;
}

void unit_destroy(Unit *unit) {
    if (unit->lines) LLVMDisposeDIBuilder(unit->lines);
    LLVMDisposeModule(unit->module);
    LLVMContextDispose(unit->context);
}

void unit_optimize(Unit *unit) {
    if (unit->lines) LLVMDIBuilderFinalize(unit->lines);
    char *message;
    if (LLVMVerifyModule(unit->module, LLVMReturnStatusAction, &message))
        compiler_bug(NULL, "code generation made invalid LLVM IR: %s", message);
    LLVMDisposeMessage(message);
    if (!unit->machine->passes) return;

    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMPassBuilderOptionsSetLoopVectorization(options, true);
    LLVMPassBuilderOptionsSetSLPVectorization(options, true);
    LLVMErrorRef error = LLVMRunPasses(unit->module, unit->machine->passes, unit->machine->llvm, options);
    if (error) compiler_bug(NULL, "LLVM: %s", LLVMGetErrorMessage(error));
    LLVMDisposePassBuilderOptions(options);
}

Bytes unit_compile(Arena *arena, const Unit *unit, LLVMCodeGenFileType kind) {
    char *message;
    LLVMMemoryBufferRef buffer;
    if (LLVMTargetMachineEmitToMemoryBuffer(unit->machine->llvm, unit->module, kind, &message, &buffer))
        compiler_bug(NULL, "LLVM: %s", message);
    size_t size = LLVMGetBufferSize(buffer);
    Bytes bytes = {arena_text(arena, LLVMGetBufferStart(buffer), size), size};
    LLVMDisposeMemoryBuffer(buffer);
    return bytes;
}

void unit_print(FILE *stream, const Unit *unit) {
    char *text = LLVMPrintModuleToString(unit->module);
    fputs(text, stream);
    LLVMDisposeMessage(text);
}

static LLVMContextRef context_of(LLVMValueRef value) { return LLVMGetTypeContext(LLVMTypeOf(value)); }

void attribute_add(LLVMValueRef function, LLVMAttributeIndex place, const char *name, uint64_t number) {
    unsigned kind = LLVMGetEnumAttributeKindForName(WITH_LENGTH(name));
    LLVMAddAttributeAtIndex(function, place, LLVMCreateEnumAttribute(context_of(function), kind, number));
}

void attribute_add_text(LLVMValueRef function, const char *name, const char *text) {
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                            LLVMCreateStringAttribute(context_of(function), WITH_LENGTH(name), WITH_LENGTH(text)));
}

void attribute_make_freestanding(LLVMValueRef function) {
    attribute_add(function, LLVMAttributeFunctionIndex, "nounwind", 0);
    attribute_add_text(function, "no-builtins", "");           // or a loop may become a call of `memset`
    attribute_add_text(function, "probe-stack", "inline-asm"); // a large frame must not step over a guard page
}
