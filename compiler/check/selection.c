#include "check/selection.h"

#include "check/advice.h"
#include "check/expression.h"
#include "check/map.h"
#include "check/operator.h"
#include "check/untyped.h"

// A part of a slice, which is `otherwise` if it is left out.
static Datum *evaluate_bound(Checker *c, const AstExpression *node, Size otherwise) {
    const Position *before = node ? checker_move(c, node->span) : c->b->position;
    Datum *bound = operator_as_size(c, node ? expression_evaluate(c, node) : datum_of_size(c, otherwise));
    c->b->position = before;
    return bound;
}

static void check_slice(Builder *b, Value *low, Value *high, Value *size, Value *step) {
    Value *inside = build_binary(b, OP_LESS_EQUAL, build_size(b, 0), low);
    inside = build_binary(b, OP_AND, inside, build_binary(b, OP_LESS_EQUAL, low, high));
    inside = build_binary(b, OP_AND, inside, build_binary(b, OP_LESS_EQUAL, high, size));
    if (!value_equals(low, 0) || high != size)
        build_check(b, CHECK_BOUNDS, inside, "the slice {}:{} is out of bounds for size {}", VALUES(low, high, size));
    build_check(b, CHECK_ALWAYS, build_binary(b, OP_LESS, build_size(b, 0), step),
                "the step of a slice must be at least 1, not {}", VALUES(step));
}

static bool select_slice(Checker *c, Selection *selection, const AstIndex *index, Size size) {
    Size one = size_constant(c, 1);
    Datum *low = evaluate_bound(c, index->slice.low, size_constant(c, 0));
    Datum *high = evaluate_bound(c, index->slice.high, size);
    Datum *step = evaluate_bound(c, index->slice.step, one);
    if (!low || !high || !step) return false;
    check_slice(c->b, low->value, high->value, size_value(c, size), step->value);

    Size length = size_compute(c, OP_SUBTRACT, *high->size, *low->size);
    if (!size_equal(*step->size, one)) {
        Size steps = size_compute(c, OP_DIVIDE, size_compute(c, OP_SUBTRACT, length, one), *step->size);
        length = size_compute(c, OP_ADD, steps, one);
    }
    LIST_PUSH(c->arena, selection->kept, size_checked(c, length));
    selection->selectors[selection->axes++] = (Selector){low->value, step->value};
    return true;
}

static bool select_element(Checker *c, Selection *selection, const AstIndex *index, Size size, bool is_alone) {
    const Position *before = checker_move(c, index->span);
    Datum *key = untyped_settle(c, expression_evaluate(c, index->element));
    if (!key) return false;
    bool is_array = is_alone && datum_rank(key);
    if (!(is_array ? require_elements : require_scalar)(c, key, INTEGERS)) {
        advise_on_key(c, key);
        return false;
    }
    c->b->position = before;
    if (is_array) {
        selection->kept = key->shape;
        selection->keys = key->value;
        selection->limit = size_value(c, size);
    } else {
        selection->selectors[selection->axes].start = build_checked_index(c->b, key->value, size_value(c, size));
    }
    selection->axes++;
    return true;
}

const Selection *selection_evaluate(Checker *c, const AstExpression *node, Datum *array) {
    AstIndices indices = node->index.indices;
    checker_move(c, node->index.brackets);
    if (!require_array(c, array)) return NULL;
    if (indices.count > datum_rank(array))
        return checker_fail(c, "%d indices are too many for %s", indices.count, datum_describe(c, array));
    Selection *selection = ARENA_NEW(c->arena, Selection);
    selection->position = c->b->position;
    for (int axis = 0; axis < indices.count; axis++) {
        const AstIndex *index = &indices.items[axis];
        Size size = array->shape.items[axis];
        c->b->position = advise_on_index(c, node->index.base, index, axis);
        if (index->kind == AST_INDEX_SLICE ? !select_slice(c, selection, index, size)
                                           : !select_element(c, selection, index, size, indices.count == 1))
            return NULL;
        c->b->position = selection->position;
    }
    return selection;
}

Values selection_locate(Checker *c, const Selection *selection, Values indices) {
    Builder b = {c->b->function, c->b->region, selection->position};
    Values located = {0};
    if (selection->keys) {
        Value *key = build_index(&b, selection->keys, values_slice(indices, 0, selection->kept.count));
        LIST_PUSH(c->arena, located, build_checked_index(&b, key, selection->limit));
    }
    for (int axis = 0, kept = 0; !selection->keys && axis < selection->axes; axis++) {
        Selector selector = selection->selectors[axis];
        Value *offset = selector.step ? build_binary(&b, OP_MULTIPLY, indices.items[kept++], selector.step) : NULL;
        LIST_PUSH(c->arena, located, offset ? build_binary(&b, OP_ADD, selector.start, offset) : selector.start);
    }
    return values_join(c->arena, located, values_from(indices, selection->kept.count));
}

Datum *selection_read(Checker *c, const Selection *selection, Datum *array) {
    Values indices = selection_locate(c, selection, map_open(c, selection->kept));
    return map_close(c, selection->kept, datum_row(c, array, indices));
}
