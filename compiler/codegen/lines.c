// Just enough debugging information to give a GPU's assembly its `.file` and `.loc` lines.
#include "codegen/emitter.h"
#include <llvm-c/DebugInfo.h>

// The C API's enum ends one short of this kind. With line tables instead, the PTX would say `.target …, debug`, and
// ptxas would stop optimising.
enum { EMISSION_DIRECTIVES_ONLY = LLVMDWARFEmissionLineTablesOnly + 1 };

// LLVM escapes what is not plain in a path, but ptxas ends the string at a quote even so.
static LLVMMetadataRef file_of(Emitter *e, Place place) {
    char *path = arena_text(e->arena, WITH_LENGTH(place.file));
    for (char *quote = path; (quote = strchr(quote, '"'));) *quote = '\'';
    return LLVMDIBuilderCreateFile(e->unit->lines, WITH_LENGTH(path), WITH_LENGTH(""));
}

static void start_unit(Emitter *e, Place place) {
    Unit *unit = e->unit;
    unit->lines = LLVMCreateDIBuilder(unit->module);
    LLVMDIBuilderCreateCompileUnit(unit->lines, LLVMDWARFSourceLanguageC, file_of(e, place), WITH_LENGTH("gpkc"), true,
                                   WITH_LENGTH(""), 0, WITH_LENGTH(""), (LLVMDWARFEmissionKind)EMISSION_DIRECTIVES_ONLY,
                                   0, false, false, WITH_LENGTH(""), WITH_LENGTH(""));
    LLVMAddModuleFlag(unit->module, LLVMModuleFlagBehaviorError, WITH_LENGTH("Debug Info Version"),
                      LLVMValueAsMetadata(constant_i32(e, LLVMDebugMetadataVersion())));
}

void lines_start(Emitter *e) {
    Place place = place_at_hand(e);
    if (!e->unit->lines) start_unit(e, place);
    LLVMMetadataRef file = file_of(e, place);
    LLVMMetadataRef type = LLVMDIBuilderCreateSubroutineType(e->unit->lines, file, NULL, 0, LLVMDIFlagZero);
    e->lines =
        LLVMDIBuilderCreateFunction(e->unit->lines, file, WITH_LENGTH(e->kernel->descriptor.name), WITH_LENGTH(""),
                                    file, place.line, type, false, true, place.line, LLVMDIFlagZero, true);
    LLVMSetSubprogram(e->function, e->lines);
    lines_mark(e);
}

void lines_mark(Emitter *e) {
    Place place = place_at_hand(e);
    LLVMMetadataRef scope = e->lines;
    if (strcmp(place.file, e->kernel->descriptor.file) != 0)
        scope = LLVMDIBuilderCreateLexicalBlockFile(e->unit->lines, scope, file_of(e, place), 0);
    // Without columns, a line of source gives one `.loc` for a run of instructions, and not one for each.
    LLVMSetCurrentDebugLocation2(e->llvm,
                                 LLVMDIBuilderCreateDebugLocation(e->unit->context, place.line, 0, scope, NULL));
}
