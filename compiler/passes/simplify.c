// Uses the integer analysis to remove checks, branches and comparisons whose outcome is certain, and gives indices
// one spelling. It also turns a short branch into `select`. It serves every stage.
//
//     map %n { |%i|  check 0 <= %i && %i < %n;  index %a, (%i + 1) - 1 }   =>   map %n { |%i|  index %a, %i }
#include "analysis/integers.h"
#include "analysis/work.h"
#include "ir/rewrite.h"
#include "passes/passes.h"

enum { SPECULATED_WEIGHT = 10 }; // of both branches together, at which a branch is cheaper than running them

typedef struct {
    const Table *from, *to;
    Scalar scalar;
} Conversion;

typedef struct {
    const PassOptions *options;
    LIST(Conversion) conversions; // of tables, each made once
    Integers *integers;           // of the new function, whose ops so far are exactly those before the cursor
} Simplifier;

static Integers *integers_of(Rewriter *r) {
    Simplifier *simplifier = r->context;
    if (!simplifier->integers) simplifier->integers = integers_create(r->b->function);
    return simplifier->integers;
}

static bool is_certain(Rewriter *r, const Value *condition, bool truth) {
    return integers_prove(integers_of(r), condition, truth, point_at_cursor(r->b));
}

static bool is_in_order(Rewriter *r, const Value *x, int gap, const Value *y) {
    return integers_prove_order(integers_of(r), x, gap, y, point_at_cursor(r->b));
}

// The condition without the parts that are certain here. Pure ops have left their loops, where less was known.
static Value *what_is_open(Rewriter *r, Value *condition) {
    if (is_certain(r, condition, true)) return build_bool(r->b, true);
    if (is_certain(r, condition, false)) return build_bool(r->b, false);
    const Op *both = value_op(condition, OP_AND);
    for (int i = 0; both && i < 2; i++)
        if (is_certain(r, op_operand(both, i), true)) return what_is_open(r, op_operand(both, 1 - i));
    return condition;
}

static bool simplify_check(Rewriter *r, const Op *op) {
    const Simplifier *simplifier = r->context;
    if (simplifier->options->unchecked && op->attribute == CHECK_BOUNDS) return true;
    Values operands = rewrite_values(r, op->operands);
    build_check(r->b, (CheckKind)op->attribute, what_is_open(r, operands.items[0]), op->message,
                values_from(operands, 1));
    return true;
}

static Value *respell(Rewriter *r, Value *value, int most_terms) {
    Polynomial polynomial = integers_polynomial(integers_of(r), value);
    for (int i = 0; i < polynomial.count; i++)
        if (polynomial.terms[i].degree > 2) return value;
    return polynomial.count <= most_terms ? integers_build(integers_of(r), r->b, polynomial) : value;
}

static Value *simpler_integer(Rewriter *r, Value *value) {
    const Op *op = value->op;
    if (!op || !op_has(op, TRAIT_PURE) || op->operands.count < 2) return value;
    Value *x = op_operand(op, op->operands.count - 2), *y = op_operand(op, op->operands.count - 1);
    if (op->opcode == OP_SELECT) return build_select(r->b, what_is_open(r, op_operand(op, 0)), x, y);
    if (!scalar_is_integer(value_scalar(x))) return value;
    if (op_has(op, TRAIT_COMPARES)) return what_is_open(r, value);
    if (op->opcode == OP_MIN || op->opcode == OP_MAX) {
        if (is_in_order(r, x, 0, y)) return op->opcode == OP_MIN ? x : y;
        if (is_in_order(r, y, 0, x)) return op->opcode == OP_MIN ? y : x;
    }
    if (value_scalar(value) != I64) return value;
    bool divides = op->opcode == OP_DIVIDE || op->opcode == OP_REMAINDER;
    if (divides && integers_prove_within(integers_of(r), x, y, point_at_cursor(r->b)))
        return op->opcode == OP_DIVIDE ? build_size(r->b, 0) : x;
    if (divides && is_in_order(r, build_size(r->b, 0), 0, x) && is_in_order(r, build_size(r->b, 0), 0, y))
        return build_op(r->b, (OpParts){op->opcode, op->operands, &value->type, 1, DIVISION_OF_NATURALS}).items[0];
    return op->opcode == OP_ADD || op->opcode == OP_SUBTRACT ? respell(r, value, 1) : value;
}

static bool simplify_index(Rewriter *r, const Op *op) {
    Values operands = rewrite_values(r, op->operands), indices = values_from(operands, 1);
    for (int i = 0; i < indices.count; i++) indices.items[i] = respell(r, indices.items[i], 6);
    rewrite_bind(r, op_result(op), build_index(r->b, operands.items[0], indices));
    return true;
}

static const Table *converted_table(Rewriter *r, const Op *lookup, Scalar scalar) {
    Simplifier *simplifier = r->context;
    const Table *from = lookup->table;
    LIST_EACH (conversion, simplifier->conversions)
        if (conversion.from == from && conversion.scalar == scalar) return conversion.to;
    uint64_t *bits = ARENA_ARRAY(r->from->arena, uint64_t, from->count);
    for (int i = 0; i < from->count; i++)
        bits[i] = constant_convert(scalar, (Constant){value_scalar(op_result(lookup)), from->bits[i]}).bits;
    const Table *to = arena_copy(r->from->arena, &(Table){bits, from->count}, sizeof(Table));
    LIST_PUSH(r->from->arena, simplifier->conversions, (Conversion){from, to, scalar});
    return to;
}

// A table of untyped constants is one of f64 or i64, and is better kept in the narrower type that it is read as.
static bool simplify_convert(Rewriter *r, const Op *op) {
    const Op *lookup = value_op(rewrite_value(r, op_operand(op, 0)), OP_LOOKUP);
    Scalar scalar = value_scalar(op_result(op));
    if (!lookup || scalar_bytes(scalar) > scalar_bytes(value_scalar(op_result(lookup)))) return false;
    rewrite_bind(r, op_result(op),
                 build_lookup(r->b, scalar, converted_table(r, lookup, scalar), op_operand(lookup, 0)));
    return true;
}

static bool can_speculate(const Op *op) {
    const Op *owner = op->parent->owner;
    if (owner && owner->opcode == OP_LOOP && op->parent->yields.items[0]->op == op)
        return false; // it is the loop's exit
    LIST_EACH (result, op->results)
        if (result->type.form != FORM_SCALAR) return false;
    int weight = 0;
    for (int i = 0; i < 2; i++) {
        EACH_OP (inner, op->regions[i]) {
            if (!op_has(inner, TRAIT_PURE)) return false;
            weight += op_weight(inner);
        }
    }
    return weight <= SPECULATED_WEIGHT;
}

static bool simplify_if(Rewriter *r, const Op *op) {
    Value *condition = what_is_open(r, rewrite_value(r, op_operand(op, 0)));
    if (value_is_constant(condition)) {
        rewrite_bind_all(r, op->results, rewrite_inline(r, op->regions[value_equals(condition, false)], NO_VALUES));
        return true;
    }
    if (can_speculate(op)) {
        Values yes = rewrite_inline(r, op->regions[0], NO_VALUES), no = rewrite_inline(r, op->regions[1], NO_VALUES);
        for (int i = 0; i < yes.count; i++)
            rewrite_bind(r, op->results.items[i], build_select(r->b, condition, yes.items[i], no.items[i]));
        return true;
    }
    rewrite_copy_with(r, op, VALUES(condition));
    for (int i = 0; i < op->results.count; i++) {
        const Value *yes = op->regions[0]->yields.items[i];
        if (yes == op->regions[1]->yields.items[i]) rewrite_bind(r, op->results.items[i], rewrite_value(r, yes));
    }
    return true;
}

static bool simplify_for(Rewriter *r, const Op *op) {
    Values operands = rewrite_values(r, op->operands);
    Value *count = operands.items[0];
    operands.items[0] = build_size(r->b, 0);
    if (is_in_order(r, count, 0, operands.items[0]))
        rewrite_bind_all(r, op->results, values_from(operands, 1));
    else if (value_equals(count, 1))
        rewrite_bind_all(r, op->results, values_from(rewrite_inline(r, op->regions[0], operands), 1));
    else
        return false;
    return true;
}

// A `map` that only repeats an array is that array.
static bool simplify_map(Rewriter *r, const Op *op) {
    const Region *body = op->regions[0];
    const Op *read = body->first;
    if (!read || read != body->last || read->opcode != OP_INDEX || !values_equal(body->yields, read->results))
        return false;
    if (!values_equal(values_from(read->operands, 1), body->parameters)) return false;
    Value *source = rewrite_value(r, op_operand(read, 0));
    if (!integers_same_all(integers_of(r), value_shape(source), rewrite_values(r, op_space(op)))) return false;
    rewrite_bind(r, op_result(op), source);
    return true;
}

// An axis of size 1 would only hide from the schedules that a reduction runs along a line.
static bool simplify_reduce(Rewriter *r, const Op *op) {
    Values space = rewrite_values(r, op_space(op)), kept = {0}, indices = {0};
    LIST_EACH (size, space)
        if (!value_equals(size, 1)) LIST_PUSH(r->from->arena, kept, size);
    if (kept.count == 0 || kept.count == space.count) return false;
    Values own = build_open_reduce(r->b, kept, rewrite_values(r, op_neutral(op)));
    for (int axis = 0, next = 0; axis < space.count; axis++)
        LIST_PUSH(r->from->arena, indices,
                  value_equals(space.items[axis], 1) ? build_size(r->b, 0) : own.items[next++]);
    Values operands = build_next(r->b, rewrite_inline(r, op->regions[0], indices));
    rewrite_bind_all(r, op->results, build_close(r->b, rewrite_inline(r, op->regions[1], operands)));
    return true;
}

static bool simplify_attempt(Rewriter *r, const Op *op) {
    if (op_contains(op, OP_CHECK)) return false;
    rewrite_bind_all(r, op->results, rewrite_inline(r, op->regions[0], NO_VALUES));
    return true;
}

static bool visit(Rewriter *r, const Op *op) {
    if (op->opcode == OP_CHECK) return simplify_check(r, op);
    if (op->opcode == OP_INDEX) return simplify_index(r, op);
    if (op->opcode == OP_CONVERT) return simplify_convert(r, op);
    if (op->opcode == OP_IF) return simplify_if(r, op);
    if (op->opcode == OP_FOR) return simplify_for(r, op);
    if (op->opcode == OP_MAP) return simplify_map(r, op);
    if (op->opcode == OP_REDUCE) return simplify_reduce(r, op);
    if (op->opcode == OP_ATTEMPT) return simplify_attempt(r, op);
    if (!op_has(op, TRAIT_PURE)) return false;
    rewrite_copy(r, op);
    rewrite_bind(r, op_result(op), simpler_integer(r, rewrite_value(r, op_result(op))));
    return true;
}

Function *pass_simplify(const Function *function, const PassOptions *options) {
    return rewrite_function(function, visit, &(Simplifier){options});
}
