// An LLVM module together with the machine and the passes that compile it.
#pragma once
#include "core/descriptor.h"
#include "ir/ir.h"
#include "schedule/target.h"
#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>
#include <string.h>

// LLVM takes most strings with their length.
#define WITH_LENGTH(text) (text), strlen(text)

typedef struct {
    LLVMTargetMachineRef llvm;
    const char *passes; // as `opt -passes` spells them, or NULL for none
} Machine;

// LLVM's back end for `triple` must have been initialised.
Machine machine_create(const char *triple, const char *processor, LLVMCodeGenOptLevel level, const char *passes);
Machine machine_for_host(const Processor *host, LLVMCodeGenOptLevel level, const char *passes);
void machine_destroy(Machine *machine);

typedef struct {
    const Table *table;
    Scalar scalar;
    LLVMValueRef global;
} UnitTable;

typedef struct {
    const Machine *machine;
    LLVMContextRef context;
    LLVMModuleRef module;
    LIST(UnitTable) tables; // those that `lookup` has used so far
    LLVMDIBuilderRef lines; // NULL until a function wants source lines
} Unit;

Unit unit_create(const Machine *machine, const char *name);
void unit_destroy(Unit *unit);

// Ends the building: verifies the module, and runs the machine's passes.
void unit_optimize(Unit *unit);
// A NUL follows the bytes.
Bytes unit_compile(Arena *arena, const Unit *unit, LLVMCodeGenFileType kind);
void unit_print(FILE *stream, const Unit *unit);

// `place` is LLVMAttributeFunctionIndex, or a parameter's number from 1.
void attribute_add(LLVMValueRef function, LLVMAttributeIndex place, const char *name, uint64_t number);
void attribute_add_text(LLVMValueRef function, const char *name, const char *text);

// Makes `function` fit for a shared object that links to nothing.
void attribute_make_freestanding(LLVMValueRef function);
