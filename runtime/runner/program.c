#include "runner/program.h"
#include "formats/format.h"
#include "runner/cache.h"
#include <stdlib.h>

bool program_is_module(const char *path) { return path_has_extension(path, ".gpkm"); }

static Status load_module(const Request *request, gpk_module **module) {
    if (request->options.count == 0) return report_error(gpk_module_load_file(request->path, module));
    return report(STATUS_USAGE, "%s has no effect on %s, which is already compiled", request->options.items[0],
                  request->path);
}

// `entry` may be NULL.
static Status compile_and_store(const Request *request, const char *entry, gpk_module **module) {
    Compiled compiled = {0};
    Status status = compiler_compile(request, &compiled);
    if (status == STATUS_SUCCESS)
        status = report_error(gpk_module_load_memory(compiled.module.data, compiled.module.size, module));
    if (status == STATUS_SUCCESS && entry) cache_store(entry, &compiled);
    compiled_free(&compiled);
    return status;
}

Status program_load(const Request *request, gpk_module **module) {
    if (program_is_module(request->path)) return load_module(request, module);
    char *entry = cache_locate(request);
    *module = entry ? cache_load(entry) : NULL;
    Status status = *module ? STATUS_SUCCESS : compile_and_store(request, entry, module);
    free(entry);
    return status;
}
