// Running gpkc, which lies beside the runner. It is another process so that the runner never loads LLVM.
#pragma once
#include "runner/files.h"
#include "runner/options.h"

// What to compile.
typedef struct {
    const char *path;
    Words options;
    const char *target;
    bool tests; // the file's `test` blocks, instead of its entries
    bool plans; // for running in pieces, which take about as long again to compile
} Request;

typedef struct {
    Contents module;
    // For each source that gpkc read or looked for: 16 hex digits of its XXH3 hash, or 16 `-` if it was absent, then
    // its path and a NUL.
    Contents dependencies;
} Compiled;

// From malloc.
char *compiler_path(void);
// In both, gpkc writes its own messages.
Status compiler_check(const char *path, Words options);
Status compiler_compile(const Request *request, Compiled *compiled);
void compiled_free(Compiled *compiled);
