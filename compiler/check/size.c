#include "check/size.h"

#include "check/advice.h"

typedef struct Unknown {
    const char *name; // NULL if it has none
    Value *value;
    int level;
    uint64_t bound; // of its magnitude
    bool is_natural;
    bool of_entry; // a size variable of the entry

    // For a quotient, remainder, minimum or maximum, which can be built again wherever its operands are in scope.
    bool is_derived;
    Opcode opcode;
    Size operands[2];

    // For an inner size of a `map`'s result: what it is unless the `map` is empty.
    const Polynomial *nominal;
} Unknown;

#define ARGUMENT_BOUND (UINT64_C(1) << 48)

static Unknown *unknown_at(const Checker *c, const Term *term, int place) {
    return c->unknowns.items[term->unknowns[place]]; // NOLINT(clang-analyzer-security.ArrayBound): degrees are limited
}

#define EACH_TERM(term, polynomial)                                                                                    \
    for (const Term *term = (polynomial).terms; (polynomial).count && term < (polynomial).terms + (polynomial).count;  \
         term++)

// ---- Shapes ----

Shape shape_join(Checker *c, Shape first, Shape second) {
    Shape shape = {ARENA_ARRAY(c->arena, Size, first.count + second.count), first.count + second.count};
    for (int i = 0; i < shape.count; i++)
        shape.items[i] = i < first.count ? first.items[i] : second.items[i - first.count];
    c->work += shape.count / 4;
    return shape;
}

Values shape_values(Checker *c, Shape shape) {
    Values values = {0};
    LIST_EACH (size, shape) LIST_PUSH(c->arena, values, size.is_any ? NULL : size_value(c, size));
    return values;
}

int64_t shape_constant_count(Shape shape) {
    int64_t count = 1, number;
    LIST_EACH (size, shape) {
        if (!size_as_constant(size, &number) || number < 0) return -1;
        if (__builtin_mul_overflow(count, number, &count)) count = INT64_MAX;
    }
    return count;
}

// ---- What is known of a size ----

bool size_as_constant(Size size, int64_t *number) {
    return !size.is_any && polynomial_as_constant(size.polynomial, number);
}

bool size_equal(Size x, Size y) { return !x.is_any && !y.is_any && polynomial_equal(x.polynomial, y.polynomial); }

int size_level(const Checker *c, Size size) {
    int level = 0;
    EACH_TERM (term, size.polynomial)
        for (int i = 0; i < term->degree; i++)
            if (unknown_at(c, term, i)->level > level) level = unknown_at(c, term, i)->level;
    return level;
}

static uint64_t bound_of(const Checker *c, Size size) {
    uint64_t total = 0;
    EACH_TERM (term, size.polynomial) {
        uint64_t product = term->coefficient < 0 ? -(uint64_t)term->coefficient : (uint64_t)term->coefficient;
        for (int i = 0; i < term->degree; i++)
            if (__builtin_mul_overflow(product, unknown_at(c, term, i)->bound, &product)) return UINT64_MAX;
        if (__builtin_add_overflow(total, product, &total)) return UINT64_MAX;
    }
    return total;
}

static bool may_wrap(const Checker *c, Size size) { return bound_of(c, size) > INT64_MAX; }

static uint64_t wrapped_bound_of(const Checker *c, Size size) {
    return may_wrap(c, size) ? INT64_MAX : bound_of(c, size);
}

static bool has_natural_terms(const Checker *c, Size size) {
    EACH_TERM (term, size.polynomial) {
        if (term->coefficient < 0) return false;
        for (int i = 0; i < term->degree; i++)
            if (!unknown_at(c, term, i)->is_natural) return false;
    }
    return true;
}

// Whether its form alone shows that it is not negative.
static bool is_natural(const Checker *c, Size size) { return has_natural_terms(c, size) && !may_wrap(c, size); }

// ---- Making sizes ----

Size size_constant(Checker *c, int64_t number) {
    return (Size){polynomial_constant(c->arena, number), .is_checked = number >= 0};
}

static Size add_unknown(Checker *c, Unknown unknown) {
    LIST_PUSH(c->arena, c->unknowns, arena_copy(c->arena, &unknown, sizeof unknown));
    c->work++;
    return (Size){polynomial_unknown(c->arena, c->unknowns.count - 1)};
}

Size size_unknown(Checker *c, Value *value, const char *name, int level) {
    const Op *conversion = value_op(value, OP_CONVERT);
    Scalar from = conversion ? value_scalar(op_operand(conversion, 0)) : I64;
    bool is_narrow = !scalar_is_float(from) && scalar_bytes(from) < 8;
    return add_unknown(c, (Unknown){name, value, level, is_narrow ? UINT32_MAX : INT64_MAX});
}

Size size_measured(Checker *c, Value *value, int level) {
    return size_checked(c, add_unknown(c, (Unknown){NULL, value, level, INT64_MAX, .is_natural = true}));
}

Size size_of_argument(Checker *c, Value *value, const char *name, bool of_entry) {
    return size_checked(c, add_unknown(c, (Unknown){name, value, 0, ARGUMENT_BOUND, true, of_entry}));
}

static uint64_t larger_bound(const Checker *c, Size x, Size y) {
    uint64_t first = wrapped_bound_of(c, x), second = wrapped_bound_of(c, y);
    return first > second ? first : second;
}

Size size_between(Checker *c, Value *value, const char *name, Size low, Size high) {
    return add_unknown(c, (Unknown){name, value, c->depth, larger_bound(c, low, high)});
}

static int higher_level(const Checker *c, Size x, Size y) {
    int first = size_level(c, x), second = size_level(c, y);
    return first > second ? first : second;
}

static Size derive(Checker *c, Opcode opcode, Size x, Size y) {
    // Operands are older than what is derived from them, so the search can stop at the newest of theirs.
    int newest_x = polynomial_highest_unknown(x.polynomial), newest_y = polynomial_highest_unknown(y.polynomial);
    for (int i = c->unknowns.count - 1; i > newest_x && i > newest_y; i--) {
        const Unknown *old = c->unknowns.items[i];
        if (old->is_derived && old->opcode == opcode && size_equal(old->operands[0], x) &&
            size_equal(old->operands[1], y))
            return (Size){polynomial_unknown(c->arena, i)};
    }
    bool natural = opcode == OP_MAX ? is_natural(c, x) || is_natural(c, y) : is_natural(c, x) && is_natural(c, y);
    return add_unknown(c, (Unknown){.level = higher_level(c, x, y),
                                    .bound = larger_bound(c, x, y),
                                    .is_natural = natural,
                                    .is_derived = true,
                                    .opcode = opcode,
                                    .operands = {x, y}});
}

bool size_combine(Checker *c, Opcode opcode, Size x, Size y, Size *result) {
    int64_t first, second;
    if (opcode == OP_ADD) {
        *result = (Size){polynomial_add(c->arena, x.polynomial, y.polynomial)};
    } else if (opcode == OP_SUBTRACT) {
        *result = size_as_constant(y, &second) && second == 0
                      ? x
                      : (Size){polynomial_subtract(c->arena, x.polynomial, y.polynomial)};
    } else if (opcode == OP_MULTIPLY) {
        if (x.polynomial.count * y.polynomial.count > POLYNOMIAL_MAX_TERMS) return false;
        *result = (Size){polynomial_multiply(c->arena, x.polynomial, y.polynomial)};
    } else if (opcode != OP_DIVIDE && opcode != OP_REMAINDER && opcode != OP_MIN && opcode != OP_MAX) {
        return false;
    } else if (size_as_constant(x, &first) && size_as_constant(y, &second) &&
               (second || opcode == OP_MIN || opcode == OP_MAX)) {
        Constant operands[] = {constant_of_integer(I64, first), constant_of_integer(I64, second)};
        *result = size_constant(c, (int64_t)constant_integer(constant_evaluate(opcode, I64, operands)));
    } else {
        *result = derive(c, opcode, x, y);
    }
    c->work += result->polynomial.count / 2;
    return !result->polynomial.too_large;
}

Size size_compute(Checker *c, Opcode opcode, Size x, Size y) {
    Size result;
    if (size_combine(c, opcode, x, y, &result)) return result;
    Value *first = size_value(c, x), *second = size_value(c, y);
    return size_unknown(c, build_binary(c->b, opcode, first, second), NULL, higher_level(c, x, y));
}

// ---- Sizes as IR ----

static bool is_built(const Checker *c, const Unknown *unknown) {
    return unknown->value && region_encloses(unknown->value->region, c->b->region);
}

// Derived unknowns can nest without limit, so the ones that `last` needs are found with a stack of our own.
static Value *unknown_value(Checker *c, Unknown *last) {
    LIST(Unknown *) pending = {0};
    if (last->is_derived && !is_built(c, last)) LIST_PUSH(c->arena, pending, last);
    while (pending.count) {
        Unknown *top = pending.items[pending.count - 1];
        int count = pending.count;
        for (int side = 0; side < 2; side++)
            EACH_TERM (term, top->operands[side].polynomial)
                for (int i = 0; i < term->degree; i++) {
                    Unknown *needed = unknown_at(c, term, i);
                    if (needed->is_derived && !is_built(c, needed)) LIST_PUSH(c->arena, pending, needed);
                }
        if (pending.count > count) continue;
        Value *x = size_value(c, top->operands[0]), *y = size_value(c, top->operands[1]);
        top->value = build_binary(c->b, top->opcode, x, y);
        pending.count--;
    }
    return last->value;
}

static Value *term_value(Checker *c, const Term *term, int64_t coefficient) {
    Value *product = build_size(c->b, 1);
    for (int i = term->degree - 1; i >= 0; i--)
        product = build_binary(c->b, OP_MULTIPLY, product, unknown_value(c, unknown_at(c, term, i)));
    return build_binary(c->b, OP_MULTIPLY, product, build_size(c->b, coefficient));
}

// As a person would write it: what is added, then what is subtracted, then the constant.
Value *size_value(Checker *c, Size size) {
    Value *total = build_size(c->b, 0);
    EACH_TERM (term, size.polynomial)
        if (term->degree && term->coefficient > 0)
            total = build_binary(c->b, OP_ADD, total, term_value(c, term, term->coefficient));
    EACH_TERM (term, size.polynomial)
        if (term->degree && term->coefficient < 0)
            total = build_binary(c->b, OP_SUBTRACT, total, term_value(c, term, (int64_t)-(uint64_t)term->coefficient));
    return build_binary(c->b, OP_ADD, total, build_size(c->b, polynomial_constant_term(size.polynomial)));
}

// ---- Sizes in messages ----

static const char *describe(Checker *c, Size size, int detail);

static const char *describe_operand(Checker *c, Size size, int detail) {
    const char *text = describe(c, size, detail);
    return size.polynomial.count > 1 ? arena_format(c->arena, "(%s)", text) : text;
}

static const char *describe_unknown(Checker *c, const Unknown *unknown, int detail) {
    if (unknown->nominal && detail) return describe_operand(c, (Size){*unknown->nominal}, detail - 1);
    if (!unknown->is_derived || !detail) return unknown->name ? unknown->name : "?";
    const Size *operands = unknown->operands;
    if (unknown->opcode == OP_MIN || unknown->opcode == OP_MAX)
        return arena_format(c->arena, "%s(%s, %s)", op_infos[unknown->opcode].name,
                            describe(c, operands[0], detail - 1), describe(c, operands[1], detail - 1));
    return arena_format(c->arena, "(%s %s %s)", describe_operand(c, operands[0], detail - 1),
                        unknown->opcode == OP_DIVIDE ? "/" : "%", describe_operand(c, operands[1], detail - 1));
}

static const char *append_term(Checker *c, const char *text, const Term *term, int detail) {
    bool negative = term->coefficient < 0;
    uint64_t magnitude = negative ? -(uint64_t)term->coefficient : (uint64_t)term->coefficient;
    text = arena_format(c->arena, "%s%s", text, *text ? (negative ? " - " : " + ") : (negative ? "-" : ""));
    if (magnitude != 1 || !term->degree)
        text = arena_format(c->arena, "%s%llu%s", text, (unsigned long long)magnitude, term->degree ? " * " : "");
    for (int i = term->degree - 1; i >= 0; i--)
        text =
            arena_format(c->arena, "%s%s%s", text, describe_unknown(c, unknown_at(c, term, i), detail), i ? " * " : "");
    return text;
}

// `detail` is how many derived unknowns deep it is still spelled out.
static const char *describe(Checker *c, Size size, int detail) {
    if (size.is_any) return "_";
    if (size.polynomial.count > 8) return "?";
    const char *text = "";
    EACH_TERM (term, size.polynomial)
        if (term->degree) text = append_term(c, text, term, detail);
    EACH_TERM (term, size.polynomial)
        if (!term->degree) text = append_term(c, text, term, detail);
    return *text ? text : "0";
}

const char *size_describe(Checker *c, Size size) { return describe(c, size, 2); }

// ---- Sizes of arrays ----

Size size_arising_here(const Checker *c, Size size) {
    if (!size.origin) size.origin = c->b->position;
    return size;
}

Size size_checked(Checker *c, Size size) {
    int64_t number;
    const Position *origin = size_arising_here(c, size).origin;
    // Nothing runs after a check that always fails, but the IR there must still have no negative size.
    if (size_as_constant(size, &number))
        size = size_constant(c, number < 0 ? 0 : number);
    else if (!size.is_checked)
        size = (Size){size.polynomial, .is_checked = true, .depth = c->depth};
    size.origin = origin;
    return size;
}

static Value *build_is_natural(Builder *b, Value *value) {
    return build_binary(b, OP_LESS_EQUAL, build_size(b, 0), value);
}

Size size_require_natural(Checker *c, Size size) {
    if (!size.is_checked && !is_natural(c, size)) {
        Value *value = size_value(c, size);
        build_check(c->b, CHECK_ALWAYS, build_is_natural(c->b, value), "the size {} is negative", VALUES(value));
    }
    return size_checked(c, size);
}

Size size_of_range(Checker *c, Size low, Size high) {
    Builder *b = c->b;
    Size length = size_compute(c, OP_SUBTRACT, high, low);
    if (may_wrap(c, length) && low.polynomial.count) {
        Value *from = size_value(c, low), *to = size_value(c, high);
        Value *grows = build_binary(b, OP_LESS, from, to);
        Value *is_positive = build_binary(b, OP_LESS, build_size(b, 0), size_value(c, length));
        build_check(b, CHECK_BOUNDS, build_binary(b, OP_EQUAL, grows, is_positive),
                    "the ends of the range {}..{} are too far apart", VALUES(from, to));
    }
    if (length.is_checked || has_natural_terms(c, length)) return size_require_natural(c, length);
    return size_checked(c, size_compute(c, OP_MAX, length, size_constant(c, 0)));
}

Size size_sum(Checker *c, Size x, Size y) {
    Size sum = size_compute(c, OP_ADD, x, y);
    if (may_wrap(c, sum) || bound_of(c, x) > INT64_MAX - wrapped_bound_of(c, y)) {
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
    if (__builtin_mul_overflow(bound_of(c, x), bound_of(c, y), &bound) || bound > INT64_MAX) {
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
    return is_natural(c, size) ? value : build_binary(c->b, OP_MAX, value, build_size(c->b, 0));
}

// The checks in the body of an empty `map` never run, and a size that would have failed them counts as 0.
Size size_leave_map(Checker *c, Size size) {
    if (size.depth <= c->depth) return size;
    size.is_checked = false;
    int budget = 256;
    Value *value = size_value(c, size), *defined = build_is_defined(c->b, value, &budget);
    if (value_equals(defined, true) && is_natural(c, size)) return size_checked(c, size);

    Polynomial nominal = nominal_of(c, size);
    Value *natural = build_at_least_zero(c, size);
    Unknown unknown = {.value = build_select(c->b, defined, natural, build_size(c->b, 0)),
                       .level = size_level(c, size),
                       .bound = wrapped_bound_of(c, size),
                       .is_natural = true,
                       .nominal = arena_copy(c->arena, &nominal, sizeof nominal)};
    return size_checked(c, add_unknown(c, unknown));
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
