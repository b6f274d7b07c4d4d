#include "runner/commands/commands.h"
#include "runner/program.h"

Status command_check(const Options *options) {
    const char *path = options->operands.items[0];
    if (!program_is_module(path)) return compiler_check(path, options->compiler);
    // All that can be wrong with a module is damage, which loading finds.
    gpk_module *module = NULL;
    Status status = program_load(&(Request){path, options->compiler}, &module);
    gpk_module_free(module);
    return status;
}
