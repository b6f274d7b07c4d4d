#include "core/function.h"
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

gpk_error *function_fault(const gpk_function *function, const char *what) {
    return error_new(GPK_ERROR_MODULE, "%s is faulty: `%s` %s (a bug in gpkc %s)", module_name(function->entry->module),
                     function->entry->public.name, what, gpk_module_compiler(function->entry->module));
}

static gpk_error *no_target(const gpk_device *device, const gpk_module *module) {
    char targets[256] = "";
    for (int i = 0; i < gpk_module_target_count(module); i++) {
        size_t used = strlen(targets);
        snprintf(targets + used, sizeof targets - used, "%s%s", i ? ", " : "", gpk_module_target(module, i));
    }
    return error_new(GPK_ERROR_MODULE, "%s has no code for %s, only for %s: compile it with --target %s",
                     module_name(module), device->name, *targets ? targets : "nothing", device->info.target);
}

static gpk_error *choose_target(const gpk_device *device, const gpk_module *module, int *target) {
    int best = 0;
    for (int i = 0; i < gpk_module_target_count(module); i++) {
        int rating = device->kind->rate_target(device->state, gpk_module_target(module, i));
        if (rating <= best) continue;
        best = rating;
        *target = i;
    }
    return best > 0 ? NULL : no_target(device, module);
}

static gpk_error *load_code(gpk_function *function) {
    const Entry *entry = function->entry;
    gpk_device *device = function->device;
    Program *program = &function->program;
    int target = 0;
    TRY(choose_target(device, entry->module, &target));
    TRY(module_host_program(entry->module, target, &program->host_program));

    char symbol[32];
    snprintf(symbol, sizeof symbol, "gpk_entry_%d", entry->index);
    function->run = (HostEntry *)dlsym(program->host_program, symbol);
    if (!function->run) return function_fault(function, "is not in the host program");
    function->code = interrupt_find_code((const void *)function->run);

    program->code = &module_descriptor(entry->module)->targets[target].codes[entry->index];
    program->kernels = calloc((size_t)program->code->kernel_count + 1, sizeof *program->kernels);
    return program->kernels ? device->kind->load(device->state, program) : error_no_host_memory();
}

static gpk_error *prepare(gpk_function *function) {
    size_t parameters = function->entry->public.parameter_count, results = function->entry->public.result_count;
    function->defaults = calloc(parameters + 1, sizeof *function->defaults);
    function->argument_slots = calloc(parameters + 1, (ABI_MAX_RANK + 1) * sizeof(Slot));
    function->result_slots = calloc(results + 1, (ABI_MAX_RANK + 1) * sizeof(Slot));
    if (!function->defaults || !function->argument_slots || !function->result_slots) return error_no_host_memory();
    TRY(load_code(function));
    return reports_open(&function->reports, function->device, function->program.code);
}

gpk_error *gpk_function_load(gpk_device *device, const gpk_entry *entry, gpk_function **function) {
    *function = NULL;
    if (!entry) return error_new(GPK_ERROR_ARGUMENT, "the module has no such entry");
    gpk_function *fresh = malloc(sizeof *fresh);
    if (!fresh) return error_no_host_memory();
    *fresh = (gpk_function){device_retain(device), (const Entry *)entry, .holdings.pool = &device->pool};
    module_retain(fresh->entry->module);
    gpk_error *error = prepare(fresh);
    if (error) {
        gpk_function_free(fresh);
        return error;
    }
    *function = fresh;
    return NULL;
}

void gpk_function_free(gpk_function *function) {
    if (!function) return;
    gpk_device *device = function->device;
    reports_close(&function->reports);
    if (function->program.kernels) device->kind->unload(device->state, &function->program);
    for (int i = 0; function->defaults && i < function->entry->public.parameter_count; i++)
        gpk_array_free(function->defaults[i]);
    holdings_free(&function->holdings);
    gpk_module_free(function->entry->module);
    device_release(device);
    free(function->program.kernels);
    free(function->defaults);
    free(function->argument_slots);
    free(function->result_slots);
    free(function);
}
