#include "check/assign.h"

#include "check/advice.h"
#include "check/expression.h"
#include "check/operator.h"
#include "check/selection.h"
#include "check/type.h"
#include "check/untyped.h"
#include "check/variable.h"

#include <string.h>

// Since an array of records is a record of arrays, the fields of a place can be taken before any of its selections.
typedef struct {
    const Local *variable;
    Datum *whole; // the variable, as its slot held it
    LIST(int) fields;
    LIST(const Selection *) selections;
    Datum *part;     // it has values only if they are wanted
    Datum *declared; // the part with its `_`s, or NULL if it must keep all of its sizes
} Place;

static bool find_variable(Checker *c, const AstExpression *node, Place *place) {
    if (node->kind != AST_NAME)
        return checker_fail_at(c, node->span, "only a `var` or a part of one can be assigned to");
    const Note *note = resolve_note(c, node);
    if (!(place->part = expression_evaluate(c, node))) return false;
    if (note->fault) {
        checker_report_at(c, node->span, "%s", note->fault);
        checker_help(c, "let it give a value instead, as in `sum(map x in xs { x * x })`, or use a `for` loop");
        return false;
    }
    if (!note->local || !note->local->is_var) {
        checker_report_at(c, node->span, "`%s` is not a `var`, so it cannot be assigned to", node->name);
        advise_on_immutable(c, note);
        return false;
    }
    place->variable = note->local;
    place->whole = place->declared = c->frame->slots[note->local->slot];
    return true;
}

static bool evaluate_place(Checker *c, const AstExpression *node, bool reads, Place *place) {
    if (node->kind == AST_INDEX) {
        if (!evaluate_place(c, node->index.base, reads, place)) return false;
        const Selection *selection = selection_evaluate(c, node, place->part);
        if (!selection) return false;
        LIST_PUSH(c->arena, place->selections, selection);
        place->declared = NULL;
        place->part = reads ? selection_read(c, selection, place->part)
                            : datum_splice(c, place->part, selection->axes, selection->kept);
        return place->part;
    }
    if (node->kind != AST_FIELD && node->kind != AST_TUPLE_FIELD) return find_variable(c, node, place);
    if (!evaluate_place(c, node->kind == AST_FIELD ? node->field.base : node->tuple_field.base, reads, place))
        return false;
    int field = expression_find_field(c, node, place->part);
    if (field < 0) return false;
    LIST_PUSH(c->arena, place->fields, field);
    place->declared = place->declared && !datum_rank(place->part) ? place->declared->fields.items[field] : NULL;
    place->part = place->part->fields.items[field];
    return true;
}

static Values locate(Checker *c, const Place *place, Values indices) {
    for (int i = place->selections.count - 1; i >= 0; i--)
        indices = selection_locate(c, place->selections.items[i], indices);
    return indices;
}

// `part` is the type of what is replaced in `old`, and `source` is repeated over the leading axes that it lacks.
static Value *write_leaf(Checker *c, const Place *place, Datum *old, Datum *part, Datum *source) {
    if (!place->selections.count) return source->value;
    if (!datum_rank(part)) return build_update(c->b, old->value, locate(c, place, NO_VALUES), source->value);
    Values indices = build_open_scatter(c->b, shape_values(c, part->shape), VALUES(old->value), NO_VALUES);
    Values yields = values_join(c->arena, VALUES(build_bool(c->b, true)), locate(c, place, indices));
    LIST_PUSH(c->arena, yields,
              build_index(c->b, source->value, values_from(indices, indices.count - datum_rank(source))));
    return build_close(c->b, yields).items[0];
}

// `whole` with `source` written at the place, whose fields before `next` have been taken.
static Datum *write(Checker *c, const Place *place, Datum *whole, int next, Datum *source) {
    if (next < place->fields.count) {
        int field = place->fields.items[next];
        Data fields = {arena_copy(c->arena, whole->fields.items, whole->fields.count * sizeof(Datum *)),
                       whole->fields.count};
        fields.items[field] = write(c, place, fields.items[field], next + 1, source);
        return datum_tuple(c, whole->shape, fields, whole->record);
    }
    Data olds = datum_leaves(c, whole), parts = datum_leaves(c, place->part), sources = datum_leaves(c, source);
    Values values = {0};
    for (int i = 0; i < olds.count; i++)
        LIST_PUSH(c->arena, values, write_leaf(c, place, olds.items[i], parts.items[i], sources.items[i]));
    return datum_with_values(c, whole, values);
}

static Datum *combine(Checker *c, AstOperator operation, Datum *old, Datum *right) {
    bool is_count = operation == AST_OPERATOR_SHIFT_LEFT || operation == AST_OPERATOR_SHIFT_RIGHT;
    return operator_binary(c, operation, old, is_count ? right : untyped_give(c, right, old));
}

static Datum *fit_to_place(Checker *c, const AstStatement *statement, const Place *place, Datum *source) {
    if (statement->assign.is_compound && !(source = combine(c, statement->assign.operation, place->part, source)))
        return NULL;
    Datum *wanted = place->declared ? place->declared : place->part;
    int missing = datum_rank(wanted) - datum_rank(source);
    if (place->selections.count && missing > 0 && source->kind != DATUM_EMPTY)
        wanted = datum_drop_axes(c, wanted, missing);
    return type_conform(c, source, wanted);
}

static bool assign_to_place(Checker *c, const AstStatement *statement, const AstExpression *node, Datum *source) {
    const Position *position = c->b->position;
    Place place = {0};
    if (!evaluate_place(c, node, statement->assign.is_compound, &place)) return false;
    c->b->position = position;
    Datum *fitted = fit_to_place(c, statement, &place, source);
    if (fitted)
        variable_write(c, place.variable, write(c, &place, place.whole, 0, fitted));
    else if (node == statement->assign.place)
        advise_on_assignment(c, place.variable, place.part, statement->assign.value, source);
    return fitted;
}

static bool assign(Checker *c, const AstStatement *statement, const AstExpression *node, Datum *source) {
    bool is_plain = !statement->assign.is_compound;
    if (is_plain && node->kind == AST_NAME && strcmp(node->name, "_") == 0) return true;
    if (node->kind != AST_TUPLE) return assign_to_place(c, statement, node, source);
    if (!is_plain) return checker_fail(c, "tuples have no operators");
    Data parts;
    if (!variable_split(c, source, node->tuple.count, &parts)) return false;
    for (int i = 0; i < parts.count; i++)
        if (!assign(c, statement, node->tuple.items[i], parts.items[i])) return false;
    return true;
}

bool assign_run(Checker *c, const AstStatement *node) {
    checker_move(c, node->assign.operator_span);
    Datum *source = require_data(c, expression_evaluate(c, node->assign.value));
    return source && assign(c, node, node->assign.place, source);
}
