#include "check/untyped.h"

#include "check/elementwise.h"

#include <math.h>

// ---- Constants ----

static Datum *with_untyped(Checker *c, Datum *leaf, Untyped untyped) {
    struct Datum result = *leaf;
    result.untyped = arena_copy(c->arena, &untyped, sizeof untyped);
    return datum_create(c, result);
}

static void *fail_out_of_range(Checker *c) {
    return checker_fail(c, "an integer constant must lie between -2^63 and 2^64 - 1");
}

Datum *untyped_integer(Checker *c, Wide number, bool lost_remainder) {
    if (number < INT64_MIN || number > UINT64_MAX) return fail_out_of_range(c);
    Untyped untyped = {number, number, (double)number, (double)number, lost_remainder};
    Datum leaf = {DATUM_LEAF, .scalar = I64, .is_constant = true, .value = build_integer(c->b, I64, number)};
    return with_untyped(c, &leaf, untyped);
}

Datum *untyped_float(Checker *c, double number) {
    double finite = isfinite(number) ? number : 0;
    Datum leaf = {DATUM_LEAF, .scalar = F64, .is_constant = true, .value = build_float(c->b, F64, number)};
    return with_untyped(c, &leaf, (Untyped){.largest = finite, .smallest = finite});
}

static bool is_integer_constant(Datum *datum) {
    return datum_is_scalar(datum) && datum->untyped && datum->is_constant && datum->scalar == I64;
}

// The type that the low bits in the carrier stand for.
static Scalar exact_scalar(Datum *leaf) {
    return leaf->scalar == I64 && leaf->untyped->highest > INT64_MAX ? U64 : leaf->scalar;
}

static Wide integer_of(Datum *leaf) {
    return constant_integer((Constant){exact_scalar(leaf), value_constant(leaf->value).bits});
}

// Whatever overflows a Wide is far outside the range of constants, so any such number stands in for it.
static const Wide TOO_LARGE = (Wide)1 << 100;

static Wide multiply(Wide x, Wide y) {
    Wide product;
    return __builtin_mul_overflow(x, y, &product) ? TOO_LARGE : product;
}

static Wide power(Wide base, Wide exponent) {
    Wide result = 1;
    // A higher power overflows too, unless the base is -1, 0 or 1.
    for (Wide left = exponent > 66 ? 66 + exponent % 2 : exponent; left > 0; left--) result = multiply(result, base);
    return result;
}

static Wide divide_down(Wide x, Wide y) { return x / y - (x % y != 0 && (x < 0) != (y < 0)); }

static bool fold_arithmetic(Opcode opcode, Wide x, Wide y, Wide *result) {
    int count = y < 0 || y > 65 ? 65 : (int)y;
    // clang-format off
    if (opcode == OP_ADD) *result = x + y;
    else if (opcode == OP_SUBTRACT) *result = x - y;
    else if (opcode == OP_MULTIPLY) *result = multiply(x, y);
    else if (opcode == OP_DIVIDE) *result = divide_down(x, y);
    else if (opcode == OP_REMAINDER) *result = x - y * divide_down(x, y);
    else if (opcode == OP_POW_INTEGER) *result = power(x, y);
    else if (opcode == OP_NEGATE) *result = -x;
    else if (opcode == OP_ABS) *result = x < 0 ? -x : x;
    else if (opcode == OP_MIN) *result = x < y ? x : y;
    else if (opcode == OP_MAX) *result = x > y ? x : y;
    else if (opcode == OP_AND) *result = x & y;
    else if (opcode == OP_OR) *result = x | y;
    else if (opcode == OP_XOR) *result = x ^ y;
    else if (opcode == OP_NOT) *result = ~x;
    else if (opcode == OP_SHIFT_LEFT) *result = y < 0 ? 0 : multiply(x, (Wide)1 << count);
    else if (opcode == OP_SHIFT_RIGHT) *result = x >> count;
    else if (opcode == OP_EQUAL) *result = x == y;
    else if (opcode == OP_NOT_EQUAL) *result = x != y;
    else if (opcode == OP_LESS) *result = x < y;
    else if (opcode == OP_LESS_EQUAL) *result = x <= y;
    else return false;
    // clang-format on
    return true;
}

bool untyped_fold(Checker *c, Opcode opcode, Data operands, Datum **result) {
    bool lost = false;
    LIST_EACH (operand, operands) {
        if (!is_integer_constant(operand)) return false;
        lost |= operand->untyped->lost_remainder;
    }
    Wide x = integer_of(operands.items[0]), y = integer_of(operands.items[operands.count - 1]), number;
    if ((opcode == OP_DIVIDE || opcode == OP_REMAINDER) && y == 0)
        *result = checker_fail(c, "integer division by zero");
    else if (opcode == OP_POW_INTEGER && y < 0)
        *result = checker_fail(c, "an integer cannot be raised to the negative power %lld", (long long)y);
    else if (!fold_arithmetic(opcode, x, y, &number))
        return false;
    else if (op_infos[opcode].traits & TRAIT_COMPARES)
        *result = datum_constant(c, build_bool(c->b, number));
    else
        *result = untyped_integer(c, number, lost || (opcode == OP_DIVIDE && x % y != 0));
    return true;
}

// ---- Messages ----

static const char *show_integer(Checker *c, Wide number) {
    return arena_format(c->arena, "%s%llu", number < 0 ? "-" : "", (unsigned long long)(number < 0 ? -number : number));
}

const char *untyped_describe(Checker *c, Datum *leaf) {
    if (datum_rank(leaf)) return leaf->scalar == F64 ? "{untyped float}" : "{untyped integer}";
    if (!leaf->is_constant) return leaf->scalar == F64 ? "an untyped float" : "an untyped integer";
    if (leaf->scalar == I64) return arena_format(c->arena, "the integer %s", show_integer(c, integer_of(leaf)));
    double number = constant_float(value_constant(leaf->value));
    return arena_format(c->arena, number == trunc(number) && fabs(number) < 1e6 ? "the float %.1f" : "the float %g",
                        number);
}

void *untyped_fail_empty(Checker *c) { return checker_fail(c, "`[]` must meet a type, as in `let a: [0]f32 = [];`"); }

// ---- Taking a type ----

bool untyped_require_whole(Checker *c, Datum *leaf) {
    if (!leaf->untyped || !leaf->untyped->lost_remainder) return true;
    return checker_fail(c, "this float would come from an integer division that drops a remainder; "
                           "write `1.0 / 2` and not `1 / 2`");
}

static bool require_integer_fit(Checker *c, Wide number, Scalar scalar) {
    if (number >= scalar_lowest(scalar) && number <= scalar_highest(scalar)) return true;
    return checker_fail(c, "the constant %s does not fit %s", show_integer(c, number), scalar_name(scalar));
}

static bool require_float_fit(Checker *c, double number, Scalar scalar) {
    double rounded = constant_float(constant_of_float(scalar, number));
    if (number == 0 || (rounded != 0 && isfinite(rounded))) return true;
    return checker_fail(c, "the constant %g becomes %s in %s", number, rounded == 0 ? "zero" : "infinite",
                        scalar_name(scalar));
}

static bool require_fit(Checker *c, Datum *leaf, Scalar scalar) {
    const Untyped *untyped = leaf->untyped;
    if (scalar_is_float(scalar))
        return require_float_fit(c, untyped->largest, scalar) && require_float_fit(c, untyped->smallest, scalar);
    if (scalar == BOOL || leaf->scalar == F64)
        return checker_fail(c, "expected %s, found %s", scalar_name(scalar), datum_describe(c, leaf));
    return require_integer_fit(c, untyped->lowest, scalar) && require_integer_fit(c, untyped->highest, scalar);
}

Datum *untyped_convert(Checker *c, Datum *leaf, Scalar scalar) {
    Scalar exact = exact_scalar(leaf);
    if (scalar_is_float(scalar) && !(untyped_require_whole(c, leaf) && require_fit(c, leaf, exact))) return NULL;
    struct Datum carried = *leaf;
    carried.untyped = NULL;
    Datum *result = datum_create(c, carried);
    return elementwise_convert(c, scalar_is_float(scalar) ? elementwise_convert(c, result, exact) : result, scalar);
}

static Datum *give_leaf(Checker *c, Datum *leaf, Datum *type) {
    if (type && datum_is_untyped(type)) {
        Datum *carried = leaf->scalar == I64 && type->scalar == F64 ? untyped_convert(c, leaf, F64) : leaf;
        return carried ? with_untyped(c, carried, *type->untyped) : NULL;
    }
    Scalar scalar = type && type->kind == DATUM_LEAF ? type->scalar : leaf->scalar == F64 ? F32 : I64;
    return require_fit(c, leaf, scalar) ? untyped_convert(c, leaf, scalar) : NULL;
}

static Size any_to_zero(Checker *c, Datum *datum, int axis, Size size, void *context) {
    (void)datum, (void)axis, (void)context;
    return size.is_any ? size_constant(c, 0) : size_require_natural(c, size);
}

static Datum *give_empty(Checker *c, Datum *empty, Datum *type) {
    if (type && type->kind == DATUM_EMPTY) return empty;
    if (!type || datum_has_any(type) || type->kind == DATUM_FUNCTION || type->kind == DATUM_NOTHING)
        return untyped_fail_empty(c);
    type = datum_splice(c, type, datum_rank(empty), empty->shape);
    if (!(type = datum_resize(c, type, type, any_to_zero, NULL))) return NULL;
    Values values = {0};
    Data leaves = datum_leaves(c, type);
    LIST_EACH (leaf, leaves)
        LIST_PUSH(c->arena, values, build_empty(c->b, type_array(leaf->scalar, shape_values(c, leaf->shape))));
    return datum_with_values(c, type, values);
}

static bool have_as_many_fields(Datum *x, Datum *y) {
    return x->kind == DATUM_TUPLE && y->kind == DATUM_TUPLE && x->fields.count == y->fields.count;
}

Datum *untyped_give(Checker *c, Datum *datum, Datum *type) {
    if (!datum) return NULL;
    if (datum->kind == DATUM_EMPTY) return give_empty(c, datum, type);
    if (datum_is_untyped(datum)) return give_leaf(c, datum, type);
    if (datum->kind != DATUM_TUPLE) return datum;
    Data fields = {0};
    for (int i = 0; i < datum->fields.count; i++) {
        Datum *field_type = type && have_as_many_fields(datum, type) ? type->fields.items[i] : NULL;
        LIST_PUSH(c->arena, fields, untyped_give(c, datum->fields.items[i], field_type));
    }
    return datum_tuple(c, datum->shape, fields, datum->record);
}

Datum *untyped_settle(Checker *c, Datum *datum) { return untyped_give(c, datum, NULL); }

Datum *untyped_make_exact(Checker *c, Datum *datum) {
    if (!datum || !datum_is_untyped(datum)) return untyped_settle(c, datum);
    return give_leaf(c, datum, datum_scalar_type(c, exact_scalar(datum)));
}

// ---- Meeting others ----

static Untyped merge(const Untyped *x, const Untyped *y) {
    bool x_is_nearer = y->smallest == 0 || (x->smallest != 0 && fabs(x->smallest) < fabs(y->smallest));
    return (Untyped){x->lowest < y->lowest ? x->lowest : y->lowest, x->highest > y->highest ? x->highest : y->highest,
                     fabs(x->largest) > fabs(y->largest) ? x->largest : y->largest,
                     x_is_nearer ? x->smallest : y->smallest, x->lost_remainder || y->lost_remainder};
}

static Datum *common_type(Checker *c, Datum *x, Datum *y) {
    if (x->kind == DATUM_EMPTY) return y;
    if (have_as_many_fields(x, y)) {
        struct Datum tuple = *x;
        tuple.fields = (Data){0};
        for (int i = 0; i < x->fields.count; i++)
            LIST_PUSH(c->arena, tuple.fields, common_type(c, x->fields.items[i], y->fields.items[i]));
        return datum_create(c, tuple);
    }
    if (!datum_is_untyped(x) || y->kind != DATUM_LEAF) return x;
    if (!y->untyped) return datum_create(c, (Datum){DATUM_LEAF, x->shape, .scalar = y->scalar});
    Datum type = {DATUM_LEAF, x->shape, .scalar = x->scalar == F64 ? F64 : y->scalar};
    return with_untyped(c, &type, merge(x->untyped, y->untyped));
}

Datum *untyped_common_type(Checker *c, Data data) {
    Datum *type = data.items[0];
    for (int i = 1; i < data.count; i++) type = common_type(c, type, data.items[i]);
    return type;
}

static bool give_all(Checker *c, Data data, Datum *type) {
    for (int i = 0; i < data.count; i++)
        if (!(data.items[i] = untyped_give(c, data.items[i], type))) return false;
    return true;
}

bool untyped_meet(Checker *c, Data data) { return give_all(c, data, untyped_common_type(c, data)); }

bool untyped_unite(Checker *c, Data data) { return untyped_meet(c, data) && give_all(c, data, NULL); }

bool untyped_enter(Checker *c, Data operands, bool as_floats, const Untyped **origin) {
    Datum *type = untyped_common_type(c, operands);
    *origin = datum_is_untyped(type) ? type->untyped : NULL;
    return give_all(c, operands, *origin ? datum_scalar_type(c, as_floats ? F64 : type->scalar) : type);
}

Datum *untyped_leave(Checker *c, Datum *result, const Untyped *origin) {
    if (!result || !origin || (result->scalar != I64 && result->scalar != F64)) return result;
    if (!result->is_constant || datum_rank(result))
        return with_untyped(c, result, (Untyped){.lost_remainder = origin->lost_remainder});
    Constant constant = value_constant(result->value);
    return result->scalar == F64 ? untyped_float(c, constant_float(constant))
                                 : untyped_integer(c, constant_integer(constant), origin->lost_remainder);
}
