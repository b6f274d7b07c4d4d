#include "check/message.h"

#include "check/branch.h"
#include "check/expression.h"
#include "check/untyped.h"

// Inside a `map`, each scalar is a value of its own, which the kernel stores.
enum { SCALAR_LIMIT = 4096 };

typedef struct {
    LIST(char) text;
    Values values;
} Message;

static void add_text(Checker *c, Message *message, const char *text) {
    for (; *text; text++) {
        if (*text == '{') LIST_PUSH(c->arena, message->text, '{');
        LIST_PUSH(c->arena, message->text, *text);
    }
}

static void add_value(Checker *c, Message *message, Value *value) {
    LIST_PUSH(c->arena, message->text, '{');
    LIST_PUSH(c->arena, message->text, '}');
    LIST_PUSH(c->arena, message->values, value);
}

static void add_elements(Checker *c, Message *message, Datum *leaf, Values indices) {
    if (indices.count == datum_rank(leaf)) {
        add_value(c, message, build_index(c->b, leaf->value, indices));
        return;
    }
    add_text(c, message, "[");
    int64_t size = shape_constant_count(shape_slice(leaf->shape, indices.count, 1));
    for (int64_t i = 0; i < size && checker_spend(c, 1) && message->values.count <= SCALAR_LIMIT; i++) {
        add_text(c, message, i ? ", " : "");
        add_elements(c, message, leaf, values_join(c->arena, indices, VALUES(build_size(c->b, i))));
    }
    add_text(c, message, "]");
}

// An array of tuples is written as the tuple of arrays that it is.
static void add_datum(Checker *c, Message *message, Datum *datum) {
    if (datum->kind == DATUM_TUPLE) {
        add_text(c, message, datum->record ? datum->record->ast->name.text : "");
        for (int i = 0; i < datum->fields.count; i++) {
            add_text(c, message, i ? ", " : "(");
            add_datum(c, message, datum->fields.items[i]);
        }
        add_text(c, message, ")");
    } else if (c->depth) {
        add_elements(c, message, datum, NO_VALUES);
    } else {
        add_value(c, message, datum->value);
    }
}

static bool add_piece(Checker *c, Message *message, const AstExpression *node) {
    if (node->kind == AST_STRING) {
        add_text(c, message, node->string);
        return true;
    }
    const Position *before = checker_move(c, node->span);
    Datum *datum = require_data(c, untyped_settle(c, expression_evaluate(c, node)));
    if (!datum) return false;
    if (c->depth && !datum_has_constant_shape(datum))
        return checker_fail(c, "inside a `map`, a message takes only values of constant size, not %s",
                            datum_describe(c, datum));
    add_datum(c, message, datum);
    if (message->values.count > SCALAR_LIMIT) return checker_fail(c, "a message takes at most %d values", SCALAR_LIMIT);
    c->b->position = before;
    return !c->failed;
}

static bool compose(Checker *c, Message *message, const char *start, AstExpressions pieces) {
    add_text(c, message, start);
    for (int i = 0; i < pieces.count; i++) {
        add_text(c, message, i ? " " : "");
        if (!add_piece(c, message, pieces.items[i])) return false;
    }
    LIST_PUSH(c->arena, message->text, '\0');
    return true;
}

bool message_print(Checker *c, const AstStatement *node) {
    Message message = {0};
    if (!compose(c, &message, "", node->print)) return false;
    build_print(c->b, message.text.items, message.values);
    return true;
}

bool message_assert(Checker *c, const AstStatement *node) {
    Datum *condition = expression_condition(c, node->assertion.condition);
    if (!condition) return false;
    AstExpressions pieces = node->assertion.message;
    bool has_values = false;
    LIST_EACH (piece, pieces) has_values |= piece->kind != AST_STRING;

    // The values are computed only if the assertion fails.
    Branch branch = {0};
    if (has_values) {
        Datum *fails = datum_leaf(c, build_unary(c->b, OP_NOT, condition->value), (Shape){0});
        branch = branch_open(c, fails, resolve_note(c, node)->assigned);
    }
    Message message = {0};
    if (!compose(c, &message, pieces.count ? "assertion failed: " : "assertion failed", pieces)) return false;
    Value *holds = has_values ? build_bool(c->b, false) : condition->value;
    build_check(c->b, CHECK_ALWAYS, holds, message.text.items, message.values);
    if (!has_values) return true;
    branch_switch(c, &branch);
    return branch_close(c, &branch, &datum_nothing, &datum_nothing);
}
