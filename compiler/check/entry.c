#include "check/entry.h"

#include "check/call.h"
#include "check/elementwise.h"
#include "check/type.h"
#include "check/variable.h"

#include <ctype.h>
#include <string.h>

static const AstFunction *current_function(const Checker *c) { return &c->frame->item->ast->function; }

// ---- Ports ----

// The type as it was written, on one line and without comments.
static const char *spell(Checker *c, const AstType *type) {
    const char *text = type->span.source->text + type->span.offset;
    char *spelling = arena_allocate(c->arena, (size_t)type->span.length + 1);
    for (int at = 0, length = 0; at < type->span.length; at++) {
        if (strncmp(text + at, "//", 2) == 0) at += (int)strcspn(text + at, "\n");
        if (!isspace((unsigned char)text[at]))
            spelling[length++] = text[at];
        else if (spelling[length - 1] != ' ')
            spelling[length++] = ' ';
    }
    return spelling;
}

static Port describe_port(Checker *c, const char *name, const AstType *node, Datum *leaf) {
    return (Port){name, leaf->scalar, datum_rank(leaf), spell(c, node)};
}

static bool store_default(Checker *c, Port *port, Datum *datum) {
    int64_t count = shape_constant_count(datum->shape);
    if (count && !datum->is_constant) return checker_fail(c, "this default is too large");
    size_t width = (size_t)scalar_bytes(datum->scalar);
    char *data = arena_allocate(c->arena, width * (size_t)count);
    for (int64_t i = 0; i < count; i++) {
        Value *element = build_index(c->b, datum->value, elementwise_indices(c, datum->shape, i));
        Constant constant = value_constant(element);
        memcpy(data + width * (size_t)i, &constant.bits, width); // every host is little-endian
    }
    for (int axis = 0; axis < port->rank; axis++)
        size_as_constant(datum->shape.items[axis], &port->default_shape[axis]);
    port->has_default = true;
    port->default_data = data;
    port->default_bytes = width * (size_t)count;
    return true;
}

// ---- Parameters ----

// The runtime passes an array's sizes, and then the array.
typedef struct {
    const AstParameter *parameter;
    int slot;
} Arguments;

static bool bind_size_variables(Checker *c, const AstType *node, int *slot) {
    if (node->kind == AST_TYPE_NAME) return true;
    if (node->kind == AST_TYPE_TUPLE) {
        LIST_EACH (member, node->tuple)
            if (!bind_size_variables(c, member, slot)) return false;
        return true;
    }
    LIST_EACH (size, node->array.sizes) {
        const Local *variable;
        int64_t offset;
        Value *value = build_size_argument(c->b, (*slot)++);
        if (!type_size_variable(c, size, &variable, &offset)) return false;
        if (!variable) continue;
        type_check_offset(c, value, variable, offset);
        if (offset) value_noted(value, arena_format(c->arena, "%s + %lld", variable->name, (long long)offset));
        value = build_binary(c->b, OP_SUBTRACT, value, build_size(c->b, offset));
        value->name = variable->name;
        const Position *before = checker_move(c, size->span);
        Size unknown = size_of_argument(c, value, variable->name, current_function(c)->is_entry);
        c->b->position = before;
        c->frame->slots[variable->slot] = datum_of_size(c, unknown);
    }
    return bind_size_variables(c, node->array.element, slot);
}

static Size receive_size(Checker *c, Datum *type, int axis, Size declared, void *context) {
    Arguments *arguments = context;
    Value *actual = build_size_argument(c->b, arguments->slot++);
    if (declared.is_any) return size_of_argument(c, actual, "_", current_function(c)->is_entry);
    const char *place = datum_rank(type) > 1 ? arena_format(c->arena, " along axis %d", axis) : "";
    const char *message = arena_format(c->arena, "`%s` has the size {}%s, but its type %s needs {}",
                                       arguments->parameter->name.text, place, datum_describe(c, type));
    Value *wanted = size_value(c, declared);
    build_check(c->b, CHECK_ALWAYS, build_binary(c->b, OP_EQUAL, actual, wanted), message, VALUES(actual, wanted));
    return size_checked(c, declared);
}

static Datum *receive_argument(Checker *c, Arguments *arguments) {
    const AstType *node = arguments->parameter->type;
    Datum *type = bind_size_variables(c, node, &(int){arguments->slot}) ? type_evaluate(c, node) : NULL;
    if (!(type = datum_resize(c, type, type, receive_size, arguments))) return NULL;
    Values values = {0};
    Data leaves = datum_leaves(c, type);
    LIST_EACH (leaf, leaves) {
        Type received = type_array(leaf->scalar, shape_values(c, leaf->shape));
        LIST_PUSH(c->arena, values, build_argument(c->b, arguments->slot++, received));
    }
    return datum_with_values(c, type, values);
}

static Size keep_constant(Checker *c, Datum *type, int axis, Size size, void *context) {
    (void)c, (void)type, (void)axis, (void)context;
    int64_t number;
    return size_as_constant(size, &number) ? size : ANY_SIZE;
}

// Sizes that depend on other arguments are checked when the default is used.
static Datum *check_default(Checker *c, const AstParameter *parameter, Datum *argument) {
    checker_move(c, parameter->default_value->span);
    Datum *type = datum_resize(c, datum_drop_axes(c, argument, 0), argument, keep_constant, NULL);
    return type_conform(c, call_default(c, parameter), type);
}

static bool declare_parameter(Checker *c, Arguments *arguments, Entry *entry) {
    const AstParameter *parameter = arguments->parameter;
    checker_move(c, parameter->name.span);
    Datum *argument = receive_argument(c, arguments), *fallback = NULL;
    if (!argument || !variable_bind_name(c, parameter, argument)) return false;
    bool is_entry = current_function(c)->is_entry;
    if (is_entry && argument->kind != DATUM_LEAF)
        return checker_fail(c, "an entry takes only scalars and arrays of scalars, not %s",
                            datum_describe(c, argument));
    if (parameter->default_value && !(fallback = check_default(c, parameter, argument))) return false;
    if (!is_entry) return true;
    Port port = describe_port(c, parameter->name.text, parameter->type, argument);
    if (fallback && !store_default(c, &port, fallback)) return false;
    LIST_PUSH(c->arena, entry->parameters, port);
    return true;
}

// ---- Signatures ----

static bool check_parameter_list(Checker *c, AstParameters parameters, bool *is_generic) {
    for (int i = 0; i < parameters.count; i++) {
        const AstParameter *parameter = &parameters.items[i];
        checker_move(c, parameter->name.span);
        if (resolve_note(c, parameter)->fault) return checker_fail(c, "%s", resolve_note(c, parameter)->fault);
        if (i && parameters.items[i - 1].default_value && !parameter->default_value)
            return checker_fail(c, "`%s` follows a parameter with a default, so it needs one too",
                                parameter->name.text);
        Datum *outline = parameter->type && !*is_generic ? type_outline(c, parameter->type) : NULL;
        if (c->failed) return false;
        *is_generic |= !outline || datum_has_any(outline);
        if (*is_generic && current_function(c)->is_entry)
            return checker_fail(c,
                                "the parameter `%s` of an entry must have a concrete type, such as `f32` or `[n]f32`",
                                parameter->name.text);
    }
    return true;
}

static bool check_result_names(Checker *c, AstFields results) {
    for (int i = 0; i < results.count && checker_spend(c, i / 16); i++)
        for (int earlier = 0; earlier < i; earlier++)
            if (strcmp(results.items[earlier].name.text, results.items[i].name.text) == 0)
                return checker_fail_at(c, results.items[i].name.span, "two results are named `%s`",
                                       results.items[i].name.text);
    return !c->failed;
}

static bool describe_results(Checker *c, Datum *result, Entry *entry) {
    const AstFunction *function = current_function(c);
    bool is_tuple = function->result->kind == AST_TYPE_TUPLE;
    Data results = is_tuple ? result->fields : DATA(result);
    for (int i = 0; i < results.count; i++) {
        const AstType *node = is_tuple ? function->result->tuple.items[i] : function->result;
        if (results.items[i]->kind != DATUM_LEAF)
            return checker_fail_at(c, node->span,
                                   "an entry returns only scalars and arrays of scalars, or a flat tuple of them");
        const char *name = i < function->named_results.count ? function->named_results.items[i].name.text : NULL;
        LIST_PUSH(c->arena, entry->results, describe_port(c, name, node, results.items[i]));
    }
    return true;
}

bool entry_check_function(Checker *c, Entry *entry) {
    const AstFunction *function = current_function(c);
    if (function->is_entry && !function->result)
        return checker_fail(c, "an entry must declare its result type, as in `-> f32`");
    bool is_generic = false;
    if (!check_parameter_list(c, function->parameters, &is_generic) || !check_result_names(c, function->named_results))
        return false;
    if (is_generic) return true;

    Arguments arguments = {0};
    for (int i = 0; i < function->parameters.count; i++) {
        arguments.parameter = &function->parameters.items[i];
        if (!declare_parameter(c, &arguments, entry)) return false;
    }
    Datum *result = call_body(c);
    if (!result || (function->is_entry && !describe_results(c, result, entry))) return false;
    build_return(c->b, datum_values(c, result));
    return true;
}
