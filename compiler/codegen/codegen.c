// Arranges the entries in LLVM modules, and takes those to their final form.
#include "codegen/codegen.h"

#include "codegen/backend.h"
#include "codegen/link.h"
#include "support/stopwatch.h"

typedef struct {
    const CodegenJob *job;
    const KernelBackend *backend;
    Machine host_machine, kernel_machine;
    Unit host, kernels;
    Names kernel_names;
    EntryCode *entries;
    Stopwatch stopwatch;
} Generator;

static const KernelBackend *backend_of(const Target *target) {
    switch (target->backend) {
    case BACKEND_NVIDIA: return &nvidia_backend;
    case BACKEND_AMD: return &amd_backend;
    case BACKEND_SIMULATOR: return &simulator_backend;
    case BACKEND_CPU: break;
    }
    return &cpu_backend;
}

static void generator_start(Generator *g, const CodegenJob *job) {
    *g = (Generator){job, backend_of(job->target), .stopwatch = stopwatch_start(job->time_stages)};
    g->host_machine = machine_for_host(job->target->host, LLVMCodeGenLevelLess, NULL);
    g->kernel_machine = g->backend->create_machine(job->target);
    g->host = unit_create(&g->host_machine, "host program");
    g->kernels = unit_create(&g->kernel_machine, "kernels");
    g->entries = ARENA_ARRAY(job->arena, EntryCode, job->entries.count);
}

static void generator_destroy(Generator *g) {
    unit_destroy(&g->host);
    unit_destroy(&g->kernels);
    machine_destroy(&g->host_machine);
    machine_destroy(&g->kernel_machine);
}

static void emit_entry(Generator *g, int number, Unit *kernel_unit) {
    const Function *function = g->job->entries.items[number];
    g->entries[number] = (EntryCode){
        .function = function,
        .target = g->job->target,
        .backend = g->backend,
        .kernel_unit = kernel_unit,
        .kernel_names = &g->kernel_names,
        .registers = ARENA_ARRAY(g->job->arena, LLVMValueRef, function->id_count),
    };
    emit_host_program(&g->entries[number], &g->host, number);
}

static void optimize_kernels(Generator *g, Unit *unit) {
    stopwatch_lap(&g->stopwatch, "emit");
    unit_optimize(unit);
    stopwatch_lap(&g->stopwatch, "llvm-passes");
}

static void emit_all_entries(Generator *g) {
    for (int i = 0; i < g->job->entries.count; i++) emit_entry(g, i, &g->kernels);
    optimize_kernels(g, &g->kernels);
}

// Each entry's device code stands alone, so that the runtime loads only what is called.
static bool emit_entry_alone(Generator *g, int number, Bytes *code) {
    Unit unit = unit_create(&g->kernel_machine, "kernels");
    emit_entry(g, number, &unit);
    bool succeeded = true;
    if (g->entries[number].kernels.count) {
        optimize_kernels(g, &unit);
        succeeded = g->backend->device_code(g->job->arena, &unit, &g->entries[number], 1, code);
        stopwatch_lap(&g->stopwatch, "llvm-kernels");
    }
    unit_destroy(&unit);
    return succeeded;
}

static bool link_host_program(Generator *g, Bytes *program) {
    Arena *arena = g->job->arena;
    Bytes objects[2];
    int count = 0;
    if (LLVMGetFirstFunction(g->kernels.module)) {
        objects[count++] = unit_compile(arena, &g->kernels, LLVMObjectFile);
        stopwatch_lap(&g->stopwatch, "llvm-kernels");
    }
    unit_optimize(&g->host);
    objects[count++] = unit_compile(arena, &g->host, LLVMObjectFile);
    stopwatch_lap(&g->stopwatch, "llvm-host");
    bool linked = link_shared_object(arena, objects, count, program);
    stopwatch_lap(&g->stopwatch, "link");
    return linked;
}

bool codegen_target(const CodegenJob *job, TargetDescriptor *descriptor) {
    Generator g;
    generator_start(&g, job);
    CodeDescriptor *codes = ARENA_ARRAY(job->arena, CodeDescriptor, job->entries.count);
    if (!g.backend->device_code) emit_all_entries(&g);
    bool linked = true;
    for (int i = 0; linked && i < job->entries.count; i++) {
        Bytes code = {0};
        if (g.backend->device_code) linked = emit_entry_alone(&g, i, &code);
        const EntryCode *entry = &g.entries[i];
        codes[i] =
            (CodeDescriptor){code, entry->kernels.items, entry->sites.items, entry->kernels.count, entry->sites.count};
    }
    *descriptor = (TargetDescriptor){.name = job->target->name, .processor = job->target->host->name, .codes = codes};
    linked = linked && link_host_program(&g, &descriptor->host_program);
    generator_destroy(&g);
    return linked;
}

const char *codegen_assembly(const CodegenJob *job) {
    Generator g;
    generator_start(&g, job);
    emit_all_entries(&g);
    Bytes text = g.backend->assembly(job->arena, &g.kernels, g.entries, job->entries.count);
    stopwatch_lap(&g.stopwatch, "llvm-kernels");
    generator_destroy(&g);
    return arena_text(job->arena, text.data, text.size);
}

bool codegen_device_code(const CodegenJob *job, Bytes *code) {
    Generator g;
    generator_start(&g, job);
    emit_all_entries(&g);
    bool linked = g.backend->device_code(job->arena, &g.kernels, g.entries, job->entries.count, code);
    stopwatch_lap(&g.stopwatch, "llvm-kernels");
    generator_destroy(&g);
    return linked;
}

void codegen_print_llvm(const CodegenJob *job, FILE *stream) {
    Generator g;
    generator_start(&g, job);
    emit_all_entries(&g);
    unit_optimize(&g.host);
    unit_print(stream, &g.kernels);
    fputc('\n', stream);
    unit_print(stream, &g.host);
    generator_destroy(&g);
}
