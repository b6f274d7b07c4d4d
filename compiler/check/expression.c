#include "check/expression.h"

#include "check/advice.h"
#include "check/branch.h"
#include "check/call.h"
#include "check/loop.h"
#include "check/operator.h"
#include "check/primitive.h"
#include "check/selection.h"
#include "check/statement.h"
#include "check/type.h"
#include "check/unknown.h"
#include "check/untyped.h"
#include "check/variable.h"

#include <string.h>

// ---- Literals ----

static Datum *apply_suffix(Checker *c, Datum *literal, const char *suffix) {
    Scalar scalar;
    if (!suffix || !type_find_scalar(suffix, &scalar)) return literal;
    return untyped_give(c, literal, datum_scalar_type(c, scalar));
}

static Datum *evaluate_integer(Checker *c, AstInteger literal, int sign) {
    return apply_suffix(c, untyped_integer(c, sign * (Wide)literal.value, false), literal.suffix);
}

static bool evaluate_data(Checker *c, AstExpressions nodes, Data *data) {
    LIST_EACH (node, nodes) {
        const Position *before = checker_move(c, node->span);
        Datum *datum = require_data(c, expression_evaluate(c, node));
        if (!datum) return false;
        LIST_PUSH(c->arena, *data, datum);
        c->b->position = before;
    }
    return true;
}

static Datum *evaluate_tuple(Checker *c, AstExpressions nodes) {
    Data fields = {0};
    return evaluate_data(c, nodes, &fields) ? datum_tuple(c, (Shape){0}, fields, NULL) : NULL;
}

// Stacks items of one type. `type` is that of the result.
static Datum *stack(Checker *c, Datum *type, Data items) {
    struct Datum result = *type;
    if (type->kind == DATUM_TUPLE) {
        result.fields = (Data){0};
        for (int i = 0; i < type->fields.count; i++) {
            Data column = {0};
            LIST_EACH (item, items) LIST_PUSH(c->arena, column, item->fields.items[i]);
            LIST_PUSH(c->arena, result.fields, stack(c, type->fields.items[i], column));
        }
    } else if (type->kind == DATUM_LEAF) {
        Values values = {0};
        result.is_constant = true;
        LIST_EACH (item, items) {
            result.is_constant &= item->is_constant;
            LIST_PUSH(c->arena, values, item->value);
        }
        Type packed = type_array(type->scalar, shape_values(c, type->shape));
        result.value = build_op(c->b, (OpParts){OP_PACK, values, &packed, 1}).items[0];
    }
    return datum_create(c, result);
}

static Size pick_firmer(Checker *c, Datum *datum, int axis, Size other, void *context) {
    (void)context;
    return size_agree_either(c, datum->shape.items[axis], other);
}

static Datum *evaluate_array(Checker *c, AstExpressions nodes) {
    if (!nodes.count)
        return datum_create(c, (Datum){DATUM_EMPTY, shape_join(c, SHAPE(size_constant(c, 0)), (Shape){0})});
    Data items = {0};
    if (!evaluate_data(c, nodes, &items)) return NULL;
    const Position *position = c->b->position;
    Datum *common = untyped_common_type(c, items), *row = NULL;
    for (int i = 0; i < items.count; i++) {
        checker_move(c, nodes.items[i]->span);
        Datum *item = items.items[i] = untyped_give(c, items.items[i], common);
        if (!item || (row && !type_require_form(c, item, row))) return NULL;
        if (!(row = row ? datum_resize(c, row, item, pick_firmer, NULL) : datum_drop_axes(c, item, 0))) return NULL;
    }
    c->b->position = position;
    Datum *type = datum_splice(c, row, 0, SHAPE(size_arising_here(c, size_constant(c, items.count))));
    return type ? stack(c, type, items) : NULL;
}

// ---- Names ----

Datum *expression_evaluate_item(Checker *c, Item *item, Datum *(*evaluate)(Checker *c, Item *item)) {
    if (item->is_faulty) return checker_fail_quietly(c);
    if (c->failed) return NULL;
    if (item->started_in == c->b->function)
        return checker_fail(c, "`%s` is defined in terms of itself", item->ast->name.text);
    Builder builder = *c->b;
    Frame *frame = c->frame;
    int depth = c->depth;
    c->b->region = c->b->function->body;
    c->frame = frame_create(c, item);
    c->depth = 0;
    checker_move(c, item->ast->name.span);

    item->started_in = c->b->function;
    item->datum = checker_descend(c) ? evaluate(c, item) : NULL;
    checker_ascend(c);
    item->datum_function = c->b->function;
    item->started_in = NULL;

    *c->b = builder;
    c->frame = frame;
    c->depth = depth;
    return item->datum;
}

static Datum *evaluate_constant(Checker *c, Item *item) {
    checker_move(c, item->value->span);
    Datum *datum = require_data(c, expression_evaluate(c, item->value));
    if (datum && item->ast->constant.type) datum = type_conform(c, datum, type_evaluate(c, item->ast->constant.type));
    return datum ? variable_name(c, datum, item->ast->name.text) : NULL;
}

Datum *expression_constant(Checker *c, Item *item) {
    if (item->datum_function != c->b->function) return expression_evaluate_item(c, item, evaluate_constant);
    return item->datum ? item->datum : checker_fail_quietly(c);
}

static Datum *value_of_item(Checker *c, Item *item) {
    switch (item->ast->kind) {
    case AST_ITEM_CONST: return expression_constant(c, item);
    case AST_ITEM_STRUCT: return type_of_record(c, item) ? call_constructor(c, item) : NULL;
    case AST_ITEM_FUNCTION: return call_function(c, item);
    case AST_ITEM_IMPORT:
    case AST_ITEM_TEST: break;
    }
    return checker_fail(c, "the module `%s` is not a value", item->ast->name.text);
}

static Datum *evaluate_name(Checker *c, const AstExpression *node) {
    const Note *note = resolve_note(c, node);
    if (note->local) return variable_read(c, note->local);
    if (note->item) return value_of_item(c, note->item);
    Scalar scalar;
    if (type_find_scalar(node->name, &scalar)) return call_conversion(c, datum_scalar_type(c, scalar));
    const Primitive *primitive = primitive_find(node->name);
    if (primitive && module_may_use(c->frame->item->module, node->name)) return call_primitive(c, primitive);
    return unknown_name(c, node);
}

Item *expression_find_export(Checker *c, const Item *import, AstName name) {
    Item *item = module_find(import->imported, name.text);
    const char *module = import->ast->name.text;
    if (!item || item->imported) return unknown_export(c, import, name);
    if (name.text[0] == '_')
        return checker_fail_at(c, name.span, "`%s` is private to the module `%s`", name.text, module);
    return item;
}

int expression_find_field(Checker *c, const AstExpression *node, Datum *base) {
    bool is_tuple = base->kind == DATUM_TUPLE;
    if (node->kind == AST_TUPLE_FIELD) {
        uint64_t number = node->tuple_field.number;
        if (is_tuple && !base->record && number < (uint64_t)base->fields.count) return (int)number;
        checker_fail_at(c, node->tuple_field.number_span, "%s has no field `%llu`", datum_describe(c, base),
                        (unsigned long long)number);
        return -1;
    }
    for (int i = 0; is_tuple && base->record && i < base->fields.count; i++)
        if (strcmp(base->record->ast->fields.items[i].name.text, node->field.name.text) == 0) return i;
    unknown_field(c, node, base);
    return -1;
}

static Datum *evaluate_field(Checker *c, const AstExpression *node, const AstExpression *base_node) {
    const Item *import = base_node->kind == AST_NAME ? resolve_note(c, base_node)->item : NULL;
    if (import && import->imported && node->kind == AST_FIELD) {
        Item *item = expression_find_export(c, import, node->field.name);
        return item ? value_of_item(c, item) : NULL;
    }
    Datum *base = expression_evaluate(c, base_node);
    int field = base ? expression_find_field(c, node, base) : -1;
    return field < 0 ? NULL : base->fields.items[field];
}

// ---- Operators and calls ----

static Datum *evaluate_bool(Checker *c, const AstExpression *node, bool is_operand) {
    const Position *before = checker_move(c, node->span);
    Datum *datum = expression_evaluate(c, node), *condition = type_conform(c, datum, datum_scalar_type(c, BOOL));
    if (datum && !condition) advise_on_condition(c, node, datum, is_operand);
    c->b->position = before;
    return condition;
}

Datum *expression_condition(Checker *c, const AstExpression *node) { return evaluate_bool(c, node, false); }

static Datum *evaluate_unary(Checker *c, const AstExpression *node) {
    const AstExpression *operand = node->unary.operand;
    // `-128i8` fits, though `128i8` does not.
    if (node->unary.operation == AST_OPERATOR_NEGATE && operand->kind == AST_INTEGER && operand->integer.suffix &&
        operand->integer.suffix[0] == 'i')
        return evaluate_integer(c, operand->integer, -1);
    return operator_unary(c, node->unary.operation, expression_evaluate(c, operand));
}

static Datum *evaluate_short_circuit(Checker *c, const AstExpression *node) {
    bool is_and = node->binary.operation == AST_OPERATOR_AND;
    Datum *left = evaluate_bool(c, node->binary.left, true);
    if (!left) return NULL;
    Datum *decided = datum_constant(c, build_bool(c->b, !is_and));
    Branch branch = branch_open(c, left, resolve_note(c, node)->assigned);
    if (!is_and) branch_switch(c, &branch);
    Datum *right = evaluate_bool(c, node->binary.right, true);
    if (!right) return NULL;
    if (is_and) branch_switch(c, &branch);
    Datum *result = branch_close(c, &branch, is_and ? right : decided, is_and ? decided : right);
    if (!result || !left->is_constant || !right->is_constant) return result;
    return left->value == decided->value ? left : right;
}

static Datum *evaluate_binary(Checker *c, const AstExpression *node) {
    AstOperator operation = node->binary.operation;
    checker_move(c, node->binary.operator_span);
    if (operation == AST_OPERATOR_AND || operation == AST_OPERATOR_OR) return evaluate_short_circuit(c, node);
    if (operation == AST_OPERATOR_RANGE) return loop_range(c, node);
    Datum *left = expression_evaluate(c, node->binary.left);
    Datum *right = left ? expression_evaluate(c, node->binary.right) : NULL;
    Datum *result = operator_binary(c, operation, left, right);
    if (right && c->failed) advise_on_operands(c, node, left, right);
    return result;
}

static Datum *evaluate_call(Checker *c, const AstExpression *node) {
    Datum *callee = expression_evaluate(c, node->call.callee);
    Data arguments = {0};
    LIST_EACH (argument, node->call.arguments)
        if (!c->failed) LIST_PUSH(c->arena, arguments, expression_evaluate(c, argument));
    if (c->failed) return NULL;
    Data given = {arena_copy(c->arena, arguments.items, arguments.count * sizeof(Datum *)), arguments.count};
    Datum *result = call_apply(c, callee, arguments);
    if (!result) advise_on_call(c, node, callee, given);
    return result;
}

static Datum *evaluate_index(Checker *c, const AstExpression *node) {
    Datum *base = expression_evaluate(c, node->index.base);
    const Selection *selection = base ? selection_evaluate(c, node, base) : NULL;
    if (base && !selection) advise_on_indexing(c, node, base);
    return selection ? selection_read(c, selection, base) : NULL;
}

// ---- Blocks ----

Span expression_value_span(const AstExpression *block) {
    return (block->block.value ? block->block.value : block)->span;
}

static Datum *evaluate_block(Checker *c, const AstExpression *node) {
    const AstBlock *block = &node->block;
    for (int i = 0; i < block->statements.count; i++)
        if (!statement_run(c, block->statements.items[i])) return statement_check_rest(c, node, i + 1, true);
    Datum *value = block->value ? expression_evaluate(c, block->value) : &datum_nothing;
    if (!value) unknown_names_in(c, block->value->span);
    return value;
}

static Datum *evaluate_if(Checker *c, const AstExpression *node) {
    Datum *condition = expression_condition(c, node->conditional.condition);
    if (!condition) return NULL;
    Branch branch = branch_open(c, condition, resolve_note(c, node)->assigned);
    Datum *yes = expression_evaluate(c, node->conditional.then);
    if (!yes) return NULL;
    branch_switch(c, &branch);
    if (!node->conditional.otherwise && yes->kind != DATUM_NOTHING)
        return checker_fail(c, "an `if` without `else` cannot have a value: add `else { ... }`");
    Datum *no = node->conditional.otherwise ? expression_evaluate(c, node->conditional.otherwise) : &datum_nothing;
    return branch_close(c, &branch, yes, no);
}

static Datum *evaluate(Checker *c, const AstExpression *node) {
    switch (node->kind) {
    case AST_INTEGER: return evaluate_integer(c, node->integer, 1);
    case AST_FLOAT: return apply_suffix(c, untyped_float(c, node->floating.value), node->floating.suffix);
    case AST_BOOL: return datum_constant(c, build_bool(c->b, node->boolean));
    case AST_STRING: break;
    case AST_NAME: return evaluate_name(c, node);
    case AST_TUPLE: return evaluate_tuple(c, node->tuple);
    case AST_ARRAY: return evaluate_array(c, node->array);
    case AST_UNARY: return evaluate_unary(c, node);
    case AST_BINARY: return evaluate_binary(c, node);
    case AST_CALL: return evaluate_call(c, node);
    case AST_INDEX: return evaluate_index(c, node);
    case AST_FIELD: return evaluate_field(c, node, node->field.base);
    case AST_TUPLE_FIELD: return evaluate_field(c, node, node->tuple_field.base);
    case AST_IF: return evaluate_if(c, node);
    case AST_MAP: return loop_map(c, node);
    case AST_LAMBDA: return call_lambda(c, node);
    case AST_BLOCK: return evaluate_block(c, node);
    }
    return checker_fail(c, "a string can only stand in `print` or `assert`");
}

Datum *expression_evaluate(Checker *c, const AstExpression *node) {
    const Position *before = checker_move(c, node->span);
    Datum *datum = checker_descend(c) ? evaluate(c, node) : NULL;
    checker_ascend(c);
    c->b->position = before;
    return c->failed ? NULL : datum;
}
