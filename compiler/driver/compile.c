#include "driver/compile.h"

#include "codegen/codegen.h"
#include "codegen/library.h"
#include "driver/dependencies.h"
#include "driver/describe.h"
#include "driver/header.h"
#include "driver/ir_input.h"
#include "driver/output.h"
#include "page/page.h"
#include "schedule/explain/explain.h"
#include "split/split.h"
#include "support/stopwatch.h"
#include <stdlib.h>
#include <string.h>

typedef struct {
    Arena *arena;
    const Options *options;
    Diagnostics diagnostics;
    Pipeline pipeline;
    Program program;
    LIST(Entry) entries; // those that are compiled, each with its function as far as it has come
} Compilation;

static Status out_of_memory(void) {
    fputs("gpkc: error: out of memory\n", stderr);
    return STATUS_PROGRAM;
}

// ---- From the input to fused IR ----

static Status refuse_to_replace_sources(const Compilation *c) {
    const char *outputs[] = {c->options->output, c->options->library.header, c->options->dependencies,
                             c->options->depfile};
    LIST_EACH (source, c->program.dependencies)
        for (int i = 0; i < COUNT_OF(outputs); i++)
            if (outputs[i] && output_replaces(outputs[i], source.path))
                return usage_error("writing %s would destroy the source %s", outputs[i], source.path);
    return STATUS_SUCCESS;
}

static Status read_program(Compilation *c) {
    const Options *options = c->options;
    Stopwatch stopwatch = stopwatch_start(c->pipeline.time_passes);
    Checker *checker = checker_create(c->arena, &c->diagnostics, options->check);
    c->pipeline.options.math = (MathLibrary){checker_find_math, checker};
    bool reaches_llvm = options->emit != EMIT_IR && options->emit != EMIT_KERNELS && options->emit != EMIT_NONE;
    c->program = options->input_is_ir ? ir_input_read(c->arena, options->input, reaches_llvm)
                                      : checker_check_file(checker, options->input);
    stopwatch_lap(&stopwatch, "check");
    if (c->program.status != CHECK_PASSED) return c->program.status == CHECK_REFUSED ? STATUS_PROGRAM : STATUS_USAGE;

    LIST_EACH (entry, c->program.entries)
        if (entry.is_test == options->check.with_tests) LIST_PUSH(c->arena, c->entries, entry);
    return refuse_to_replace_sources(c);
}

static Function *optimize(const Compilation *c, Function *function) {
    if (c->options->passes.count == 0)
        return function->stage == STAGE_SOURCE ? pipeline_optimize(&c->pipeline, function) : function;
    LIST_EACH (pass, c->options->passes)
        function = pipeline_run_pass(&c->pipeline, pass, &c->options->targets.items[0], function);
    return function;
}

static bool may_split(const Compilation *c) {
    return !c->options->no_split && !c->options->input_is_ir && !c->options->check.with_tests;
}

// ---- From there, for each target ----

static CodegenJob schedule(const Compilation *c, const Target *target) {
    CodegenJob job = {c->arena, target, .time_stages = c->pipeline.time_passes};
    LIST_EACH (entry, c->entries) {
        bool is_scheduled = entry.function->stage == STAGE_KERNELS;
        LIST_PUSH(c->arena, job.entries,
                  is_scheduled ? entry.function : pipeline_schedule(&c->pipeline, target, entry.function));
    }
    return job;
}

// The entries, and then the parts of their plans.
static Parts describe_entries(const Compilation *c, ModuleDescriptor *module) {
    Parts parts = {0};
    LIST(EntryDescriptor) entries = {0};
    LIST_EACH (entry, c->entries) {
        EntryDescriptor descriptor = describe_entry(c->arena, &entry);
        if (may_split(c))
            descriptor.plan = split_entry(entry.function, describe_slots(&entry), &parts, c->entries.count);
        LIST_PUSH(c->arena, entries, descriptor);
    }
    LIST_EACH (part, parts) LIST_PUSH(c->arena, entries, describe_part(c->arena, &part));
    module->entries = entries.items;
    module->entry_count = entries.count;
    module->part_count = parts.count;
    return parts;
}

static void schedule_parts(const Compilation *c, Parts parts, CodegenJob *job) {
    Pipeline quiet = c->pipeline;
    quiet.options.explanation = NULL;
    LIST_EACH (part, parts)
        LIST_PUSH(c->arena, job->entries, pipeline_schedule_part(&quiet, job->target, part.function));
}

static Status wrap_in_library(const Compilation *c, const ModuleDescriptor *module, Bytes file, Bytes *library) {
    const Options *options = c->options;
    LibraryJob job = {basename(options->output), header_prefix(c->arena, options->library.name), module, file};
    return codegen_library(c->arena, &options->targets.items[0], &job, library) ? STATUS_SUCCESS : STATUS_USAGE;
}

static Status print_module(const Compilation *c, FILE *stream) {
    ModuleDescriptor module = {
        .compiler = GPK_VERSION,
        .targets = ARENA_ARRAY(c->arena, TargetDescriptor, c->options->targets.count),
    };
    Parts parts = describe_entries(c, &module);
    LIST_EACH (target, c->options->targets) {
        CodegenJob job = schedule(c, &target);
        schedule_parts(c, parts, &job);
        if (!codegen_target(&job, &module.targets[module.target_count++])) return STATUS_USAGE;
    }
    Bytes file = container_write(&module), result = file;
    if (!file.data) return out_of_memory();
    Status status = c->options->emit == EMIT_LIBRARY ? wrap_in_library(c, &module, file, &result) : STATUS_SUCCESS;
    fwrite(result.data, 1, result.size, stream);
    free((void *)file.data);
    return status;
}

static Status print_device_code(const Compilation *c, FILE *stream) {
    CodegenJob job = schedule(c, &c->options->targets.items[0]);
    Bytes code;
    if (!codegen_device_code(&job, &code)) return STATUS_USAGE;
    fwrite(code.data, 1, code.size, stream);
    return STATUS_SUCCESS;
}

static Status print_page(const Compilation *c, FILE *stream) {
    LIST_EACH (entry, c->entries) explain_note_arrays(entry.function, &c->pipeline.options);
    CodegenJob job = schedule(c, &c->options->targets.items[0]);
    Page page = {c->arena, job.target, .entries = {job.entries.items, job.entries.count}, codegen_assembly(&job)};
    LIST_EACH (file, c->program.dependencies) {
        bool is_new = file.text;
        LIST_EACH (source, page.sources) is_new &= strcmp(source->path, file.path) != 0;
        if (is_new)
            LIST_PUSH(c->arena, page.sources, source_create(c->arena, file.path, file.text, (int)file.length, false));
    }
    page_print(&page, stream);
    return STATUS_SUCCESS;
}

static void print_assembly(const CodegenJob *job, FILE *stream) { fputs(codegen_assembly(job), stream); }

static void print_kernels(const CodegenJob *job, FILE *stream) {
    LIST_EACH (function, job->entries) function_print(stream, function);
}

static void print_each_target(const Compilation *c, void (*print)(const CodegenJob *, FILE *), FILE *stream) {
    LIST_EACH (target, c->options->targets) {
        CodegenJob job = schedule(c, &target);
        print(&job, stream);
    }
}

static Status print_result(const Compilation *c, FILE *stream) {
    switch (c->options->emit) {
    case EMIT_MODULE:
    case EMIT_LIBRARY: return print_module(c, stream);
    case EMIT_PTX:
    case EMIT_AMDGCN: print_each_target(c, print_assembly, stream); break;
    case EMIT_HSACO: return print_device_code(c, stream);
    case EMIT_HTML: return print_page(c, stream);
    case EMIT_LLVM: print_each_target(c, codegen_print_llvm, stream); break;
    case EMIT_KERNELS: print_each_target(c, print_kernels, stream); break;
    case EMIT_IR:
        LIST_EACH (entry, c->entries) function_print(stream, entry.function);
        break;
    case EMIT_NONE: break;
    }
    return STATUS_SUCCESS;
}

// ---- Outputs ----

static Status print_dependencies(const Compilation *c, FILE *stream) {
    dependencies_print(stream, &c->program);
    return STATUS_SUCCESS;
}

static Status print_depfile(const Compilation *c, FILE *stream) {
    dependencies_print_rule(stream, c->options->output, &c->program);
    return STATUS_SUCCESS;
}

static Status print_header(const Compilation *c, FILE *stream) {
    header_print(stream, header_prefix(c->arena, c->options->library.name), c->entries.items, c->entries.count);
    return STATUS_SUCCESS;
}

// Nothing reaches `path` until all of it is known. With NULL for it, there is nothing to do.
static Status produce(const Compilation *c, Status (*print)(const Compilation *, FILE *), const char *path) {
    if (!path) return STATUS_SUCCESS;
    char *data = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&data, &size);
    if (!stream) return out_of_memory();
    Status status = print(c, stream);
    bool is_cut_short = ferror(stream);
    if (fclose(stream) != 0 || is_cut_short) status = out_of_memory();
    if (status == STATUS_SUCCESS) status = output_write(c->arena, path, (Bytes){data, size});
    free(data);
    return status;
}

Status compile(Arena *arena, const Options *options) {
    Compilation c = {arena, options, {arena, stderr}, options->pipeline};
    Status status = read_program(&c);
    if (status == STATUS_SUCCESS && options->library.folder)
        status = output_make_folder(arena, options->library.folder);
    if (status != STATUS_SUCCESS) return status;

    if (options->output || options->explain)
        for (int i = 0; i < c.entries.count; i++)
            c.entries.items[i].function = optimize(&c, c.entries.items[i].function);
    if (options->output)
        status = produce(&c, print_result, options->output);
    else if (options->explain)
        LIST_EACH (target, options->targets) schedule(&c, &target);
    if (status == STATUS_SUCCESS && options->explain && may_split(&c))
        LIST_EACH (entry, c.entries) split_explain(stdout, entry.function);
    if (status == STATUS_SUCCESS) status = produce(&c, print_header, options->library.header);
    if (status == STATUS_SUCCESS) status = produce(&c, print_dependencies, options->dependencies);
    return status == STATUS_SUCCESS ? produce(&c, print_depfile, options->depfile) : status;
}
