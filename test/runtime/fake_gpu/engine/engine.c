// This is linked with a private copy of libgpk, whose insides it uses.
#include "engine/engine.h"
#include "core/function.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct Engine {
    gpk_device *device;
    gpk_function **functions; // for each entry and part of each module
    int count;
};

static void must(gpk_error *error) {
    if (!error) return;
    fprintf(stderr, "fake card: %s\n", gpk_error_message(error));
    abort();
}

// Calls an operation of the simulator.
#define SIMULATE(engine, operation, ...) (engine)->device->kind->operation((engine)->device->state, __VA_ARGS__)

static void load_functions(Engine *engine, const char *path) {
    gpk_module *module;
    must(gpk_module_load_file(path, &module));
    int count = module_descriptor(module)->entry_count;
    engine->functions = reallocarray(engine->functions, engine->count + count + 1, sizeof *engine->functions);
    if (!engine->functions) abort();
    for (int i = 0; i < count; i++)
        must(gpk_function_load(engine->device, &module_entry(module, i)->public, &engine->functions[engine->count++]));
    gpk_module_free(module);
}

Engine *engine_open(const char *module_paths, const char *device_name) {
    Engine *engine = calloc(1, sizeof *engine);
    char *paths = strdup(module_paths), *rest = paths;
    if (!engine || !paths) abort();
    must(gpk_device_open(device_name, &engine->device));
    while (rest) load_functions(engine, strsep(&rest, ":"));
    free(paths);
    return engine;
}

void engine_close(Engine *engine) {
    if (!engine) return;
    for (int i = 0; i < engine->count; i++) gpk_function_free(engine->functions[i]);
    gpk_device_free(engine->device);
    free(engine->functions);
    free(engine);
}

void *engine_allocate(Engine *engine, size_t bytes) {
    DeviceAddress address;
    must(SIMULATE(engine, allocate, bytes, &address));
    return (void *)(uintptr_t)address;
}

void engine_free(Engine *engine, void *memory) { SIMULATE(engine, free, (uintptr_t)memory); }

void engine_transfer(Engine *engine, Direction direction, void *to, const void *from, size_t bytes) {
    switch (direction) {
    case TO_DEVICE: must(SIMULATE(engine, upload, (uintptr_t)to, from, bytes)); break;
    case TO_HOST: must(SIMULATE(engine, download, to, (uintptr_t)from, bytes)); break;
    case ON_DEVICE: must(SIMULATE(engine, copy, (uintptr_t)to, (uintptr_t)from, bytes)); break;
    case FILL: must(SIMULATE(engine, clear, (uintptr_t)to, bytes)); break;
    }
}

static Launch find_kernel(const Engine *engine, const char *name) {
    for (int i = 0; i < engine->count; i++) {
        const Program *program = &engine->functions[i]->program;
        for (int j = 0; j < program->code->kernel_count; j++)
            if (strcmp(program->code->kernels[j].name, name) == 0)
                return (Launch){&program->code->kernels[j], program->kernels[j]};
    }
    must(error_new(GPK_ERROR_MODULE, "the simulator has no kernel `%s`", name));
    abort();
}

void engine_launch(Engine *engine, const char *name, int64_t blocks, unsigned threads, const Slot *arguments,
                   size_t argument_count) {
    Launch launch = find_kernel(engine, name);
    if ((unsigned)launch.kernel->threads != threads || (size_t)launch.kernel->parameter_count != argument_count)
        must(error_new(GPK_ERROR_MODULE, "`%s` has another schedule on the simulator", name));
    launch.blocks = blocks;
    launch.arguments = arguments;
    must(SIMULATE(engine, launch, &launch));
}
