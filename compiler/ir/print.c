// The text form. Every op is written alike, and docs/architecture.md has an example:
//
//     results = name<attribute> "message" operands { |parameters| ops yield values } { ... }
#include "ir/internal.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const form_names[] = {[FORM_GLOBAL] = "global", [FORM_SHARED] = "shared", [FORM_LOCAL] = "local"};
const char *const stage_names[] = {
    [STAGE_SOURCE] = "source", [STAGE_ARRAYS] = "arrays", [STAGE_OWNED] = "owned", [STAGE_KERNELS] = "kernels"};

const char *const *attribute_names(Opcode opcode) {
    static const char *const checks[] = {"", "bounds", NULL};
    static const char *const orderings[] = {"", "racing", "atomic", "constant", "streaming", "appending", NULL};
    static const char *const atomics[] = {"add", "min", "max", "and", "or", "xor", "exchange", NULL};
    static const char *const shuffles[] = {"from", "up", "down", "xor", NULL};
    if (opcode == OP_CHECK) return checks;
    if (opcode == OP_LOAD || opcode == OP_STORE) return orderings;
    return opcode == OP_ATOMIC ? atomics : opcode == OP_SHUFFLE ? shuffles : NULL;
}

typedef struct {
    FILE *stream;
    Arena *arena;
    const char **labels; // by id
    int id_count;
    LIST(const char *) names;
    int unnamed;
    const Op *faulty;
    const char *fault;
} Printer;

static const char *label_of(Printer *printer, const Value *value) {
    if (value->id >= printer->id_count) return "foreign";
    const char **label = &printer->labels[value->id];
    if (*label) return *label;
    if (!value->name) return *label = arena_format(printer->arena, "%d", printer->unnamed++);
    int earlier = 0;
    LIST_EACH (name, printer->names) earlier += strcmp(name, value->name) == 0;
    LIST_PUSH(printer->arena, printer->names, value->name);
    return *label = earlier ? arena_format(printer->arena, "%s.%d", value->name, earlier) : value->name;
}

static void print_constant(FILE *stream, Constant constant) {
    const char *name = scalar_name(constant.scalar);
    if (constant.scalar == BOOL)
        fputs(constant.bits ? "true" : "false", stream);
    else if (constant.scalar == I64)
        fprintf(stream, "%" PRId64, (int64_t)constant.bits);
    else if (scalar_is_float(constant.scalar))
        fprintf(stream, "%s(%.*g)", name, constant.scalar == F64 ? 17 : 9, constant_float(constant));
    else if (scalar_is_signed(constant.scalar))
        fprintf(stream, "%s(%" PRId64 ")", name, (int64_t)constant_integer(constant));
    else
        fprintf(stream, "%s(%" PRIu64 ")", name, constant.bits);
}

static void print_uses(Printer *printer, Values values) {
    for (int i = 0; i < values.count; i++) {
        if (i) fputs(", ", printer->stream);
        if (value_is_constant(values.items[i]))
            print_constant(printer->stream, value_constant(values.items[i]));
        else
            fprintf(printer->stream, "%%%s", label_of(printer, values.items[i]));
    }
}

static void print_definitions(Printer *printer, Values values) {
    for (int i = 0; i < values.count; i++) {
        Type type = values.items[i]->type;
        fprintf(printer->stream, "%s%%%s: ", i ? ", " : "", label_of(printer, values.items[i]));
        if (type.form == FORM_ARRAY) {
            fputc('[', printer->stream);
            print_uses(printer, type.shape);
            fputc(']', printer->stream);
        } else if (type.form != FORM_SCALAR) {
            fprintf(printer->stream, "%s ", form_names[type.form]);
        }
        fputs(scalar_name(type.scalar), printer->stream);
    }
}

static void print_string(FILE *stream, const char *text) {
    fputc('"', stream);
    for (; *text; text++) {
        if (*text == '"' || *text == '\\' || *text == '\n') fputc('\\', stream);
        fputc(*text == '\n' ? 'n' : *text, stream);
    }
    fputc('"', stream);
}

static bool has_number(const Op *op) {
    return op->opcode == OP_ARGUMENT || op->opcode == OP_SIZE_ARGUMENT || op->opcode == OP_SCAN || op->attribute;
}

static void print_attribute(FILE *stream, const Op *op) {
    const char *const *names = attribute_names(op->opcode);
    if (op->opcode == OP_KERNEL) {
        fprintf(stream, "<%s, %d>", op->kernel->role, op->kernel->threads);
    } else if (op->opcode == OP_LOOKUP) {
        for (int i = 0; i < op->table->count; i++) {
            fputs(i ? ", " : "<", stream);
            print_constant(stream, (Constant){value_scalar(op_result(op)), op->table->bits[i]});
        }
        fputc('>', stream);
    } else if (names) {
        if (*names[op->attribute]) fprintf(stream, "<%s>", names[op->attribute]);
    } else if (has_number(op)) {
        fprintf(stream, "<%" PRIu64 ">", op->attribute);
    }
}

static void print_region(Printer *printer, const Region *region);

static void print_op(Printer *printer, const Op *op) {
    FILE *stream = printer->stream;
    if (op == printer->faulty) fprintf(stream, "// the next op is wrong: %s\n", printer->fault);
    fprintf(stream, "%*s", 2 * (op->parent->depth + 1), "");
    print_definitions(printer, op->results);
    fprintf(stream, "%s%s", op->results.count ? " = " : "", op_infos[op->opcode].name);
    print_attribute(stream, op);
    if (op->opcode == OP_CHECK || op->opcode == OP_PRINT) {
        fputc(' ', stream);
        print_string(stream, op->message);
    }
    if (op->operands.count) fputc(' ', stream);
    print_uses(printer, op->operands);
    for (int i = 0; i < op->region_count; i++) print_region(printer, op->regions[i]);
    fputc('\n', stream);
}

static void print_region(Printer *printer, const Region *region) {
    FILE *stream = printer->stream;
    fputs(region->parameters.count ? " { |" : " {", stream);
    print_definitions(printer, region->parameters);
    fputs(region->parameters.count ? "|\n" : "\n", stream);
    EACH_OP (op, region) print_op(printer, op);
    if (region->yields.count) {
        fprintf(stream, "%*syield ", 2 * (region->depth + 1), "");
        print_uses(printer, region->yields);
        fputc('\n', stream);
    }
    fprintf(stream, "%*s}", 2 * region->depth, "");
}

static bool is_plain_name(const char *name) {
    for (const char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && *at != '_') return false;
    return *name;
}

void function_print_fault(FILE *stream, const Function *function, const Op *where, const char *fault) {
    Arena *arena = arena_create();
    Printer printer = {
        stream,          arena,         ARENA_ARRAY(arena, const char *, function->id_count), function->id_count,
        .faulty = where, .fault = fault};
    fprintf(stream, "%s ", stage_names[function->stage]);
    if (is_plain_name(function->name))
        fputs(function->name, stream);
    else
        print_string(stream, function->name);
    print_region(&printer, function->body);
    fputc('\n', stream);
    arena_destroy(arena);
}

void function_print(FILE *stream, const Function *function) { function_print_fault(stream, function, NULL, NULL); }
