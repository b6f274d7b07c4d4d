#include "core/module.h"
#include "core/host_program.h"
#include "core/plan_check.h"
#include "core/type.h"
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct gpk_module {
    atomic_int references;
    char *name;
    char *file;
    size_t size;
    Container container;
    Entry *entries;
    pthread_mutex_t lock;       // over the host programs, since nothing else changes after loading
    HostProgram *host_programs; // one for each target
};

const char *gpk_version(void) { return GPK_VERSION; }

// ---- Loading ----

static gpk_value_info describe_value(const ValueDescriptor *value) {
    return (gpk_value_info){
        .name = value->name,
        .spelling = value->spelling,
        .type = type_of(value->type),
        .rank = value->type.rank,
        .has_default = value->has_default,
        .default_shape = value->has_default ? value->default_shape : NULL,
        .default_elements = value->has_default ? value->default_data.data : NULL,
    };
}

static gpk_error *describe_entry(gpk_module *module, int index) {
    const EntryDescriptor *from = &module->container.module.entries[index];
    gpk_value_info *values = calloc((size_t)from->parameter_count + from->result_count + 1, sizeof *values);
    if (!values) return error_no_host_memory();
    for (int i = 0; i < from->parameter_count; i++) values[i] = describe_value(&from->parameters[i]);
    for (int i = 0; i < from->result_count; i++) values[from->parameter_count + i] = describe_value(&from->results[i]);
    gpk_entry public = {from->name,         from->doc,       from->is_test,      from->parameter_count,
                        from->result_count, from->plan.size, from->plan.obstacle};
    module->entries[index] = (Entry){public, module, index, values};
    return NULL;
}

static gpk_error *parse(gpk_module *module, size_t size) {
    module->size = size;
    TRY(container_read((Bytes){module->file, size}, module->name, &module->container));
    const ModuleDescriptor *descriptor = &module->container.module;
    module->entries = calloc((size_t)descriptor->entry_count + 1, sizeof *module->entries);
    module->host_programs = calloc((size_t)descriptor->target_count + 1, sizeof *module->host_programs);
    if (!module->entries || !module->host_programs) return error_no_host_memory();
    for (int i = 0; i < descriptor->entry_count; i++) TRY(describe_entry(module, i));
    for (int i = 0; i < descriptor->entry_count; i++) TRY(plan_check(descriptor, i, module->name));
    return NULL;
}

static gpk_error *cannot_read(const char *name) {
    if (errno == ENOMEM) return error_no_host_memory();
    return error_new(GPK_ERROR_MODULE, "cannot read %s: %s", name, strerror(errno));
}

// The header comes first, so that a large file of another kind is refused at once. The buffer grows with what the
// stream really holds, since a damaged header may claim any size, and reading stops once that size has been passed.
static gpk_error *read_stream(gpk_module *module, FILE *stream, size_t *size) {
    uint64_t expected = 0;
    for (size_t room = CONTAINER_HEADER_BYTES;; room *= 4) {
        char *larger = realloc(module->file, room);
        if (!larger) return error_no_host_memory();
        module->file = larger;
        *size += fread(larger + *size, 1, room - *size, stream);
        if (ferror(stream)) return cannot_read(module->name);
        TRY(container_read_header((Bytes){larger, *size}, module->name, &expected));
        if (feof(stream) || *size > expected) return NULL;
    }
}

static gpk_error *load_file(gpk_module *module) {
    FILE *stream = fopen(module->name, "rbe");
    if (!stream) return cannot_read(module->name);
    size_t size = 0;
    gpk_error *error = read_stream(module, stream, &size);
    fclose(stream);
    return error ? error : parse(module, size);
}

static gpk_error *load_memory(gpk_module *module, const void *bytes, size_t size) {
    uint64_t expected;
    TRY(container_read_header((Bytes){bytes, size}, module->name, &expected));
    module->file = malloc(size);
    if (!module->file) return error_no_host_memory();
    memcpy(module->file, bytes, size);
    return parse(module, size);
}

static gpk_module *create(const char *name) {
    gpk_module *module = calloc(1, sizeof *module);
    if (!module || !(module->name = strdup(name))) {
        free(module);
        return NULL;
    }
    atomic_init(&module->references, 1);
    pthread_mutex_init(&module->lock, NULL);
    return module;
}

static gpk_error *discard_on_error(gpk_module **module, gpk_error *error) {
    if (!error) return NULL;
    gpk_module_free(*module);
    *module = NULL;
    return error;
}

gpk_error *gpk_module_load_file(const char *path, gpk_module **module) {
    *module = create(path);
    return *module ? discard_on_error(module, load_file(*module)) : error_no_host_memory();
}

gpk_error *gpk_module_load_memory(const void *bytes, size_t size, gpk_module **module) {
    *module = create("the module");
    return *module ? discard_on_error(module, load_memory(*module, bytes, size)) : error_no_host_memory();
}

gpk_module *module_retain(gpk_module *module) {
    atomic_fetch_add(&module->references, 1);
    return module;
}

void gpk_module_free(gpk_module *module) {
    if (!module || atomic_fetch_sub(&module->references, 1) > 1) return;
    const ModuleDescriptor *descriptor = &module->container.module;
    for (int i = 0; module->host_programs && i < descriptor->target_count; i++)
        host_program_unload(&module->host_programs[i]);
    for (int i = 0; module->entries && i < descriptor->entry_count; i++) free(module->entries[i].values);
    container_free(&module->container);
    pthread_mutex_destroy(&module->lock);
    free(module->host_programs);
    free(module->entries);
    free(module->file);
    free(module->name);
    free(module);
}

gpk_error *module_host_program(gpk_module *module, int target, void **handle) {
    HostProgram *program = &module->host_programs[target];
    gpk_error *error = NULL;
    pthread_mutex_lock(&module->lock);
    if (!program->handle) error = host_program_load(&module->container.module.targets[target], module->name, program);
    *handle = program->handle;
    pthread_mutex_unlock(&module->lock);
    return error;
}

// ---- Listing ----

const ModuleDescriptor *module_descriptor(const gpk_module *module) { return &module->container.module; }
const Entry *module_entry(const gpk_module *module, int index) { return &module->entries[index]; }
const char *module_name(const gpk_module *module) { return module->name; }
const char *gpk_module_compiler(const gpk_module *module) { return module->container.module.compiler; }
int gpk_module_target_count(const gpk_module *module) { return module->container.module.target_count; }

int gpk_module_entry_count(const gpk_module *module) {
    return module->container.module.entry_count - module->container.module.part_count;
}

const void *gpk_module_bytes(const gpk_module *module, size_t *size) {
    *size = module->size;
    return module->file;
}

static bool is_index(int index, int count) { return index >= 0 && index < count; }

const char *gpk_module_target(const gpk_module *module, int index) {
    return is_index(index, gpk_module_target_count(module)) ? module->container.module.targets[index].name : NULL;
}

const gpk_entry *gpk_module_entry(const gpk_module *module, int index) {
    return is_index(index, gpk_module_entry_count(module)) ? &module->entries[index].public : NULL;
}

const gpk_entry *gpk_module_find_entry(const gpk_module *module, const char *name) {
    for (int i = 0; i < gpk_module_entry_count(module); i++) {
        const gpk_entry *entry = &module->entries[i].public;
        if (!entry->is_test && strcmp(entry->name, name) == 0) return entry;
    }
    return NULL;
}

const gpk_value_info *gpk_entry_parameter(const gpk_entry *entry, int index) {
    return is_index(index, entry->parameter_count) ? &((const Entry *)entry)->values[index] : NULL;
}

const gpk_value_info *gpk_entry_result(const gpk_entry *entry, int index) {
    return is_index(index, entry->result_count) ? &((const Entry *)entry)->values[entry->parameter_count + index]
                                                : NULL;
}
