#include "check/loop.h"

#include "check/branch.h"
#include "check/expression.h"
#include "check/map.h"
#include "check/operator.h"
#include "check/statement.h"
#include "check/variable.h"

// ---- Sources ----

// What a generator ranges over. A range that is written in its place is never built as an array.
typedef struct {
    Size count;
    Datum *array;      // NULL for a range
    Datum *low, *high; // of a range
} Iterable;

static Datum *evaluate_end(Checker *c, const AstExpression *node) {
    const Position *before = checker_move(c, node->span);
    Datum *end = operator_as_size(c, expression_evaluate(c, node));
    c->b->position = before;
    return end;
}

static bool evaluate_iterable(Checker *c, const AstExpression *node, Iterable *iterable) {
    const Position *before = checker_move(c, node->span);
    if (node->kind == AST_BINARY && node->binary.operation == AST_OPERATOR_RANGE) {
        Datum *low = evaluate_end(c, node->binary.left), *high = evaluate_end(c, node->binary.right);
        if (!low || !high) return false;
        *iterable = (Iterable){size_of_range(c, *low->size, *high->size), NULL, low, high};
    } else {
        Datum *array = require_array(c, expression_evaluate(c, node));
        if (!array) return false;
        *iterable = (Iterable){array->shape.items[0], array};
    }
    c->b->position = before;
    return true;
}

static Datum *element_at(Checker *c, const Iterable *iterable, Value *index, const char *name) {
    if (iterable->array) return datum_row(c, iterable->array, VALUES(index));
    Value *value = build_binary(c->b, OP_ADD, iterable->low->value, index);
    return datum_of_size(c, size_between(c, value, name, *iterable->low->size, *iterable->high->size));
}

static bool bind_element(Checker *c, const AstPattern *pattern, const Iterable *iterable, Value *index) {
    const char *name = pattern->kind == AST_PATTERN_NAME ? pattern->name : NULL;
    return variable_bind(c, pattern, element_at(c, iterable, index, name));
}

Datum *loop_range(Checker *c, const AstExpression *node) {
    Iterable range;
    if (!evaluate_iterable(c, node, &range)) return NULL;
    Value *index = map_open(c, SHAPE(range.count)).items[0];
    return map_close(c, SHAPE(range.count), element_at(c, &range, index, NULL));
}

// ---- map ----

// The `map`s of the generators from `first` on. Those that use no earlier one's name are evaluated already.
static Datum *nest_maps(Checker *c, const AstExpression *node, Iterable *iterables, int first) {
    Span value_span = expression_value_span(node->map.body);
    if (first == node->map.generators.count) {
        checker_move(c, value_span);
        return require_data(c, expression_evaluate(c, node->map.body));
    }
    const AstGenerator *generator = &node->map.generators.items[first];
    Iterable *iterable = &iterables[first];
    if (!checker_descend(c)) return NULL;
    if (resolve_note(c, generator)->uses_generators && !evaluate_iterable(c, generator->source, iterable)) return NULL;
    Value *index = map_open(c, SHAPE(iterable->count)).items[0];
    if (!bind_element(c, generator->pattern, iterable, index)) return NULL;
    Datum *result = map_close(c, SHAPE(iterable->count), nest_maps(c, node, iterables, first + 1));
    checker_ascend(c);
    // If an outer `map` finds that this one's size varies, the source is to blame.
    checker_move(c, generator->source->span);
    return result;
}

Datum *loop_map(Checker *c, const AstExpression *node) {
    AstGenerators generators = node->map.generators;
    Iterable *iterables = ARENA_ARRAY(c->arena, Iterable, generators.count);
    for (int i = 0; i < generators.count; i++) {
        const AstGenerator *generator = &generators.items[i];
        if (!resolve_note(c, generator)->uses_generators && !evaluate_iterable(c, generator->source, &iterables[i]))
            return NULL;
    }
    return nest_maps(c, node, iterables, 0);
}

// ---- for and while ----

void loop_set_flag(Checker *c, const Local *flag, bool has_broken) {
    Datum **slot = &c->frame->slots[flag->slot];
    // A branch carries the flag only if its datum changes.
    if (!*slot || !value_equals((*slot)->value, has_broken))
        *slot = datum_leaf(c, build_bool(c->b, has_broken), (Shape){0});
}

Datum *loop_goes_on(Checker *c, const Local *flag) {
    return datum_leaf(c, build_unary(c->b, OP_NOT, c->frame->slots[flag->slot]->value), (Shape){0});
}

// The flag is clear at the start of each turn, and means nothing after the whole loop.
static Locals without_flag(Checker *c, const Note *loop) {
    Locals carried = {0};
    LIST_EACH (local, loop->assigned)
        if (local != loop->local) LIST_PUSH(c->arena, carried, local);
    return carried;
}

static void close_loop(Checker *c, Locals carried, Datum *more) {
    Values next = variables_values(c, variables_save(c, carried));
    Values last = build_close(c->b, values_join(c->arena, VALUES(more->value), next));
    variables_take(c, carried, &last);
}

static bool nest_loops(Checker *c, const AstStatement *node, int first) {
    if (first == node->for_loop.generators.count) return statement_run_effect(c, node->for_loop.body);
    const AstGenerator *generator = &node->for_loop.generators.items[first];
    const Note *loop = resolve_note(c, node);
    Iterable iterable;
    if (!checker_descend(c) || !evaluate_iterable(c, generator->source, &iterable)) return false;

    Locals carried = first ? loop->assigned : without_flag(c, loop);
    Data saved = variables_save(c, carried);
    Value *count = size_value(c, iterable.count);
    Values turn = build_open_for(c->b, count, variables_values(c, saved), datum_ir_types(c, saved));
    Values values = values_from(turn, 1);
    variables_take(c, carried, &values);
    loop_set_flag(c, loop->local, false);
    if (!bind_element(c, generator->pattern, &iterable, turn.items[0]) || !nest_loops(c, node, first + 1)) return false;
    close_loop(c, carried, loop_goes_on(c, loop->local));
    checker_ascend(c);
    return true;
}

bool loop_for(Checker *c, const AstStatement *node) { return nest_loops(c, node, 0); }

bool loop_while(Checker *c, const AstStatement *node) {
    const Note *loop = resolve_note(c, node);
    Locals carried = without_flag(c, loop);
    Data saved = variables_save(c, carried);
    Values values = build_open_loop(c->b, variables_values(c, saved), datum_ir_types(c, saved));
    variables_take(c, carried, &values);
    loop_set_flag(c, loop->local, false);

    Datum *condition = expression_condition(c, node->while_loop.condition);
    if (!condition) return false;
    Branch branch = branch_open(c, condition, carried);
    if (!statement_run_effect(c, node->while_loop.body)) return false;
    Datum *goes_on = loop_goes_on(c, loop->local);
    branch_switch(c, &branch);
    Datum *more = branch_close(c, &branch, goes_on, datum_constant(c, build_bool(c->b, false)));
    if (more) close_loop(c, carried, more);
    return more;
}
