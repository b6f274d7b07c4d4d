// Numeric ranges of values and of polynomials.
#include "analysis/integers_internal.h"

// Bounds saturate here. That is far outside every type, and leaves room to add.
#define UNBOUNDED ((Wide)1 << 100)

static Wide smaller(Wide x, Wide y) { return x < y ? x : y; }

static Wide larger(Wide x, Wide y) { return x > y ? x : y; }

static Wide saturated_product(Wide x, Wide y) {
    Wide product;
    if (__builtin_mul_overflow(x, y, &product)) return (x < 0) == (y < 0) ? UNBOUNDED : -UNBOUNDED;
    return larger(-UNBOUNDED, smaller(product, UNBOUNDED));
}

bool range_holds(Range outer, Range inner) { return outer.low <= inner.low && inner.high <= outer.high; }

Range range_union(Range x, Range y) { return (Range){smaller(x.low, y.low), larger(x.high, y.high)}; }

static Range range_scale(Range x, Wide factor) {
    Wide first = saturated_product(x.low, factor), second = saturated_product(x.high, factor);
    return (Range){smaller(first, second), larger(first, second)};
}

static Range range_product(Range x, Range y) { return range_union(range_scale(x, y.low), range_scale(x, y.high)); }

static Range range_sum(Range x, Range y) {
    return (Range){x.low <= -UNBOUNDED || y.low <= -UNBOUNDED ? -UNBOUNDED : smaller(x.low + y.low, UNBOUNDED),
                   x.high >= UNBOUNDED || y.high >= UNBOUNDED ? UNBOUNDED : larger(x.high + y.high, -UNBOUNDED)};
}

static Wide floor_quotient(Wide x, Wide y) { return x / y - (x % y < 0); }

Range range_of_type(Scalar scalar) { return (Range){scalar_lowest(scalar), scalar_highest(scalar)}; }

static Range range_of_division(Opcode opcode, Range x, Range y, Range any) {
    if (y.low < 0) return any;
    Wide least = larger(y.low, 1), most = larger(y.high, 1); // a divisor of 0 counts as 1
    if (opcode == OP_REMAINDER) return (Range){0, x.low >= 0 ? smaller(x.high, most - 1) : most - 1};
    return (Range){floor_quotient(x.low, x.low < 0 ? least : most), floor_quotient(x.high, x.high < 0 ? most : least)};
}

static Range range_of_bits(Opcode opcode, Range x, Range y, Range any) {
    if (opcode == OP_AND && (x.low >= 0 || y.low >= 0))
        return (Range){0, smaller(x.low >= 0 ? x.high : any.high, y.low >= 0 ? y.high : any.high)};
    if (x.low < 0 || y.low < 0) return any;
    if (opcode == OP_SHIFT_RIGHT) return (Range){x.low >> smaller(y.high, 64), x.high >> smaller(y.low, 64)};
    Wide ones = 0;
    while (ones < larger(x.high, y.high)) ones = 2 * ones + 1;
    return (Range){0, ones};
}

// The result may exceed `any`, the range of the type, which then means that the op can wrap.
static Range range_of_binary(Opcode opcode, Range x, Range y, Range any) {
    if (opcode == OP_ADD) return range_sum(x, y);
    if (opcode == OP_SUBTRACT) return range_sum(x, range_scale(y, -1));
    if (opcode == OP_MULTIPLY) return range_product(x, y);
    if (opcode == OP_MIN) return (Range){smaller(x.low, y.low), smaller(x.high, y.high)};
    if (opcode == OP_MAX) return (Range){larger(x.low, y.low), larger(x.high, y.high)};
    if (opcode == OP_DIVIDE || opcode == OP_REMAINDER) return range_of_division(opcode, x, y, any);
    if (opcode == OP_AND || opcode == OP_OR || opcode == OP_XOR || opcode == OP_SHIFT_RIGHT)
        return range_of_bits(opcode, x, y, any);
    return any;
}

static Range range_of_table(const Op *lookup) {
    Range range = {UNBOUNDED, -UNBOUNDED};
    for (int i = 0; i < lookup->table->count; i++) {
        Wide item = constant_integer((Constant){value_scalar(op_result(lookup)), lookup->table->bits[i]});
        range = range_union(range, (Range){item, item});
    }
    return range;
}

static Range below(Integers *integers, const Value *size) {
    return (Range){0, larger(range_anywhere(integers, size).high - 1, 0)};
}

static Range range_of_parameter(Integers *integers, const Value *value, Range any) {
    const Op *owner = value->region->owner;
    bool has_indices =
        op_has(owner, TRAIT_PARALLEL) && (value->region == owner->regions[0] || value->region == owner->regions[2]);
    int indices = owner->opcode == OP_FOR ? 1 : has_indices ? op_space(owner).count : 0;
    return value->place < indices ? below(integers, op_operand(owner, value->place)) : any;
}

static bool is_a_size_of_a_sibling(const Value *value) {
    LIST_EACH (sibling, value->op ? value->op->results : value->region->parameters)
        if (values_find(value_shape(sibling), value) >= 0) return true;
    return false;
}

static Range range_by_definition(Integers *integers, const Value *value, Range any) {
    const Op *op = value->op;
    if (op && op->opcode == OP_FILTER) return (Range){0, range_anywhere(integers, op_operand(op, 0)).high};
    if (is_a_size_of_a_sibling(value)) return (Range){0, any.high};
    if (!op) return range_of_parameter(integers, value, any);

    Opcode opcode = op->opcode;
    if (opcode == OP_CONSTANT)
        return (Range){constant_integer(value_constant(value)), constant_integer(value_constant(value))};
    if (opcode == OP_SIZE_ARGUMENT) return (Range){0, (Wide)1 << 48};
    if (opcode == OP_PROCESSORS) return (Range){1, 1 << 20};
    if (opcode == OP_WORKER) return (Range){0, 1 << 20};
    if (opcode == OP_THREAD) return (Range){0, region_kernel(op->parent)->kernel->threads - 1};
    if (opcode == OP_BLOCK)
        return (Range){0, smaller(below(integers, op_operand(region_kernel(op->parent), 0)).high, INT32_MAX)};
    if (opcode == OP_LOOKUP) return range_of_table(op);
    if (opcode == OP_POPCOUNT || opcode == OP_CLZ || opcode == OP_CTZ) return (Range){0, 64};
    if (opcode == OP_SELECT)
        return range_union(range_anywhere(integers, op_operand(op, 1)), range_anywhere(integers, op_operand(op, 2)));
    if (!op_has(op, TRAIT_PURE) || op_has(op, TRAIT_COMPARES) || scalar_is_float(value_scalar(op_operand(op, 0))))
        return any;

    Range x = range_anywhere(integers, op_operand(op, 0));
    if (opcode == OP_CONVERT || opcode == OP_BITCAST) return x;
    if (opcode == OP_NEGATE) return range_scale(x, -1);
    if (opcode == OP_ABS) return (Range){0, larger(x.high, -x.low)};
    return op->operands.count == 2 ? range_of_binary(opcode, x, range_anywhere(integers, op_operand(op, 1)), any) : any;
}

Range range_anywhere(Integers *integers, const Value *value) {
    Knowledge *known = knowledge_of(integers, value->id);
    if (!known->has_range) {
        Range any = range_of_type(value_scalar(value)), range = range_by_definition(integers, value, any);
        known->range = range_holds(any, range) ? range : any;
        known->has_range = true;
    }
    return known->range;
}

static Range range_of_terms(Integers *integers, Polynomial polynomial, const Point *point, int depth);

// A fact `factor * unknown + rest >= 0` bounds the unknown by the highest value of `rest`.
static Range narrow_by_fact(Integers *integers, Range range, int unknown, Polynomial fact, const Point *point,
                            int depth);

// What is known of its operands at a point may bound a `min` or `max` that has no bound elsewhere.
static Range narrow_by_operands(Integers *integers, Range range, const Value *value, const Point *point, int depth) {
    const Op *op = value->op;
    Range any = range_of_type(value_scalar(value)), of[2];
    if (!op || (op->opcode != OP_MIN && op->opcode != OP_MAX) || (range.low > any.low && range.high < any.high))
        return range;
    for (int i = 0; i < 2; i++) {
        of[i] = range_of_terms(integers, integers_polynomial(integers, op_operand(op, i)), point, depth);
        if (!range_holds(any, of[i])) of[i] = any;
    }
    Range here = range_of_binary(op->opcode, of[0], of[1], any);
    return (Range){larger(range.low, here.low), smaller(range.high, here.high)};
}

static Range range_of_unknown(Integers *integers, int unknown, const Point *point, int depth) {
    const Value *value = integers_unknown(integers, unknown);
    Range range = range_anywhere(integers, value);
    if (!point || depth == 0) return range;
    Facts facts = facts_about(integers, unknown, *point);
    LIST_EACH (fact, facts) range = narrow_by_fact(integers, range, unknown, fact, point, depth - 1);
    return narrow_by_operands(integers, range, value, point, depth - 1);
}

static Range range_of_terms(Integers *integers, Polynomial polynomial, const Point *point, int depth) {
    if (polynomial.too_large) return (Range){-UNBOUNDED, UNBOUNDED};
    Range sum = {0, 0};
    for (int i = 0; i < polynomial.count; i++) {
        const Term *term = &polynomial.terms[i];
        Range product = {term->coefficient, term->coefficient};
        for (int j = 0; j < term->degree; j++)
            product = range_product(product, range_of_unknown(integers, term->unknowns[j], point, depth));
        sum = range_sum(sum, product);
    }
    return sum;
}

static Range narrow_by_fact(Integers *integers, Range range, int unknown, Polynomial fact, const Point *point,
                            int depth) {
    Polynomial rest = {fact.terms, fact.count - 1};
    const Term *last = &fact.terms[rest.count];
    if (last->degree != 1 || polynomial_highest_unknown(rest) == unknown) return range;
    Wide most = range_of_terms(integers, rest, point, depth).high;
    if (most >= UNBOUNDED) return range;
    if (last->coefficient > 0) return (Range){larger(range.low, -floor_quotient(most, last->coefficient)), range.high};
    return (Range){range.low, smaller(range.high, floor_quotient(most, -(Wide)last->coefficient))};
}

Range range_of_polynomial(Integers *integers, Polynomial polynomial, const Point *point) {
    return range_of_terms(integers, polynomial, point, 2);
}

bool is_exact(Integers *integers, const Value *value, Point point) {
    Polynomial polynomial = integers_polynomial(integers, value);
    Range any = range_of_type(value_scalar(value)), range = range_of_polynomial(integers, polynomial, NULL);
    return range_holds(any, range) || range_holds(any, range_of_polynomial(integers, polynomial, &point));
}

Range integers_range(Integers *integers, const Value *value, Point point) {
    facts_gather(integers, point);
    Range range = range_anywhere(integers, value);
    if (!is_exact(integers, value, point)) return range;
    Range here = range_of_polynomial(integers, integers_polynomial(integers, value), &point);
    return (Range){larger(range.low, here.low), smaller(range.high, here.high)};
}
