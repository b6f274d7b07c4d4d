// gpkc's command line.
#pragma once
#include "check/check.h"
#include "driver/pipeline.h"

typedef enum { STATUS_SUCCESS, STATUS_PROGRAM, STATUS_USAGE } Status; // the exit statuses

typedef enum {
    EMIT_MODULE,
    EMIT_LIBRARY,
    EMIT_PTX,
    EMIT_AMDGCN,
    EMIT_HSACO,
    EMIT_HTML,
    EMIT_LLVM,
    EMIT_IR,
    EMIT_KERNELS,
    EMIT_NONE
} Emit;

typedef struct {
    const char *input;
    const char *output; // `-` for standard output, or NULL if nothing is to be written
    const char *dependencies, *depfile;
    struct {
        const char *name, *folder, *header; // `output` is the shared object
    } library;
    Emit emit;
    LIST(Target) targets;      // at least one, and for a GPU's own code exactly one
    LIST(const char *) passes; // if any, they take the place of the pipeline
    bool input_is_ir, explain, no_split;
    CheckOptions check;
    Pipeline pipeline;
} Options;

// Returns false if gpkc has nothing more to do, as after `--help` or a mistake, and then sets `*status`.
bool options_parse(Arena *arena, int count, char **words, Options *options, Status *status);

// Writes "gpkc: error: …" and gives STATUS_USAGE.
Status usage_error(const char *format, ...) __attribute__((format(printf, 1, 2)));
