#include "check/type.h"

#include "check/call.h"
#include "check/expression.h"
#include "check/operator.h"
#include "check/unknown.h"
#include "check/untyped.h"

#include <string.h>

// ---- Written types ----

typedef enum {
    READ_FULLY,
    READ_OUTLINE,
    READ_RECORD, // with its sizes, but any type for a type variable
} Reading;

bool type_find_scalar(const char *name, Scalar *scalar) {
    for (*scalar = BOOL; strcmp(scalar_name(*scalar), name) != 0; ++*scalar)
        if (*scalar == F64) return false;
    return true;
}

static Datum *read_imported(Checker *c, const AstType *node, const Item *import) {
    if (!import || !import->imported)
        return checker_fail_at(c, node->span, "unknown module `%s`", node->named.module.text);
    Item *item = expression_find_export(c, import, node->named.name);
    if (!item || item->ast->kind == AST_ITEM_STRUCT) return item ? type_of_record(c, item) : NULL;
    return checker_fail_at(c, node->span, "`%s.%s` is not a type", node->named.module.text, node->named.name.text);
}

static Datum *read_name(Checker *c, const AstType *node, Reading reading) {
    const Note *note = resolve_note(c, node);
    if (node->named.module.text) return read_imported(c, node, note->item);
    if (note->item) return type_of_record(c, note->item);
    if (note->local && reading == READ_FULLY) return c->frame->slots[note->local->slot]->callable->type;
    if (note->local)
        return datum_create(c, (Datum){DATUM_ANY, .variable = reading == READ_OUTLINE ? note->local : NULL});
    Scalar scalar;
    if (type_find_scalar(node->named.name.text, &scalar)) return datum_scalar_type(c, scalar);
    return unknown_type(c, node);
}

static bool read_size(Checker *c, const AstExpression *node, Reading reading, Size *size) {
    *size = ANY_SIZE;
    if (reading == READ_OUTLINE || (node->kind == AST_NAME && strcmp(node->name, "_") == 0)) return true;
    const Position *before = checker_move(c, node->span);
    Datum *datum = operator_as_size(c, expression_evaluate(c, node));
    if (datum) *size = size_arising_here(c, *datum->size);
    c->b->position = before;
    return datum;
}

static Datum *read_type(Checker *c, const AstType *node, Reading reading) {
    if (node->kind == AST_TYPE_NAME) return read_name(c, node, reading);
    if (!checker_descend(c)) return NULL;
    const Position *before = checker_move(c, node->span);
    Datum *type;
    if (node->kind == AST_TYPE_TUPLE) {
        Data fields = {0};
        LIST_EACH (member, node->tuple) LIST_PUSH(c->arena, fields, read_type(c, member, reading));
        type = datum_tuple(c, (Shape){0}, fields, NULL);
    } else {
        Shape shape = {ARENA_ARRAY(c->arena, Size, node->array.sizes.count), node->array.sizes.count};
        for (int axis = 0; axis < shape.count; axis++)
            if (!read_size(c, node->array.sizes.items[axis], reading, &shape.items[axis])) return NULL;
        type = datum_splice(c, read_type(c, node->array.element, reading), 0, shape);
    }
    c->b->position = before;
    checker_ascend(c);
    return type;
}

Datum *type_evaluate(Checker *c, const AstType *node) { return read_type(c, node, READ_FULLY); }

Datum *type_outline(Checker *c, const AstType *node) { return read_type(c, node, READ_OUTLINE); }

static Datum *read_record(Checker *c, Item *item) {
    AstFields declared = item->ast->fields;
    Data fields = {0};
    for (int i = 0; i < declared.count; i++) {
        AstName name = declared.items[i].name;
        for (int earlier = 0; earlier < i; earlier++)
            if (strcmp(declared.items[earlier].name.text, name.text) == 0)
                return checker_fail_at(c, name.span, "the field `%s` is declared twice", name.text);
        Datum *field = read_type(c, declared.items[i].type, READ_RECORD);
        if (!field || !checker_spend(c, i / 16)) return NULL;
        if (!datum_has_constant_shape(field))
            return checker_fail_at(c, declared.items[i].type->span,
                                   "the sizes in a struct must be constants, and not negative");
        LIST_PUSH(c->arena, fields, field);
    }
    return datum_tuple(c, (Shape){0}, fields, item);
}

Datum *type_of_record(Checker *c, Item *item) {
    return item->datum ? item->datum : expression_evaluate_item(c, item, read_record);
}

// ---- Size variables ----

bool type_size_variable(Checker *c, const AstExpression *size, const Local **variable, int64_t *offset) {
    const AstExpression *added, *name = resolve_size_name(size, &added);
    *variable = name && resolve_note(c, name)->is_new ? resolve_note(c, name)->local : NULL;
    *offset = 0;
    if (!*variable || !added) return true;
    Size constant;
    if (!read_size(c, added, READ_FULLY, &constant)) return false;
    if (size_as_constant(constant, offset)) return true;
    return checker_fail_at(c, added->span, "`%s` is a new size variable, so only a constant can be added to it",
                           name->name);
}

void type_check_offset(Checker *c, Value *size, const Local *variable, int64_t offset) {
    if (offset <= 0) return;
    const char *message =
        arena_format(c->arena, "the size {} is too small for `%s + %lld`", variable->name, (long long)offset);
    build_check(c->b, CHECK_ALWAYS, build_binary(c->b, OP_LESS_EQUAL, build_size(c->b, offset), size), message,
                VALUES(size));
}

static bool bind_size(Checker *c, const AstExpression *node, Size size) {
    const Local *variable;
    int64_t offset;
    if (!type_size_variable(c, node, &variable, &offset)) return false;
    if (!variable) return true;
    type_check_offset(c, size_value(c, size), variable, offset);
    size = size_compute(c, OP_SUBTRACT, size, size_constant(c, offset));
    int64_t number;
    c->frame->slots[variable->slot] = datum_of_size(c, size_as_constant(size, &number) ? size : size_checked(c, size));
    return true;
}

// `axis` is the first of the argument's that `node` speaks of.
static bool bind_sizes(Checker *c, const AstType *node, Datum *argument, int axis) {
    if (node->kind == AST_TYPE_NAME) return true;
    if (node->kind == AST_TYPE_TUPLE) {
        for (int i = 0; i < node->tuple.count; i++) {
            Datum *field = argument->kind == DATUM_TUPLE ? argument->fields.items[i] : argument;
            if (!bind_sizes(c, node->tuple.items[i], field, axis)) return false;
        }
        return true;
    }
    LIST_EACH (size, node->array.sizes) {
        // Only `[]` has fewer axes than its type.
        if (!bind_size(c, size, axis < datum_rank(argument) ? argument->shape.items[axis] : size_constant(c, 0)))
            return false;
        axis++;
    }
    return bind_sizes(c, node->array.element, argument, axis);
}

bool type_bind_sizes(Checker *c, const AstType *node, Datum *argument) { return bind_sizes(c, node, argument, 0); }

// ---- Type variables ----

// An element type that a type variable has met.
typedef struct {
    const Local *variable;
    Datum *element;
} Meeting;
typedef LIST(Meeting) Meetings;

static bool are_alike_tuples(Datum *x, Datum *y) {
    return x->kind == DATUM_TUPLE && y->kind == DATUM_TUPLE && x->record == y->record &&
           x->fields.count == y->fields.count;
}

static bool can_become(Checker *c, Datum *datum, Datum *type, Meetings *meetings) {
    if (datum->kind == DATUM_FUNCTION || datum->kind == DATUM_NOTHING) return false;
    if (datum->kind == DATUM_EMPTY ? datum_rank(datum) > datum_rank(type) : datum_rank(datum) != datum_rank(type))
        return false;
    if (type->kind == DATUM_ANY && type->variable && meetings)
        LIST_PUSH(c->arena, *meetings, (Meeting){type->variable, datum_drop_axes(c, datum, datum_rank(datum))});
    if (type->kind == DATUM_ANY) return true;
    if (datum->kind == DATUM_EMPTY) {
        if (type->kind == DATUM_TUPLE)
            LIST_EACH (field, type->fields) can_become(c, datum, field, meetings);
        return true;
    }
    if (datum_is_untyped(datum)) return datum_holds(type, datum->scalar == F64 ? FLOATS : NUMBERS);
    if (datum->kind == DATUM_LEAF) return type->kind == DATUM_LEAF && datum->scalar == type->scalar;
    if (!are_alike_tuples(datum, type)) return false;
    for (int i = 0; i < datum->fields.count; i++)
        if (!can_become(c, datum->fields.items[i], type->fields.items[i], meetings)) return false;
    return true;
}

// The type with i64 or f32 for its untyped parts, or NULL if `[]` leaves a part open.
static Datum *make_concrete(Checker *c, Datum *type) {
    if (type->kind == DATUM_EMPTY) return NULL;
    if (datum_is_untyped(type))
        return datum_create(c, (Datum){DATUM_LEAF, type->shape, .scalar = type->scalar == F64 ? F32 : I64});
    if (type->kind != DATUM_TUPLE) return type;
    Data fields = {0};
    LIST_EACH (field, type->fields) LIST_PUSH(c->arena, fields, make_concrete(c, field));
    return datum_tuple(c, type->shape, fields, type->record);
}

static bool bind_element(Checker *c, const Local *variable, Meetings meetings) {
    Data met = {0};
    LIST_EACH (meeting, meetings)
        if (meeting.variable == variable) LIST_PUSH(c->arena, met, meeting.element);
    Datum *type = make_concrete(c, untyped_common_type(c, met));
    if (!type) return false;
    LIST_EACH (element, met)
        if (!can_become(c, element, type, NULL)) return false;
    c->frame->slots[variable->slot] = call_conversion(c, type);
    return true;
}

bool type_bind_elements(Checker *c, AstTypes types, Data arguments) {
    Meetings meetings = {0};
    for (int i = 0; i < types.count; i++) {
        if (!types.items[i]) continue;
        Datum *outline = type_outline(c, types.items[i]);
        if (!outline || !can_become(c, arguments.items[i], outline, &meetings)) return false;
    }
    LIST_EACH (meeting, meetings)
        if (!c->frame->slots[meeting.variable->slot] && !bind_element(c, meeting.variable, meetings)) return false;
    return true;
}

// ---- Conforming ----

static bool have_one_form(Datum *datum, Datum *type) {
    if (datum_rank(datum) != datum_rank(type)) return false;
    if (type->kind == DATUM_ANY) return datum->kind == DATUM_LEAF || datum->kind == DATUM_TUPLE;
    if (datum->kind != type->kind) return false;
    if (datum->kind == DATUM_LEAF) return datum->scalar == type->scalar;
    if (datum->kind != DATUM_TUPLE) return true;
    if (!are_alike_tuples(datum, type)) return false;
    for (int i = 0; i < datum->fields.count; i++)
        if (!have_one_form(datum->fields.items[i], type->fields.items[i])) return false;
    return true;
}

bool type_require_form(Checker *c, Datum *datum, Datum *type) {
    if (!datum || !type) return false;
    if (have_one_form(datum, type)) return true;
    return checker_fail(c, "expected %s, found %s", datum_describe(c, datum_drop_axes(c, type, 0)),
                        datum_describe(c, datum));
}

static Size agree(Checker *c, Datum *datum, int axis, Size wanted, void *context) {
    (void)context;
    return size_agree(c, datum->shape.items[axis], wanted);
}

Datum *type_conform(Checker *c, Datum *datum, Datum *type) {
    if (!type) return NULL;
    datum = untyped_give(c, datum, type);
    return type_require_form(c, datum, type) ? datum_resize(c, datum, type, agree, NULL) : NULL;
}
