// Reads the text form that print.c writes. Ops are taken as they stand, unfolded, so that a test states its input
// exactly. Operands end with their line, and `//` starts a comment.
#include "ir/internal.h"
#include "support/diagnostic.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 200 };

typedef struct {
    const char *label;
    Value *value;
} Binding;

typedef struct {
    Arena *arena;
    const Source *source;
    const char *at;
    Builder b;
    Diagnostics diagnostics;
    LIST(Binding) bindings;
} Reader;

static const Position *position_here(Reader *reader) {
    Position *position = ARENA_NEW(reader->arena, Position);
    position->span = (Span){reader->source, (int)(reader->at - reader->source->text), 1};
    return position;
}

static bool has_failed(const Reader *reader) { return reader->diagnostics.error_count; }

// After the first mistake the reader stands at the end of the text, so that every loop ends.
static void fail(Reader *reader, const char *wanted) {
    if (!has_failed(reader)) diagnostic_error(&reader->diagnostics, position_here(reader), "expected %s", wanted);
    reader->at = reader->source->text + reader->source->length;
}

static char peek(Reader *reader) {
    reader->at += strspn(reader->at, " \t\r");
    if (strncmp(reader->at, "//", 2) == 0) reader->at += strcspn(reader->at, "\n");
    return *reader->at;
}

static bool take(Reader *reader, char mark) {
    if (peek(reader) != mark) return false;
    reader->at++;
    return true;
}

static void expect(Reader *reader, char mark) {
    if (!take(reader, mark)) fail(reader, arena_format(reader->arena, "`%c`", mark));
}

static void skip_lines(Reader *reader) {
    while (take(reader, '\n')) continue;
}

static const char *read_word(Reader *reader) {
    peek(reader);
    const char *start = reader->at;
    while (isalnum((unsigned char)*reader->at) || (*reader->at && strchr("_.+-", *reader->at))) reader->at++;
    return arena_text(reader->arena, start, (size_t)(reader->at - start));
}

static const char *read_string(Reader *reader) {
    LIST(char) text = {0};
    expect(reader, '"');
    for (; *reader->at && *reader->at != '"'; reader->at++) {
        bool escaped = *reader->at == '\\' && reader->at[1];
        reader->at += escaped;
        LIST_PUSH(reader->arena, text, escaped && *reader->at == 'n' ? '\n' : *reader->at);
    }
    expect(reader, '"');
    return arena_text(reader->arena, text.items, (size_t)text.count);
}

static int find_name(const char *word, const char *const *names, int count) {
    for (int i = 0; i < count; i++)
        if (names[i] && strcmp(word, names[i]) == 0) return i;
    return -1;
}

static Scalar scalar_named(Reader *reader, const char *word) {
    for (int scalar = 0; scalar < SCALAR_COUNT; scalar++)
        if (strcmp(word, scalar_name((Scalar)scalar)) == 0) return (Scalar)scalar;
    fail(reader, "a type or a constant");
    return I64;
}

static Constant parse_number(Reader *reader, Scalar scalar, const char *word) {
    char *end;
    Constant constant = scalar_is_float(scalar) ? constant_of_float(scalar, strtod(word, &end))
                                                : constant_of_integer(scalar, strtoull(word, &end, 0));
    if (*end || end == word) fail(reader, "a number");
    return constant;
}

static Constant read_constant(Reader *reader) {
    const char *word = read_word(reader);
    if (strcmp(word, "true") == 0 || strcmp(word, "false") == 0) return (Constant){BOOL, *word == 't'};
    if (!take(reader, '(')) return parse_number(reader, I64, word);
    Scalar scalar = scalar_named(reader, word);
    Constant constant = parse_number(reader, scalar, read_word(reader));
    expect(reader, ')');
    return constant;
}

static Value *read_use(Reader *reader) {
    if (!take(reader, '%')) return build_constant(&reader->b, read_constant(reader));
    const char *label = read_word(reader);
    for (int i = reader->bindings.count - 1; i >= 0; i--)
        if (strcmp(label, reader->bindings.items[i].label) == 0) return reader->bindings.items[i].value;
    fail(reader, "a value that is defined");
    return build_size(&reader->b, 0);
}

static Values read_uses(Reader *reader) {
    Values values = {0};
    if (strchr("\n{}", peek(reader))) return values;
    do LIST_PUSH(reader->arena, values, read_use(reader));
    while (take(reader, ','));
    return values;
}

static Type read_type(Reader *reader, bool with_shape) {
    Type type = {0};
    if (take(reader, '[')) {
        type.form = FORM_ARRAY;
        if (with_shape) type.shape = read_uses(reader);
        reader->at += strcspn(reader->at, "]\n");
        expect(reader, ']');
    }
    const char *word = read_word(reader);
    int form = find_name(word, form_names, COUNT_OF(form_names));
    if (form >= 0) type.form = (Form)form;
    type.scalar = scalar_named(reader, form >= 0 ? read_word(reader) : word);
    return type;
}

// The results of `op`, or else the parameters of the open region. A size may name a value that comes later in the
// list, so the list is read twice.
static void read_definitions(Reader *reader, Op *op) {
    const char *start = reader->at;
    Values values = {0};
    do {
        expect(reader, '%');
        const char *label = read_word(reader);
        expect(reader, ':');
        Type type = read_type(reader, false);
        Value *value = op ? build_result(&reader->b, op, type) : build_parameter(&reader->b, type);
        if (!isdigit((unsigned char)*label)) value->name = arena_text(reader->arena, label, strcspn(label, "."));
        LIST_PUSH(reader->arena, values, value);
        LIST_PUSH(reader->arena, reader->bindings, (Binding){label, value});
    } while (take(reader, ','));
    if (has_failed(reader)) return;
    reader->at = start;
    LIST_EACH (value, values) {
        reader->at += strcspn(reader->at, ":");
        expect(reader, ':');
        value->type = read_type(reader, true);
    }
}

static const KernelInfo *read_kernel_info(Reader *reader) {
    KernelInfo *info = ARENA_NEW(reader->arena, KernelInfo);
    info->summary = info->role = read_word(reader);
    expect(reader, ',');
    info->threads = (int)read_constant(reader).bits;
    return info;
}

static const Table *read_table(Reader *reader) {
    LIST(uint64_t) bits = {0};
    do LIST_PUSH(reader->arena, bits, read_constant(reader).bits);
    while (take(reader, ','));
    return arena_copy(reader->arena, &(Table){bits.items, bits.count}, sizeof(Table));
}

static uint64_t read_named_attribute(Reader *reader, const char *const *names) {
    const char *word = read_word(reader);
    for (uint64_t i = 0; names[i]; i++)
        if (strcmp(word, names[i]) == 0) return i;
    fail(reader, "an attribute of this op");
    return 0;
}

static void read_attribute(Reader *reader, OpParts *parts) {
    if (parts->opcode == OP_KERNEL)
        parts->detail = read_kernel_info(reader);
    else if (parts->opcode == OP_LOOKUP)
        parts->detail = read_table(reader);
    else if (attribute_names(parts->opcode))
        parts->attribute = read_named_attribute(reader, attribute_names(parts->opcode));
    else
        parts->attribute = read_constant(reader).bits;
    expect(reader, '>');
}

static Opcode opcode_named(Reader *reader, const char *word) {
    for (int opcode = OP_CONSTANT + 1; opcode < OPCODE_COUNT; opcode++)
        if (strcmp(word, op_infos[opcode].name) == 0) return (Opcode)opcode;
    fail(reader, "the name of an op");
    return OP_FENCE;
}

static void read_region(Reader *reader);

static void read_op(Reader *reader, const char *results, const char *name) {
    OpParts parts = {opcode_named(reader, name)};
    if (take(reader, '<')) read_attribute(reader, &parts);
    if (parts.opcode == OP_CHECK || parts.opcode == OP_PRINT) parts.detail = read_string(reader);
    parts.operands = read_uses(reader);
    Op *op = build_begin(&reader->b, parts);
    while (op->region_count < MAX_REGIONS && take(reader, '{')) {
        if (build_region(&reader->b, op)->depth > MAX_DEPTH) fail(reader, "less nesting");
        read_region(reader);
    }
    reader->b.region = op->parent;
    const char *end = reader->at;
    if (results && !has_failed(reader)) {
        reader->at = results;
        read_definitions(reader, op);
        expect(reader, '=');
        if (!has_failed(reader)) reader->at = end;
    }
    op_append(op);
}

static void read_region(Reader *reader) {
    int outer_bindings = reader->bindings.count;
    if (take(reader, '|')) {
        read_definitions(reader, NULL);
        expect(reader, '|');
    }
    for (skip_lines(reader); peek(reader) && peek(reader) != '}'; skip_lines(reader)) {
        reader->b.position = position_here(reader);
        const char *results = peek(reader) == '%' ? reader->at : NULL;
        if (results) {
            reader->at += strcspn(reader->at, "=\n");
            expect(reader, '=');
        }
        const char *name = read_word(reader);
        if (strcmp(name, "yield") == 0)
            build_yield(&reader->b, read_uses(reader));
        else
            read_op(reader, results, name);
    }
    expect(reader, '}');
    reader->bindings.count = outer_bindings;
}

Function *function_read(Arena *arena, const Source *source) {
    Reader reader = {arena, source, source->text, .diagnostics = {arena, stderr}};
    skip_lines(&reader);
    const Position *position = position_here(&reader);
    int stage = find_name(read_word(&reader), stage_names, COUNT_OF(stage_names));
    if (stage < 0) {
        fail(&reader, "`source`, `arrays`, `owned` or `kernels`");
        return NULL;
    }
    const char *name = peek(&reader) == '"' ? read_string(&reader) : read_word(&reader);
    Function *function = function_create(arena, name, position, (Stage)stage);
    reader.b = builder_start(function);
    expect(&reader, '{');
    read_region(&reader);
    skip_lines(&reader);
    if (peek(&reader)) fail(&reader, "the end of the file");
    if (has_failed(&reader)) return NULL;

    const Op *where;
    const char *fault = function_fault(function, &where);
    if (!fault) return function;
    diagnostic_error(&reader.diagnostics, where ? where->position : position, "`%s` is wrong: %s",
                     where ? op_infos[where->opcode].name : name, fault);
    return NULL;
}
