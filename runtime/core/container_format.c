#include "core/container_format.h"
#include <xxhash.h>

uint64_t container_checksum(Bytes file) {
    size_t start = offsetof(Header, file_bytes);
    return XXH3_64bits((const char *)file.data + start, file.size - start);
}

// Keys are spelled out, since stored files depend on them and not on the names of members.
#define FIELD(key, kind, Type, member) {key, FIELD_##kind, offsetof(Type, member)}
#define LIST(key, element, Type, member, count)                                                                        \
    {key, FIELD_LIST, offsetof(Type, member), &(element), offsetof(Type, count)}

static const Field value_fields[] = {
    FIELD("name", OPTIONAL_TEXT, ValueDescriptor, name),
    FIELD("scalar", TEXT, ValueDescriptor, type.scalar),
    FIELD("rank", NUMBER, ValueDescriptor, type.rank),
    FIELD("spelling", TEXT, ValueDescriptor, spelling),
    FIELD("has_default", FLAG, ValueDescriptor, has_default),
    FIELD("default_shape", SHAPE, ValueDescriptor, default_shape),
    FIELD("default_data", BYTES, ValueDescriptor, default_data),
    {0},
};
static const Schema value_schema = {sizeof(ValueDescriptor), value_fields};

static const Field cell_fields[] = {FIELD("cell", NUMBER, CellDescriptor, cell), {0}};
static const Schema cell_schema = {sizeof(CellDescriptor), cell_fields};
#define CELLS(key, Type, member) LIST(key, cell_schema, Type, member.items, member.count)

static const Field window_fields[] = {
    FIELD("cell", NUMBER, WindowDescriptor, cell),
    FIELD("axis", NUMBER, WindowDescriptor, axis),
    FIELD("wraps", FLAG, WindowDescriptor, wraps),
    {0},
};
static const Schema window_schema = {sizeof(WindowDescriptor), window_fields};

static const Field output_fields[] = {
    FIELD("cell", NUMBER, OutputDescriptor, cell),
    FIELD("join", NUMBER, OutputDescriptor, join),
    FIELD("axis", NUMBER, OutputDescriptor, axis),
    {0},
};
static const Schema output_schema = {sizeof(OutputDescriptor), output_fields};

static const Field step_fields[] = {
    FIELD("kind", NUMBER, StepDescriptor, kind),
    FIELD("part", NUMBER, StepDescriptor, part),
    FIELD("reach", NUMBER, StepDescriptor, reach),
    FIELD("combine", NUMBER, StepDescriptor, combine),
    FIELD("size", NUMBER, StepDescriptor, size),
    FIELD("target", NUMBER, StepDescriptor, target),
    FIELD("on", FLAG, StepDescriptor, on),
    CELLS("inputs", StepDescriptor, inputs),
    CELLS("reach_inputs", StepDescriptor, reach_inputs),
    CELLS("combine_inputs", StepDescriptor, combine_inputs),
    LIST("windows", window_schema, StepDescriptor, windows, window_count),
    LIST("outputs", output_schema, StepDescriptor, outputs, output_count),
    CELLS("expired", StepDescriptor, expired),
    FIELD("obstacle", OPTIONAL_TEXT, StepDescriptor, obstacle),
    {0},
};
static const Schema step_schema = {sizeof(StepDescriptor), step_fields};

static const Field entry_fields[] = {
    FIELD("name", TEXT, EntryDescriptor, name),
    FIELD("doc", OPTIONAL_TEXT, EntryDescriptor, doc),
    FIELD("is_test", FLAG, EntryDescriptor, is_test),
    LIST("parameters", value_schema, EntryDescriptor, parameters, parameter_count),
    LIST("results", value_schema, EntryDescriptor, results, result_count),
    FIELD("split_size", OPTIONAL_TEXT, EntryDescriptor, plan.size),
    FIELD("obstacle", OPTIONAL_TEXT, EntryDescriptor, plan.obstacle),
    FIELD("cell_count", NUMBER, EntryDescriptor, plan.cell_count),
    LIST("steps", step_schema, EntryDescriptor, plan.steps, plan.step_count),
    CELLS("result_cells", EntryDescriptor, plan.results),
    {0},
};
static const Schema entry_schema = {sizeof(EntryDescriptor), entry_fields};

static const Field piece_fields[] = {
    FIELD("text", OPTIONAL_TEXT, PieceDescriptor, text),
    FIELD("scalar", OPTIONAL_TEXT, PieceDescriptor, type.scalar),
    FIELD("rank", NUMBER, PieceDescriptor, type.rank),
    {0},
};
static const Schema piece_schema = {sizeof(PieceDescriptor), piece_fields};

static const Field site_fields[] = {
    FIELD("file", TEXT, SiteDescriptor, file),
    FIELD("line", NUMBER, SiteDescriptor, line),
    FIELD("column", NUMBER, SiteDescriptor, column),
    FIELD("context", OPTIONAL_TEXT, SiteDescriptor, context),
    LIST("pieces", piece_schema, SiteDescriptor, pieces, piece_count),
    {0},
};
static const Schema site_schema = {sizeof(SiteDescriptor), site_fields};

static const Field kernel_fields[] = {
    FIELD("name", TEXT, KernelDescriptor, name),
    FIELD("file", TEXT, KernelDescriptor, file),
    FIELD("line", NUMBER, KernelDescriptor, line),
    FIELD("threads", NUMBER, KernelDescriptor, threads),
    FIELD("shared_bytes", NUMBER, KernelDescriptor, shared_bytes),
    FIELD("dynamic_shared_bytes", NUMBER, KernelDescriptor, dynamic_shared_bytes),
    FIELD("parameter_count", NUMBER, KernelDescriptor, parameter_count),
    FIELD("can_fail", FLAG, KernelDescriptor, can_fail),
    FIELD("prints", FLAG, KernelDescriptor, prints),
    FIELD("needs_valid_input", FLAG, KernelDescriptor, needs_valid_input),
    {0},
};
static const Schema kernel_schema = {sizeof(KernelDescriptor), kernel_fields};

static const Field code_fields[] = {
    FIELD("device_code", BYTES, CodeDescriptor, device_code),
    LIST("kernels", kernel_schema, CodeDescriptor, kernels, kernel_count),
    LIST("sites", site_schema, CodeDescriptor, sites, site_count),
    {0},
};
static const Schema code_schema = {sizeof(CodeDescriptor), code_fields};

static const Field target_fields[] = {
    FIELD("name", TEXT, TargetDescriptor, name),
    FIELD("processor", TEXT, TargetDescriptor, processor),
    FIELD("host_program", BYTES, TargetDescriptor, host_program),
    {"codes", FIELD_ENTRY_LIST, offsetof(TargetDescriptor, codes), &code_schema},
    {0},
};
static const Schema target_schema = {sizeof(TargetDescriptor), target_fields};

// The entries come before the targets, whose lists they count.
static const Field module_fields[] = {
    FIELD("compiler", TEXT, ModuleDescriptor, compiler),
    LIST("entries", entry_schema, ModuleDescriptor, entries, entry_count),
    FIELD("part_count", NUMBER, ModuleDescriptor, part_count),
    LIST("targets", target_schema, ModuleDescriptor, targets, target_count),
    {0},
};
const Schema module_schema = {sizeof(ModuleDescriptor), module_fields};
