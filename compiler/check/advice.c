#include "check/advice.h"

#include "check/call.h"
#include "check/primitive.h"
#include "support/text.h"
#include <string.h>

enum { LONGEST_QUOTE = 40 };

const char *advice_quote(Checker *c, Span span) {
    bool is_short = span.length <= LONGEST_QUOTE && !memchr(span_text(span), '\n', (size_t)span.length);
    return is_short && !span.source->is_library ? text_printable(c->arena, span_text(span), span.length) : "...";
}

// ---- Types that differ ----

static bool differ_in_scalar(Datum *x, Datum *y) {
    return x->kind == DATUM_LEAF && y->kind == DATUM_LEAF && x->scalar != y->scalar;
}

// How much a type holds: the lesser of two is the one to convert.
static int reach(Datum *leaf) {
    if (leaf->untyped) return leaf->scalar == F64 ? 16 : -1;
    return (leaf->scalar == BOOL ? 0 : scalar_bytes(leaf->scalar)) + (scalar_is_float(leaf->scalar) ? 16 : 0);
}

static void suggest_conversion(Checker *c, const AstExpression *node, Datum *wanted) {
    const char *type = !wanted->untyped ? scalar_name(wanted->scalar) : wanted->scalar == F64 ? "f32" : "i64";
    checker_help(c, "nothing converts by itself: write `%s(%s)`", type, advice_quote(c, node->span));
}

static bool is_bitwise(AstOperator operation) {
    return operation >= AST_OPERATOR_SHIFT_LEFT && operation <= AST_OPERATOR_BIT_OR;
}

void advise_on_operands(Checker *c, const AstExpression *node, Datum *left, Datum *right) {
    if (left->kind != DATUM_LEAF || right->kind != DATUM_LEAF) return;
    AstOperator operation = node->binary.operation;
    bool converts_left = reach(left) < reach(right);
    Datum *lesser = converts_left ? left : right, *greater = converts_left ? right : left;
    if (operation == AST_OPERATOR_BIT_XOR && datum_holds(greater, FLOATS))
        checker_help(c, "`^` is the exclusive or: a power is written `**`");
    else if (is_bitwise(operation) && datum_holds(greater, FLOATS))
        return;
    else if (differ_in_scalar(left, right) && (!lesser->untyped || lesser->scalar == F64))
        suggest_conversion(c, converts_left ? node->binary.left : node->binary.right, greater);
    else if (datum_holds(lesser, BOOLS) && operation < AST_OPERATOR_SHIFT_LEFT)
        checker_help(c, "a bool is not a number: `i64(x)` makes it 0 or 1");
    else if (datum_rank(left) && datum_rank(right) && datum_rank(left) != datum_rank(right))
        checker_help(c, "%s and %s are matched from their last axes; for one value a row, use a `map` over the rows",
                     datum_describe(c, left), datum_describe(c, right));
}

void advise_on_condition(Checker *c, const AstExpression *node, Datum *condition, bool is_operand) {
    if (datum_holds(condition, BOOLS) && is_operand)
        checker_help(c, "`&&` and `||` take single values: arrays are combined with `&` and `|`");
    else if (datum_holds(condition, BOOLS))
        checker_help(c, "`where(c, a, b)` chooses element by element, and `all(c)` or `any(c)` gives one bool");
    else if (datum_is_scalar(condition))
        checker_help(c, "a number is not a bool: write `%s != 0`", advice_quote(c, node->span));
}

void advise_on_result(Checker *c, Datum *result, Datum *declared) {
    const AstFunction *function = &c->frame->item->ast->function;
    const AstExpression *value = function->body->block.value;
    checker_note(c, function->result->span, "the result's type is declared here");
    if (!value)
        checker_help(c, "a function's value is its last expression, without `;`");
    else if (differ_in_scalar(result, declared) && datum_rank(result) == datum_rank(declared))
        suggest_conversion(c, value, declared);
}

// ---- Sizes ----

static bool is_declared_name(Size size) {
    const Term *term = size.polynomial.terms;
    return size.origin && size.polynomial.count == 1 && term->degree == 1 && term->coefficient == 1;
}

// Two axes of one array were surely meant to differ.
void advise_on_sizes(Checker *c, Size first, Size second) {
    if (!is_declared_name(first) || !is_declared_name(second)) return;
    const char *x = span_text(first.origin->span), *y = span_text(second.origin->span);
    if (strchr(x, ']') != strchr(y, ']'))
        checker_help(c, "sizes with different names may differ: if they never do, give both one name");
}

// ---- Assignments ----

void advise_on_immutable(Checker *c, const Note *name) {
    const Local *local = name->local;
    if (!local) return;
    checker_note(c, local->span, "`%s` is named here", local->name);
    if (local->is_of_let)
        checker_help(c, "write `var` in place of `let`");
    else
        checker_help(c, "change a copy, made with `var %s = %s;`", local->name, local->name);
}

void advise_on_assignment(Checker *c, const Local *variable, Datum *old, const AstExpression *node, Datum *value) {
    if (!differ_in_scalar(old, value) || (value->untyped && value->scalar != F64)) return;
    checker_note(c, variable->span, "`%s` gets its type here", variable->name);
    if (old->scalar == I64 && datum_holds(value, FLOATS))
        checker_help(c, "`0` starts an i64: start with `0.0` for an f32, or `0f64` for an f64");
    else
        suggest_conversion(c, node, old);
}

// ---- Calls and indices ----

static bool is_negative_literal(const AstExpression *node) {
    return node && node->kind == AST_UNARY && node->unary.operation == AST_OPERATOR_NEGATE &&
           node->unary.operand->kind == AST_INTEGER && node->unary.operand->integer.value;
}

static bool is_named(const char *name, const char *wanted) { return strcmp(name, wanted) == 0; }

// These functions are well known from NumPy, where they take more.
static void advise_on_arguments(Checker *c, const char *name, Data arguments) {
    Datum *first = arguments.items[0], *last = arguments.items[arguments.count - 1];
    if ((is_named(name, "min") || is_named(name, "max")) && arguments.count == 1)
        checker_help(c, "`%s` compares two values: for the elements of an array, use `%simum`", name, name);
    else if (is_named(name, "sum") && datum_holds(first, BOOLS))
        checker_help(c, "`count(mask)` says how many are `true`");
    else if (is_named(name, "dot") && (datum_rank(first) == 2 || datum_rank(last) == 2))
        checker_help(c, "matrices are multiplied with `matmul`");
    else if ((is_named(name, "reshape") || is_named(name, "fill")) && last->kind == DATUM_TUPLE)
        checker_help(c, "each size is an argument of its own, as in `%s(x, m, n)`", name);
}

void advise_on_call(Checker *c, const AstExpression *node, Datum *callee, Data arguments) {
    const char *name = advice_quote(c, node->call.callee->span);
    const Note *note = resolve_note(c, node->call.callee);
    const Primitive *primitive = primitive_find(name);
    if (callee->kind != DATUM_FUNCTION) {
        if (note->local && (primitive || module_look_up(c, c->frame->item->module, name)))
            checker_note(c, note->local->span, "this `%s` hides the function of that name", name);
        else if (datum_rank(callee))
            checker_help(c, "an array is indexed with brackets, as in `%s[i]`", name);
    } else if (arguments.count && !note->local && (!note->item || note->item->module == c->prelude)) {
        advise_on_arguments(c, name, arguments);
        if (primitive && primitive_takes_floats(primitive) && primitive->most == 1 && arguments.count == 1 &&
            datum_holds(arguments.items[0], INTEGERS))
            checker_help(c, "nothing converts by itself: write `%s(f32(%s))`", name,
                         advice_quote(c, node->call.arguments.items[0]->span));
    }
}

void advise_on_key(Checker *c, Datum *key) {
    if (datum_holds(key, BOOLS) && datum_rank(key))
        checker_help(c, "a mask is not an index: keep some elements with `filter(xs, |x| x > 0)`");
    else if (datum_holds(key, FLOATS))
        checker_help(c, "`i64(x)` converts a float, and drops its fraction");
}

void advise_on_indexing(Checker *c, const AstExpression *node, Datum *base) {
    if (base->kind == DATUM_TUPLE && !base->record && !datum_rank(base))
        checker_help(c, "the fields of a tuple are `%s.0`, `.1` and so on", advice_quote(c, node->index.base->span));
}

static const char *explain_negative_index(Checker *c, const AstExpression *base, const AstIndex *index, int axis) {
    bool is_slice = index->kind == AST_INDEX_SLICE;
    if (is_slice && is_negative_literal(index->slice.step)) return "`reverse` gives an array's elements backwards";
    const AstExpression *bound = !is_slice                               ? index->element
                                 : is_negative_literal(index->slice.low) ? index->slice.low
                                                                         : index->slice.high;
    if (!is_negative_literal(bound)) return NULL;
    return arena_format(c->arena, "a negative index does not count from the end: write `len(%s%s) - %s`",
                        advice_quote(c, base->span), axis ? arena_format(c->arena, ", %d", axis) : "",
                        advice_quote(c, bound->unary.operand->span));
}

const Position *advise_on_index(Checker *c, const AstExpression *base, const AstIndex *index, int axis) {
    const char *help = explain_negative_index(c, base, index, axis);
    return help ? checker_remarked(c, c->b->position, (Remark){.text = help, .is_help = true}) : c->b->position;
}
