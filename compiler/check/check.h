// The checker: from a source file to IR. It resolves names, and then evaluates the syntax tree at compile time, which
// checks types and sizes, inlines every call and turns `var` into SSA.
#pragma once
#include "ir/ir.h"
#include "support/diagnostic.h"

// `-D name=value`
typedef struct {
    const char *name, *value;
} Definition;

typedef struct {
    LIST(const char *) include_folders;
    LIST(Definition) definitions;
    bool with_tests; // `test` blocks are always checked, but become entries only if this is set
} CheckOptions;

// A parameter or a result of an entry.
typedef struct {
    const char *name; // NULL for a result without one
    Scalar scalar;
    int rank;
    const char *spelling; // the type as declared: "[m, n + 1]f32"
    bool has_default;
    int64_t default_shape[MAX_RANK];
    const void *default_data; // dense elements
    size_t default_bytes;
} Port;
typedef LIST(Port) Ports;

typedef struct {
    const char *name; // or the title of a test
    const char *doc;  // may be NULL
    bool is_test;
    Function *function; // at STAGE_SOURCE
    Ports parameters, results;
} Entry;

// A file whose contents, or whose absence, the result depends on. The standard library is not listed.
typedef struct {
    const char *path;
    const char *text; // NULL if the file was looked for and is not there
    size_t length;
} Dependency;

typedef enum {
    CHECK_PASSED,
    CHECK_REFUSED,  // the program has errors
    CHECK_UNUSABLE, // the main file cannot be read, or a `-D` names no `const` of it
} CheckStatus;

typedef struct {
    CheckStatus status;  // every fault has been reported, unless this is CHECK_PASSED
    LIST(Entry) entries; // of the main file, in source order
    LIST(Dependency) dependencies;
} Program;

typedef struct Checker Checker;

// Everything that the checker returns lives in `arena`.
Checker *checker_create(Arena *arena, Diagnostics *diagnostics, CheckOptions options);

// Loads the main file and what it imports, and checks them. A checker does this once.
Program checker_check_file(Checker *checker, const char *path);

// The standard library's function for a math op on f32 or f64, with a scalar `argument` for each operand. `checker`
// is a Checker, so that this can be a MathLibrary's `find`. Each function is checked once, when first asked for.
Function *checker_find_math(void *checker, Opcode opcode, Scalar scalar);
