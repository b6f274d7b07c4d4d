#include "check/call.h"

#include "check/advice.h"
#include "check/expression.h"
#include "check/operator.h"
#include "check/primitive.h"
#include "check/type.h"
#include "check/variable.h"
#include "support/text.h"

// Only function values that are passed to themselves come near this.
enum { CALL_DEPTH_LIMIT = 200 };

// ---- Function values ----

static Datum *create(Checker *c, Callable callable) {
    return datum_create(c, (Datum){DATUM_FUNCTION, .callable = arena_copy(c->arena, &callable, sizeof callable)});
}

static Frame *copy_frame(Checker *c, const Frame *frame) {
    Frame *copy = frame_create(c, frame->item);
    for (int slot = 0; slot < frame->item->slot_count; slot++) copy->slots[slot] = frame->slots[slot];
    copy->namer = frame->namer;
    return copy;
}

Datum *call_function(Checker *c, Item *item) { return create(c, (Callable){CALL_FUNCTION, .item = item, c->frame}); }

Datum *call_lambda(Checker *c, const AstExpression *node) {
    return create(c, (Callable){CALL_LAMBDA, .lambda = node, copy_frame(c, c->frame)});
}

Datum *call_primitive(Checker *c, const Primitive *primitive) {
    return create(c, (Callable){CALL_PRIMITIVE, .primitive = primitive});
}

Datum *call_conversion(Checker *c, Datum *type) { return create(c, (Callable){CALL_CONVERSION, .type = type}); }

Datum *call_constructor(Checker *c, Item *item) { return create(c, (Callable){CALL_CONSTRUCTOR, .item = item}); }

// ---- Arguments ----

static bool require_count(Checker *c, const char *name, int count, int least, int most) {
    if (count >= least && count <= most) return true;
    const char *expected = least == most            ? arena_format(c->arena, "%d", most)
                           : most == MANY_ARGUMENTS ? arena_format(c->arena, "at least %d", least)
                                                    : arena_format(c->arena, "%d to %d", least, most);
    return checker_fail(c, "`%s` takes %s argument%s, not %d", name, expected, most == 1 ? "" : "s", count);
}

static const char *describe_arguments(Checker *c, Data arguments) {
    const char *text = "";
    for (int i = 0; i < arguments.count && i < 20; i++)
        text = text_listed(c->arena, text, datum_describe(c, arguments.items[i]));
    return arena_format(c->arena, "(%s%s)", text, arguments.count > 20 ? ", ..." : "");
}

Datum *call_default(Checker *c, const AstParameter *parameter) {
    Datum *datum = expression_evaluate(c, parameter->default_value);
    if (!datum) return NULL;
    Data leaves = datum_leaves(c, datum);
    LIST_EACH (leaf, leaves)
        if (!leaf->is_constant)
            return checker_fail_at(c, parameter->default_value->span, "a default must be a constant");
    return datum;
}

// Whether the current frame's function takes these arguments, to which its defaults are then added.
static bool accepts(Checker *c, Data *arguments) {
    AstParameters parameters = c->frame->item->ast->function.parameters;
    if (arguments->count > parameters.count) return false;
    for (int i = arguments->count; i < parameters.count; i++)
        if (!parameters.items[i].default_value) return false;
    AstTypes types = {0};
    LIST_EACH (parameter, parameters) LIST_PUSH(c->arena, types, parameter.type);
    while (arguments->count < parameters.count)
        LIST_PUSH(c->arena, *arguments, call_default(c, &parameters.items[arguments->count]));
    return !c->failed && type_bind_elements(c, types, *arguments);
}

static bool bind_parameters(Checker *c, Data arguments) {
    AstParameters parameters = c->frame->item->ast->function.parameters;
    for (int i = 0; i < parameters.count; i++) {
        const AstParameter *parameter = &parameters.items[i];
        Datum *argument = arguments.items[i];
        if (parameter->type && !type_bind_sizes(c, parameter->type, argument)) return false;
        if (parameter->type && !(argument = type_conform(c, argument, type_evaluate(c, parameter->type)))) return false;
        if (resolve_note(c, parameter)->fault) checker_move(c, parameter->name.span);
        if (!variable_bind_name(c, parameter, argument)) return false;
    }
    return true;
}

// ---- Calls ----

static Datum *require_returnable(Checker *c, Datum *result) {
    return result && result->kind == DATUM_FUNCTION ? checker_fail(c, "a function cannot be returned") : result;
}

Datum *call_body(Checker *c) {
    const AstFunction *function = &c->frame->item->ast->function;
    Datum *declared = function->result ? type_evaluate(c, function->result) : NULL;
    if (c->failed) return NULL;
    Datum *result = expression_evaluate(c, function->body);
    checker_move(c, expression_value_span(function->body));
    result = require_returnable(c, result);
    if (!result || !declared) return result;
    Datum *conformed = type_conform(c, result, declared);
    if (!conformed) advise_on_result(c, result, declared);
    return conformed;
}

static bool require_no_recursion(Checker *c) {
    for (const Frame *frame = c->frame->namer; frame; frame = frame->namer)
        if (frame->item == c->frame->item)
            return checker_fail(c, "`%s` calls itself, and recursion is not allowed", c->frame->function);
    return true;
}

static Datum *enter_function(Checker *c, Data arguments) {
    if (c->frame->item->is_faulty) return checker_fail_quietly(c);
    return !c->failed && require_no_recursion(c) && bind_parameters(c, arguments) ? call_body(c) : NULL;
}

static void *fail_to_match(Checker *c, const Item *first, Data arguments) {
    checker_fail(c, "no function `%s` takes %s", first->ast->name.text, describe_arguments(c, arguments));
    for (const Item *item = first; item; item = item->overload) {
        AstParameters parameters = item->ast->function.parameters;
        const char *text = "";
        LIST_EACH (parameter, parameters) {
            Span type = parameter.type ? parameter.type->span : (Span){item->module->source};
            text = arena_format(c->arena, "%s%s%s%s%.*s", text, *text ? ", " : "", parameter.name.text,
                                type.length ? ": " : "", type.length, type.source->text + type.offset);
        }
        Span span = item->module->source->is_library ? (Span){0} : item->ast->name.span;
        checker_note(c, span, "there is `%s(%s)`", item->ast->name.text, text);
    }
    return NULL;
}

static Datum *apply_function(Checker *c, const Callable *callable, Data arguments) {
    Item *item = callable->item;
    do {
        c->frame = frame_create(c, item);
        c->frame->namer = callable->frame;
        c->frame->call = c->b->position;
        Data complete = {arguments.items, arguments.count};
        if (accepts(c, &complete)) return enter_function(c, complete);
        if (c->failed) return NULL;
    } while ((item = item->overload));
    return fail_to_match(c, callable->item, arguments);
}

static Datum *apply_lambda(Checker *c, const Callable *callable, Data arguments) {
    AstPatterns parameters = callable->lambda->lambda.parameters;
    const char *name = "|...|";
    if (!require_count(c, name, arguments.count, parameters.count, parameters.count)) return NULL;
    c->frame = copy_frame(c, callable->frame);
    c->frame->call = c->b->position;
    c->frame->function = name;
    for (int i = 0; i < parameters.count; i++)
        if (!variable_bind(c, parameters.items[i], arguments.items[i])) return NULL;
    checker_move(c, callable->lambda->lambda.body->span);
    return require_returnable(c, expression_evaluate(c, callable->lambda->lambda.body));
}

static Datum *apply_constructor(Checker *c, Item *item, Data arguments) {
    AstFields fields = item->ast->fields;
    if (!require_count(c, item->ast->name.text, arguments.count, fields.count, fields.count)) return NULL;
    c->frame = frame_create(c, item);
    AstTypes types = {0};
    LIST_EACH (field, fields) LIST_PUSH(c->arena, types, field.type);
    if (!type_bind_elements(c, types, arguments)) {
        Data outlines = {0};
        LIST_EACH (type, types) LIST_PUSH(c->arena, outlines, type_outline(c, type));
        return c->failed ? NULL
                         : checker_fail(c, "`%s` takes %s, not %s", item->ast->name.text,
                                        describe_arguments(c, outlines), describe_arguments(c, arguments));
    }
    for (int i = 0; i < fields.count; i++)
        arguments.items[i] = type_conform(c, arguments.items[i], type_evaluate(c, types.items[i]));
    return datum_tuple(c, (Shape){0}, arguments, item);
}

static Datum *apply(Checker *c, const Callable *callable, Data arguments) {
    switch (callable->kind) {
    case CALL_FUNCTION: return apply_function(c, callable, arguments);
    case CALL_LAMBDA: return apply_lambda(c, callable, arguments);
    case CALL_CONSTRUCTOR: return apply_constructor(c, callable->item, arguments);
    case CALL_CONVERSION:
        if (!require_count(c, datum_describe(c, callable->type), arguments.count, 1, 1)) return NULL;
        return operator_convert(c, arguments.items[0], callable->type);
    case CALL_PRIMITIVE: break;
    }
    const Primitive *primitive = callable->primitive;
    if (!require_count(c, primitive->name, arguments.count, primitive->least, primitive->most)) return NULL;
    return primitive->call(c, primitive, arguments);
}

static bool require_shallow_calls(Checker *c) {
    const Position *position = c->b->position;
    for (int depth = 0; position->call; position = position->call) {
        if (++depth < CALL_DEPTH_LIMIT) continue;
        while (position->call) position = position->call;
        c->b->position = position;
        return checker_fail(c, "calls nest more than %d deep here; recursion is not allowed", CALL_DEPTH_LIMIT);
    }
    return true;
}

Datum *call_apply(Checker *c, Datum *function, Data arguments) {
    if (c->failed || !require_shallow_calls(c)) return NULL;
    if (function->kind != DATUM_FUNCTION)
        return checker_fail(c, "expected a function, found %s", datum_describe(c, function));
    Frame *frame = c->frame;
    const Position *position = c->b->position;
    Datum *result = checker_descend(c) ? apply(c, function->callable, arguments) : NULL;
    checker_ascend(c);
    c->frame = frame;
    c->b->position = position;
    return c->failed ? NULL : result;
}

Datum *call_prelude(Checker *c, const char *name, Data arguments) {
    return call_apply(c, call_function(c, module_find(c->prelude, name)), arguments);
}
