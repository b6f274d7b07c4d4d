#include "driver/ir_input.h"

#include "driver/options.h"
#include "support/text.h"

enum { MAX_SLOTS = 1 << 16 };

static Port port_for(Arena *arena, const char *name, Scalar scalar, int rank) {
    const char *sizes = "";
    for (int axis = 0; axis < rank; axis++) sizes = text_listed(arena, sizes, "_");
    return (Port){name, scalar, rank, arena_format(arena, rank ? "[%s]%s" : "%s%s", sizes, scalar_name(scalar))};
}

typedef struct {
    Diagnostics diagnostics;
    const Op **by_slot; // the `argument` ops
    const Op *last;     // the op that reads the highest slot
} Arguments;

static bool note_argument(const Op *op, void *context) {
    Arguments *arguments = context;
    if (op->opcode != OP_ARGUMENT && op->opcode != OP_SIZE_ARGUMENT) return false;
    if (op->attribute >= MAX_SLOTS || region_kernel(op->parent)) {
        diagnostic_error(&arguments->diagnostics, op->position,
                         "an argument is read outside kernels, from a slot below %d", MAX_SLOTS);
        return true;
    }
    if (!arguments->last || op->attribute > arguments->last->attribute) arguments->last = op;
    if (op->opcode == OP_ARGUMENT) arguments->by_slot[op->attribute] = op;
    return false;
}

static bool derive_parameters(Arena *arena, Entry *entry) {
    Arguments arguments = {{arena, stderr}, ARENA_ARRAY(arena, const Op *, MAX_SLOTS)};
    if (region_any(entry->function->body, note_argument, &arguments)) return false;
    int rank = 0;
    for (uint64_t slot = 0; arguments.last && slot <= arguments.last->attribute; slot++, rank++) {
        const Op *op = arguments.by_slot[slot];
        if (!op) continue;
        const Value *value = op_result(op);
        if (value_is_pointer(value) ? rank == 0 || rank > MAX_RANK : rank != value_shape(value).count) {
            diagnostic_error(&arguments.diagnostics, op->position, "%d slots for sizes do not fit this argument", rank);
            return false;
        }
        const char *name = value->name ? value->name : arena_format(arena, "argument%d", entry->parameters.count);
        LIST_PUSH(arena, entry->parameters, port_for(arena, name, value_scalar(value), rank));
        rank = -1;
    }
    if (rank) diagnostic_error(&arguments.diagnostics, arguments.last->position, "no array follows this size");
    return rank == 0;
}

static bool derive_results(Arena *arena, Entry *entry) {
    LIST_EACH (result, entry->function->body->yields) {
        if (value_is_pointer(result)) {
            diagnostic_error(&(Diagnostics){arena, stderr}, result->op->position,
                             "a buffer needs a `view` to be a result");
            return false;
        }
        LIST_PUSH(arena, entry->results, port_for(arena, NULL, value_scalar(result), value_shape(result).count));
    }
    return true;
}

Program ir_input_read(Arena *arena, const char *path, bool needs_signature) {
    const char *fault;
    const Source *source = source_read(arena, path, &fault);
    if (!source) {
        usage_error("cannot read %s: %s", path, fault);
        return (Program){CHECK_UNUSABLE};
    }
    Entry entry = {.function = function_read(arena, source)};
    if (!entry.function || (needs_signature && !(derive_parameters(arena, &entry) && derive_results(arena, &entry))))
        return (Program){CHECK_REFUSED};
    entry.name = entry.function->name;
    Program program = {CHECK_PASSED};
    LIST_PUSH(arena, program.entries, entry);
    LIST_PUSH(arena, program.dependencies, (Dependency){path, source->text, source->length});
    return program;
}
