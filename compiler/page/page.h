// `--emit html`: one page that links the source, the outline of `--explain` and the kernels' assembly.
//
// Each source line has a key, `FILE:LINE` by number. An element that stems from source lines lists their keys in
// `data-lines`, and script.js lights up those that hold the chosen one.
#pragma once
#include "ir/ir.h"
#include "schedule/target.h"

typedef struct {
    Arena *arena;
    const Target *target;
    LIST(const Source *) sources;   // the main file, and then the user's imports
    LIST(const Function *) entries; // scheduled, after `explain_note_arrays`
    const char *assembly;           // of the entries, from `codegen_assembly`
} Page;

void page_print(const Page *page, FILE *stream);
