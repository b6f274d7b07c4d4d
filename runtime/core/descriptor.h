// What a module holds, as plain data: `gpkc` fills it and writes it, and the runtime reads it back.
#pragma once
#include "core/abi.h"
#include "core/plan.h"
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const void *data;
    size_t size;
} Bytes;

typedef struct {
    const char *scalar; // as the language spells it: "f32"
    int rank;
} TypeDescriptor;

// A parameter or a result.
typedef struct {
    const char *name; // NULL for a result without one
    TypeDescriptor type;
    const char *spelling; // the type as declared: "[m, n + 1]f32"
    bool has_default;
    int64_t default_shape[ABI_MAX_RANK];
    Bytes default_data; // dense elements
} ValueDescriptor;

// Part of a message: `text` as it stands, or where that is NULL the next value, written as a literal.
typedef struct {
    const char *text;
    TypeDescriptor type;
} PieceDescriptor;

// A place that can fail or print. An error reads "FILE:LINE:COLUMN: error: PIECES\nCONTEXT".
typedef struct {
    const char *file;
    int line, column;
    const char *context; // the source line with its caret, and the notes
    PieceDescriptor *pieces;
    int piece_count;
} SiteDescriptor;

typedef struct {
    const char *name;
    const char *file;
    int line;
    int threads; // in each block
    int shared_bytes;
    int parameter_count; // of 64 bits each, the status included
    bool can_fail;
    bool prints;
    // It has loops whose length depends on data, so it must not run on what a failed kernel left behind.
    bool needs_valid_input;
    int dynamic_shared_bytes; // beside `shared_bytes`; the launch asks for them
} KernelDescriptor;

typedef struct {
    const char *name; // or the title of a test
    const char *doc;  // may be NULL
    bool is_test;
    ValueDescriptor *parameters, *results;
    int parameter_count, result_count;
    PlanDescriptor plan;
} EntryDescriptor;

// One entry, compiled for one target.
typedef struct {
    Bytes device_code; // PTX without its NUL, or a code object; empty where the kernels are in the host program
    KernelDescriptor *kernels;
    SiteDescriptor *sites;
    int kernel_count, site_count;
} CodeDescriptor;

typedef struct {
    const char *name;      // "cpu", "sim" or "sm_80"
    const char *processor; // what the host program needs: "x86-64-v3" or "aarch64"
    Bytes host_program;    // a shared object with no undefined symbols
    CodeDescriptor *codes; // one for each entry
} TargetDescriptor;

typedef struct {
    const char *compiler; // its version
    EntryDescriptor *entries;
    TargetDescriptor *targets;
    int entry_count, target_count;
    int part_count; // of the entries, the last ones, which users do not see
} ModuleDescriptor;

// The bytes of a `.gpkm` file, from malloc. `data` is NULL if memory ran out.
Bytes container_write(const ModuleDescriptor *module);
