// Values as polynomials, and back.
#include "analysis/integers_internal.h"

Integers *integers_create(const Function *function) {
    Integers *integers = ARENA_NEW(function->arena, Integers);
    integers->arena = function->arena;
    return integers;
}

Knowledge *knowledge_of(Integers *integers, int id) {
    while (integers->by_id.count <= id) LIST_PUSH(integers->arena, integers->by_id, NULL);
    if (!integers->by_id.items[id]) integers->by_id.items[id] = ARENA_NEW(integers->arena, Knowledge);
    return integers->by_id.items[id];
}

Value *integers_unknown(const Integers *integers, int unknown) { return integers->by_id.items[unknown]->value; }

static Polynomial expand_op(Integers *integers, const Op *op) {
    Arena *arena = integers->arena;
    const Value *x = op_operand(op, 0), *y = op_operand(op, op->operands.count - 1);
    int64_t count;
    if (op->opcode == OP_CONVERT && scalar_is_integer(value_scalar(x))) return integers_polynomial(integers, x);
    if (op->opcode == OP_NEGATE) return polynomial_scale(arena, integers_polynomial(integers, x), -1);
    if (op->opcode == OP_SHIFT_LEFT && value_as_integer(y, &count) && count >= 0 && count < 62)
        return polynomial_scale(arena, integers_polynomial(integers, x), INT64_C(1) << count);
    Polynomial (*combine)(Arena *, Polynomial, Polynomial) = op->opcode == OP_ADD        ? polynomial_add
                                                             : op->opcode == OP_SUBTRACT ? polynomial_subtract
                                                             : op->opcode == OP_MULTIPLY ? polynomial_multiply
                                                                                         : NULL;
    if (!combine) return (Polynomial){.too_large = true};
    return combine(arena, integers_polynomial(integers, x), integers_polynomial(integers, y));
}

// A narrow value wraps sooner than its polynomial does, so it has one only where that stays within its type.
static Polynomial expand(Integers *integers, const Value *value) {
    Polynomial none = {.too_large = true};
    int64_t number;
    if (value_as_integer(value, &number)) return polynomial_constant(integers->arena, number);
    if (!value->op || !op_has(value->op, TRAIT_PURE) || value->op->operands.count == 0) return none;
    Polynomial polynomial = expand_op(integers, value->op);
    if (scalar_bytes(value_scalar(value)) == 8) return polynomial;
    Range range = range_of_polynomial(integers, polynomial, NULL), own = range_of_type(value_scalar(value));
    return range.low >= own.low && range.high <= own.high ? polynomial : none;
}

Polynomial integers_polynomial(Integers *integers, const Value *value) {
    enum { MOST_TERMS = 12 }; // past this, a value is no index, and expanding it only takes time
    Knowledge *known = knowledge_of(integers, value->id);
    if (!known->has_polynomial) {
        Polynomial polynomial = expand(integers, value);
        if (polynomial.too_large || polynomial.count > MOST_TERMS)
            polynomial = polynomial_unknown(integers->arena, value->id);
        known->value = (Value *)value;
        known->polynomial = polynomial;
        known->has_polynomial = true;
    }
    return known->polynomial;
}

bool integers_same(Integers *integers, const Value *x, const Value *y) {
    return x == y || polynomial_equal(integers_polynomial(integers, x), integers_polynomial(integers, y));
}

bool integers_same_all(Integers *integers, Values x, Values y) {
    for (int i = 0; i < x.count && i < y.count; i++)
        if (!integers_same(integers, x.items[i], y.items[i])) return false;
    return x.count == y.count;
}

static const Op *find_quotient(Integers *integers, Polynomial polynomial, const Op *remainder) {
    for (int i = 0; i < polynomial.count; i++) {
        for (int j = 0; j < polynomial.terms[i].degree; j++) {
            const Op *op = value_op(integers_unknown(integers, polynomial.terms[i].unknowns[j]), OP_DIVIDE);
            if (op && integers_same_all(integers, op->operands, remainder->operands)) return op;
        }
    }
    return NULL;
}

// Writes one `x % d` as `x - x / d * d`, if the quotient then cancels. With a divisor of 0 that identity fails, but
// then the array has no elements to find.
static bool rejoin_once(Integers *integers, Polynomial *offset) {
    Arena *arena = integers->arena;
    for (int i = 0; i < offset->count; i++) {
        for (int j = 0; j < offset->terms[i].degree; j++) {
            int unknown = offset->terms[i].unknowns[j];
            const Op *remainder = value_op(integers_unknown(integers, unknown), OP_REMAINDER);
            const Op *quotient = remainder ? find_quotient(integers, *offset, remainder) : NULL;
            if (!quotient || value_scalar(op_result(quotient)) != I64 || value_scalar(op_result(remainder)) != I64)
                continue;
            Polynomial factor, rest, divisor = integers_polynomial(integers, op_operand(quotient, 1));
            polynomial_split(arena, *offset, unknown, &factor, &rest);
            Polynomial whole = polynomial_multiply(arena, divisor, integers_polynomial(integers, op_result(quotient)));
            Polynomial left = polynomial_subtract(arena, integers_polynomial(integers, op_operand(quotient, 0)), whole);
            Polynomial joined = polynomial_add(arena, polynomial_multiply(arena, factor, left), rest);
            if (polynomial_mentions(joined, op_result(quotient)->id)) continue;
            *offset = joined;
            return true;
        }
    }
    return false;
}

Polynomial integers_offset(Integers *integers, Values shape, Values indices) {
    Polynomial offset = {0};
    for (int axis = 0; axis < indices.count; axis++) {
        offset = polynomial_multiply(integers->arena, offset, integers_polynomial(integers, shape.items[axis]));
        offset = polynomial_add(integers->arena, offset, integers_polynomial(integers, indices.items[axis]));
    }
    while (rejoin_once(integers, &offset)) continue;
    return offset;
}

// The unknown from the most deeply nested region, since all terms without it can be computed further out.
static Value *innermost_unknown(const Integers *integers, Polynomial polynomial) {
    Value *innermost = NULL;
    for (int i = 0; i < polynomial.count; i++) {
        for (int j = 0; j < polynomial.terms[i].degree; j++) {
            Value *value = integers_unknown(integers, polynomial.terms[i].unknowns[j]);
            int deeper = innermost ? value->region->depth - innermost->region->depth : 1;
            if (deeper > 0 || (deeper == 0 && value->id > innermost->id)) innermost = value;
        }
    }
    return innermost;
}

// The constant is added last, where it can become part of an address.
Value *integers_build(Integers *integers, Builder *b, Polynomial polynomial) {
    int64_t constant = polynomial_constant_term(polynomial), scale;
    Value *unknown = innermost_unknown(integers, polynomial);
    if (!unknown) return build_size(b, constant);
    Polynomial factor, rest;
    polynomial_split(integers->arena, polynomial_varying_part(polynomial), unknown->id, &factor, &rest);
    Value *sum = integers_build(integers, b, rest), *term = build_convert(b, I64, unknown);
    if (polynomial_as_constant(factor, &scale) && scale == -1)
        sum = build_binary(b, OP_SUBTRACT, sum, term);
    else
        sum = build_binary(b, OP_ADD, sum, build_binary(b, OP_MULTIPLY, term, integers_build(integers, b, factor)));
    return build_binary(b, OP_ADD, sum, build_size(b, constant));
}
