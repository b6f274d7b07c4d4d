// What the language demands of sizes: that none is negative or overflows, and that two agree. Each demand is settled
// now if it can be, and else becomes a check.
#include "check/size_internal.h"

#include "check/advice.h"

// ---- Sizes of arrays ----

static Value *build_is_natural(Builder *b, Value *value) {
    return build_binary(b, OP_LESS_EQUAL, build_size(b, 0), value);
}

Size size_require_natural(Checker *c, Size size) {
    if (!size.is_checked && !size_is_natural(c, size)) {
        Value *value = size_value(c, size);
        build_check(c->b, CHECK_ALWAYS, build_is_natural(c->b, value), "the size {} is negative", VALUES(value));
    }
    return size_checked(c, size);
}

Size size_of_range(Checker *c, Size low, Size high) {
    Builder *b = c->b;
    Size length = size_compute(c, OP_SUBTRACT, high, low);
    if (size_may_wrap(c, length) && low.polynomial.count) {
        Value *from = size_value(c, low), *to = size_value(c, high);
        Value *grows = build_binary(b, OP_LESS, from, to);
        Value *is_positive = build_binary(b, OP_LESS, build_size(b, 0), size_value(c, length));
        build_check(b, CHECK_BOUNDS, build_binary(b, OP_EQUAL, grows, is_positive),
                    "the ends of the range {}..{} are too far apart", VALUES(from, to));
    }
    if (length.is_checked || size_has_natural_terms(c, length)) return size_require_natural(c, length);
    return size_checked(c, size_compute(c, OP_MAX, length, size_constant(c, 0)));
}

Size size_sum(Checker *c, Size x, Size y) {
    Size sum = size_compute(c, OP_ADD, x, y);
    if (size_may_wrap(c, sum) || size_bound(c, x) > INT64_MAX - size_wrapped_bound(c, y)) {
        Value *first = size_value(c, x), *second = size_value(c, y);
        build_check(c->b, CHECK_ALWAYS, build_is_natural(c->b, size_value(c, sum)),
                    "the sum of the sizes {} and {} is too large", VALUES(first, second));
    }
    return size_checked(c, sum);
}

static Size multiply_sizes(Checker *c, Size x, Size y) {
    Builder *b = c->b;
    Size product = size_compute(c, OP_MULTIPLY, x, y);
    uint64_t bound;
    if (__builtin_mul_overflow(size_bound(c, x), size_bound(c, y), &bound) || bound > INT64_MAX) {
        Value *first = size_value(c, x), *second = size_value(c, y);
        Value *wide = build_convert(b, U64, first);
        Value *high = build_binary(b, OP_MULTIPLY_HIGH, wide, build_convert(b, U64, second));
        Value *fits = build_binary(b, OP_EQUAL, high, build_integer(b, U64, 0));
        fits = build_binary(b, OP_AND, fits, build_is_natural(b, size_value(c, product)));
        build_check(b, CHECK_ALWAYS, fits, "the product of the sizes {} and {} is too large", VALUES(first, second));
    }
    return size_checked(c, product);
}

Size size_product(Checker *c, Shape shape) {
    Size product = shape.items[0];
    LIST_EACH (size, shape_from(shape, 1)) product = multiply_sizes(c, product, size);
    return product;
}

// Whether computing `value` divides by no zero. `budget` bounds the walk, which does not remember shared operands.
static Value *build_is_defined(Builder *b, const Value *value, int *budget) {
    const Op *op = value->op;
    Value *defined = build_bool(b, true);
    if (!op || !op_has(op, TRAIT_PURE) || --*budget < 0) return defined;
    if (op->opcode == OP_SELECT) {
        Value *yes = build_is_defined(b, op_operand(op, 1), budget),
              *no = build_is_defined(b, op_operand(op, 2), budget);
        defined = build_select(b, op_operand(op, 0), yes, no);
        return build_binary(b, OP_AND, defined, build_is_defined(b, op_operand(op, 0), budget));
    }
    LIST_EACH (operand, op->operands) defined = build_binary(b, OP_AND, defined, build_is_defined(b, operand, budget));
    Scalar scalar = value_scalar(value);
    if ((op->opcode != OP_DIVIDE && op->opcode != OP_REMAINDER) || scalar_is_float(scalar)) return defined;
    Value *divides = build_binary(b, OP_NOT_EQUAL, op_operand(op, 1), build_integer(b, scalar, 0));
    return build_binary(b, OP_AND, defined, divides);
}

static Polynomial nominal_of(Checker *c, Size size) {
    Polynomial total = {0};
    EACH_TERM (term, size.polynomial) {
        Polynomial product = polynomial_constant(c->arena, term->coefficient);
        for (int i = 0; i < term->degree; i++) {
            const Polynomial *nominal = unknown_at(c, term, i)->nominal;
            product = polynomial_multiply(c->arena, product,
                                          nominal ? *nominal : polynomial_unknown(c->arena, term->unknowns[i]));
        }
        total = polynomial_add(c->arena, total, product);
    }
    return total.too_large ? size.polynomial : total;
}

static Value *build_at_least_zero(Checker *c, Size size) {
    Value *value = size_value(c, size);
    return size_is_natural(c, size) ? value : build_binary(c->b, OP_MAX, value, build_size(c->b, 0));
}

// The checks in the body of an empty `map` never run, and a size that would have failed them counts as 0.
Size size_leave_map(Checker *c, Size size) {
    if (size.depth <= c->depth) return size;
    size.is_checked = false;
    int budget = 256;
    Value *value = size_value(c, size), *defined = build_is_defined(c->b, value, &budget);
    if (value_equals(defined, true) && size_is_natural(c, size)) return size_checked(c, size);

    Polynomial nominal = nominal_of(c, size);
    Value *natural = build_at_least_zero(c, size);
    Unknown unknown = {.value = build_select(c->b, defined, natural, build_size(c->b, 0)),
                       .level = size_level(c, size),
                       .bound = size_wrapped_bound(c, size),
                       .is_natural = true,
                       .nominal = arena_copy(c->arena, &nominal, sizeof nominal)};
    return size_checked(c, size_add_unknown(c, unknown));
}

// ---- Agreement ----

static bool is_of_entry(const Checker *c, Polynomial polynomial) {
    EACH_TERM (term, polynomial)
        for (int i = 0; i < term->degree; i++)
            if (!unknown_at(c, term, i)->of_entry) return false;
    return !polynomial.too_large;
}

// Later errors at the current position say where the size comes from.
static void note_origin(Checker *c, Size size, const char *called) {
    if (!size.origin) return;
    Span origin = position_for_user(size.origin)->span, here = position_for_user(c->b->position)->span;
    if (origin.source->is_library || (origin.source == here.source && origin.offset == here.offset)) return;
    const char *text = arena_format(c->arena, "%s comes from here", called);
    c->b->position = checker_remarked(c, c->b->position, (Remark){origin, text});
}

static void check_equal(Checker *c, Size actual, Size wanted, Value *(*build_wanted)(Checker *, Size)) {
    Value *first = size_value(c, actual), *second = build_wanted(c, wanted);
    const Position *before = c->b->position;
    note_origin(c, actual, "the first size");
    note_origin(c, wanted, "the second size");
    build_check(c->b, CHECK_ALWAYS, build_binary(c->b, OP_EQUAL, first, second), "the sizes {} and {} do not agree",
                VALUES(first, second));
    c->b->position = before;
}

static void refuse_sizes(Checker *c, Size actual, Size wanted) {
    if (c->failed) return;
    const char *first = size_describe(c, actual), *second = size_describe(c, wanted);
    const Position *before = c->b->position;
    note_origin(c, actual, arena_format(c->arena, "the size %s", first));
    note_origin(c, wanted, arena_format(c->arena, "the size %s", second));
    checker_fail(c, "the sizes %s and %s do not agree", first, second);
    c->b->position = before;
    advise_on_sizes(c, actual, wanted);
}

Size size_agree(Checker *c, Size actual, Size wanted) {
    if (wanted.is_any) return actual;
    if (size_equal(actual, wanted)) return wanted.is_checked && wanted.depth < actual.depth ? wanted : actual;

    Polynomial difference = polynomial_subtract(c->arena, nominal_of(c, actual), nominal_of(c, wanted));
    if (difference.count == 0 && !difference.too_large) {
        // They differ only where an empty `map` has turned a negative size into 0.
        check_equal(c, actual, wanted, build_at_least_zero);
        return wanted.is_checked ? wanted : actual;
    }
    if (is_of_entry(c, difference)) {
        refuse_sizes(c, actual, wanted);
        return actual;
    }
    check_equal(c, actual, wanted, size_value);
    return size_level(c, wanted) > size_level(c, actual) ? actual : size_checked(c, wanted);
}

bool size_is_firmer(const Checker *c, Size size, Size other) {
    int64_t number;
    if (size_as_constant(size, &number)) return !size_as_constant(other, &number);
    return size_level(c, size) < size_level(c, other);
}

Size size_agree_either(Checker *c, Size first, Size second) {
    size_agree(c, first, second);
    return size_is_firmer(c, second, first) ? second : first;
}
