#include "check/operator.h"

#include "check/elementwise.h"
#include "check/type.h"
#include "check/untyped.h"
#include "support/diagnostic.h"

// Each product rounds, so only short chains stay as accurate as `pow`.
enum { LARGEST_MULTIPLIED_POWER = 4 };

// ---- Scalars ----

static Value *build_division(Builder *b, const Operation *operation, Values operands) {
    Value *divisor = operands.items[1];
    Scalar scalar = value_scalar(divisor);
    if (scalar_is_float(scalar))
        return build_scalar(b, operation->opcode == OP_DIVIDE ? OP_DIVIDE : OP_FLOAT_REMAINDER, operands);
    Value *divides = build_binary(b, OP_NOT_EQUAL, divisor, build_integer(b, scalar, 0));
    build_check(b, CHECK_ALWAYS, divides, "integer division by zero", NO_VALUES);
    return build_scalar(b, operation->opcode, operands);
}

static Value *build_constant_power(Builder *b, Value *base, uint64_t exponent) {
    if (exponent <= 1) return exponent ? base : build_integer(b, value_scalar(base), 1);
    Value *half = build_constant_power(b, base, exponent / 2);
    Value *square = build_binary(b, OP_MULTIPLY, half, half);
    return exponent % 2 ? build_binary(b, OP_MULTIPLY, square, base) : square;
}

// Squares and multiplies. The loop stands where its operands are defined, as a pure op would, so that a power can be a
// fixed size.
static Value *build_power_loop(Builder outer, Value *base, Value *exponent) {
    Builder *b = &outer;
    b->region = base->region->depth > exponent->region->depth ? base->region : exponent->region;
    Value *bits = build_convert(b, U64, exponent), *one = build_integer(b, U64, 1);
    Value *count = build_binary(b, OP_SUBTRACT, build_integer(b, U64, 64), build_unary(b, OP_CLZ, bits));
    count = build_convert(b, I64, count);
    Values turn = build_open_for(b, count, VALUES(build_integer(b, value_scalar(base), 1), base), NULL);
    Value *product = turn.items[1], *square = turn.items[2];
    Value *bit = build_binary(b, OP_AND, build_binary(b, OP_SHIFT_RIGHT, bits, turn.items[0]), one);
    Value *is_set = build_binary(b, OP_EQUAL, bit, one);
    product = build_select(b, is_set, build_binary(b, OP_MULTIPLY, product, square), product);
    square = build_binary(b, OP_MULTIPLY, square, square);
    return build_close(b, VALUES(build_bool(b, true), product, square)).items[0];
}

static Value *build_integer_power(Builder *b, Value *base, Value *exponent) {
    if (scalar_is_signed(value_scalar(exponent))) {
        Value *is_natural = build_binary(b, OP_LESS_EQUAL, build_integer(b, value_scalar(exponent), 0), exponent);
        build_check(b, CHECK_ALWAYS, is_natural, "an integer cannot be raised to the negative power {}",
                    VALUES(exponent));
    }
    if (!value_is_constant(exponent)) return build_power_loop(*b, base, exponent);
    return build_constant_power(b, base, (uint64_t)constant_integer(value_constant(exponent)));
}

// An exponent past i64 gives what the highest one of its parity does.
static Value *build_signed_exponent(Builder *b, Value *exponent) {
    if (value_scalar(exponent) != U64) return build_convert(b, I64, exponent);
    Value *parity = build_binary(b, OP_AND, exponent, build_integer(b, U64, 1));
    Value *highest = build_binary(b, OP_OR, parity, build_integer(b, U64, INT64_MAX - 1));
    return build_convert(b, I64, build_binary(b, OP_MIN, exponent, highest));
}

static Value *build_float_power(Builder *b, Value *base, Value *exponent) {
    Scalar scalar = value_scalar(base);
    Value *wide = scalar_is_narrow_float(scalar) ? build_convert(b, F32, base) : base, *power;
    int64_t number;
    bool is_small = value_as_integer(exponent, &number) && number >= -1 && number <= LARGEST_MULTIPLIED_POWER;
    if (!is_small || value_is_constant(base))
        power = build_binary(b, OP_POW_INTEGER, wide, build_signed_exponent(b, exponent));
    else if (number < 0)
        power = build_binary(b, OP_DIVIDE, build_integer(b, value_scalar(wide), 1), wide);
    else
        power = build_constant_power(b, wide, (uint64_t)number);
    return build_convert(b, scalar, power);
}

static Value *build_power(Builder *b, const Operation *operation, Values operands) {
    Value *base = operands.items[0], *exponent = operands.items[1];
    if (operation->opcode == OP_POW_INTEGER)
        return (scalar_is_float(value_scalar(base)) ? build_float_power : build_integer_power)(b, base, exponent);
    bool is_square = value_is_constant(exponent) && constant_float(value_constant(exponent)) == 2;
    return is_square ? build_binary(b, OP_MULTIPLY, base, base) : build_scalar(b, OP_POW, operands);
}

// ---- Operators ----

// The type of a shift count or an integer exponent gives nothing to the other operand.
static Datum *apply_count(Checker *c, Operation operation, Datum *left, Kinds kinds, Datum *count) {
    if (!require_elements(c, left, kinds) || !require_elements(c, count, INTEGERS)) return NULL;
    if (datum_holds(left, FLOATS) && !untyped_require_whole(c, count)) return NULL;
    if (datum_is_scalar(count) && count->is_constant && !count->untyped) {
        Wide number = constant_integer(value_constant(count->value));
        // A negative exponent that has a type fails only when the program runs.
        if (number >= 0 || operation.opcode != OP_POW_INTEGER) count = untyped_integer(c, number, false);
    }
    Datum *folded;
    if (untyped_fold(c, operation.opcode, DATA(left, count), &folded)) return folded;
    const Untyped *origin;
    if (!untyped_enter(c, (Data){&left, 1}, false, &origin)) return NULL;
    return untyped_leave(c, elementwise_apply(c, operation, DATA(left, untyped_make_exact(c, count))), origin);
}

static Datum *apply_power(Checker *c, Datum *base, Datum *exponent) {
    if (datum_holds(exponent, FLOATS))
        return elementwise_arithmetic(c, (Operation){OP_POW, build_power}, DATA(base, exponent), FLOATS);
    return apply_count(c, (Operation){OP_POW_INTEGER, build_power}, base, NUMBERS, exponent);
}

static Datum *apply(Checker *c, Opcode opcode, Datum *left, Datum *right, Kinds kinds) {
    Operation operation = {opcode, opcode == OP_DIVIDE || opcode == OP_REMAINDER ? build_division : NULL};
    return elementwise_arithmetic(c, operation, DATA(left, right), kinds);
}

Datum *operator_unary(Checker *c, AstOperator operation, Datum *operand) {
    if (!operand) return NULL;
    bool negates = operation == AST_OPERATOR_NEGATE;
    return elementwise_arithmetic(c, (Operation){negates ? OP_NEGATE : OP_NOT}, DATA(operand),
                                  negates ? NUMBERS : LOGICALS);
}

Datum *operator_binary(Checker *c, AstOperator operation, Datum *left, Datum *right) {
    if (!left || !right) return NULL;
    if (left->kind == DATUM_TUPLE || right->kind == DATUM_TUPLE)
        return checker_fail(c, "tuples and records have no operators, and `%s` has %s and %s",
                            ast_operator_spelling(operation), datum_describe(c, left), datum_describe(c, right));
    switch (operation) {
    case AST_OPERATOR_POWER: return apply_power(c, left, right);
    case AST_OPERATOR_MULTIPLY: return apply(c, OP_MULTIPLY, left, right, NUMBERS);
    case AST_OPERATOR_DIVIDE: return apply(c, OP_DIVIDE, left, right, NUMBERS);
    case AST_OPERATOR_REMAINDER: return apply(c, OP_REMAINDER, left, right, NUMBERS);
    case AST_OPERATOR_ADD: return apply(c, OP_ADD, left, right, NUMBERS);
    case AST_OPERATOR_SUBTRACT: return apply(c, OP_SUBTRACT, left, right, NUMBERS);
    case AST_OPERATOR_SHIFT_LEFT: return apply_count(c, (Operation){OP_SHIFT_LEFT}, left, INTEGERS, right);
    case AST_OPERATOR_SHIFT_RIGHT: return apply_count(c, (Operation){OP_SHIFT_RIGHT}, left, INTEGERS, right);
    case AST_OPERATOR_BIT_AND: return apply(c, OP_AND, left, right, LOGICALS);
    case AST_OPERATOR_BIT_XOR: return apply(c, OP_XOR, left, right, LOGICALS);
    case AST_OPERATOR_BIT_OR: return apply(c, OP_OR, left, right, LOGICALS);
    case AST_OPERATOR_EQUAL: return apply(c, OP_EQUAL, left, right, ALL_SCALARS);
    case AST_OPERATOR_NOT_EQUAL: return apply(c, OP_NOT_EQUAL, left, right, ALL_SCALARS);
    case AST_OPERATOR_LESS: return apply(c, OP_LESS, left, right, NUMBERS);
    case AST_OPERATOR_LESS_EQUAL: return apply(c, OP_LESS_EQUAL, left, right, NUMBERS);
    case AST_OPERATOR_GREATER: return apply(c, OP_LESS, right, left, NUMBERS);
    case AST_OPERATOR_GREATER_EQUAL: return apply(c, OP_LESS_EQUAL, right, left, NUMBERS);
    case AST_OPERATOR_NEGATE:
    case AST_OPERATOR_NOT:
    case AST_OPERATOR_AND:
    case AST_OPERATOR_OR:
    case AST_OPERATOR_RANGE: break;
    }
    compiler_bug(c->b->position, "`%s` is no operator on two values", ast_operator_spelling(operation));
}

// ---- Conversions ----

Datum *operator_convert(Checker *c, Datum *datum, Datum *type) {
    if (!require_data(c, datum)) return NULL;
    if (type->kind != DATUM_LEAF || datum->kind == DATUM_EMPTY)
        return type_conform(c, datum, datum_splice(c, type, 0, datum->shape));
    if (!require_elements(c, datum, ALL_SCALARS)) return NULL;
    return datum->untyped ? untyped_convert(c, datum, type->scalar) : elementwise_convert(c, datum, type->scalar);
}

Datum *operator_as_size(Checker *c, Datum *datum) {
    datum = elementwise_convert(c, untyped_settle(c, require_scalar(c, datum, INTEGERS)), I64);
    if (!datum || datum->size) return datum;
    int64_t number;
    Size size = datum->is_constant && value_as_integer(datum->value, &number)
                    ? size_constant(c, number)
                    : size_unknown(c, datum->value, datum->value->name, datum->level);
    struct Datum result = *datum;
    result.size = arena_copy(c->arena, &size, sizeof size);
    return datum_create(c, result);
}
