// What every pass is given beside its function.
#pragma once
#include "ir/ir.h"

// The standard library's function for a math op on f32 or f64, as the checker built it.
typedef struct {
    Function *(*find)(void *context, Opcode opcode, Scalar scalar);
    void *context;
} MathLibrary;

typedef struct {
    bool unchecked, no_fuse, no_tile;
    LIST(const char *) forced; // forms to take wherever a choice by the sizes could take them
    MathLibrary math;
    FILE *explanation; // where `--explain` writes, or NULL
} PassOptions;
