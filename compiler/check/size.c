// Sizes as polynomials: their unknowns, what is known of them, and their values in the IR.
#include "check/size_internal.h"

#define ARGUMENT_BOUND (UINT64_C(1) << 48)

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

uint64_t size_bound(const Checker *c, Size size) {
    uint64_t total = 0;
    EACH_TERM (term, size.polynomial) {
        uint64_t product = term->coefficient < 0 ? -(uint64_t)term->coefficient : (uint64_t)term->coefficient;
        for (int i = 0; i < term->degree; i++)
            if (__builtin_mul_overflow(product, unknown_at(c, term, i)->bound, &product)) return UINT64_MAX;
        if (__builtin_add_overflow(total, product, &total)) return UINT64_MAX;
    }
    return total;
}

bool size_may_wrap(const Checker *c, Size size) { return size_bound(c, size) > INT64_MAX; }

uint64_t size_wrapped_bound(const Checker *c, Size size) {
    return size_may_wrap(c, size) ? INT64_MAX : size_bound(c, size);
}

bool size_has_natural_terms(const Checker *c, Size size) {
    EACH_TERM (term, size.polynomial) {
        if (term->coefficient < 0) return false;
        for (int i = 0; i < term->degree; i++)
            if (!unknown_at(c, term, i)->is_natural) return false;
    }
    return true;
}

// Whether its form alone shows that it is not negative.
bool size_is_natural(const Checker *c, Size size) { return size_has_natural_terms(c, size) && !size_may_wrap(c, size); }

// ---- Making sizes ----

Size size_constant(Checker *c, int64_t number) {
    return (Size){polynomial_constant(c->arena, number), .is_checked = number >= 0};
}

Size size_add_unknown(Checker *c, Unknown unknown) {
    LIST_PUSH(c->arena, c->unknowns, arena_copy(c->arena, &unknown, sizeof unknown));
    c->work++;
    return (Size){polynomial_unknown(c->arena, c->unknowns.count - 1)};
}

Size size_unknown(Checker *c, Value *value, const char *name, int level) {
    const Op *conversion = value_op(value, OP_CONVERT);
    Scalar from = conversion ? value_scalar(op_operand(conversion, 0)) : I64;
    bool is_narrow = !scalar_is_float(from) && scalar_bytes(from) < 8;
    return size_add_unknown(c, (Unknown){name, value, level, is_narrow ? UINT32_MAX : INT64_MAX});
}

Size size_measured(Checker *c, Value *value, int level) {
    return size_checked(c, size_add_unknown(c, (Unknown){NULL, value, level, INT64_MAX, .is_natural = true}));
}

Size size_of_argument(Checker *c, Value *value, const char *name, bool of_entry) {
    return size_checked(c, size_add_unknown(c, (Unknown){name, value, 0, ARGUMENT_BOUND, true, of_entry}));
}

static uint64_t larger_bound(const Checker *c, Size x, Size y) {
    uint64_t first = size_wrapped_bound(c, x), second = size_wrapped_bound(c, y);
    return first > second ? first : second;
}

Size size_between(Checker *c, Value *value, const char *name, Size low, Size high) {
    return size_add_unknown(c, (Unknown){name, value, c->depth, larger_bound(c, low, high)});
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
    bool natural = opcode == OP_MAX ? size_is_natural(c, x) || size_is_natural(c, y)
                                    : size_is_natural(c, x) && size_is_natural(c, y);
    return size_add_unknown(c, (Unknown){.level = higher_level(c, x, y),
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

// ---- Where a size was checked ----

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
