#include "runner/commands/commands.h"
#include "runner/program.h"
#include <unistd.h>

Status command_compile(const Options *options) {
    if (isatty(STDOUT_FILENO)) return report(STATUS_USAGE, "a module is not text; send standard output to a file");
    gpk_module *module = NULL;
    const char *target = options->target ? options->target : "cpu";
    TRY(program_load(&(Request){options->operands.items[0], options->compiler, target, .plans = !options->no_split},
                     &module));
    size_t size;
    const void *bytes = gpk_module_bytes(module, &size);
    fwrite(bytes, 1, size, stdout);
    gpk_module_free(module);
    return STATUS_SUCCESS;
}
