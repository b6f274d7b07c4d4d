// Proves that a polynomial is never negative, by eliminating its unknowns from the newest to the oldest. Each is
// replaced with a bound from a fact or from its own definition, until ranges settle the matter:
//
//     n - 1 - (i + k) >= 0?     k <= t - 1   leaves  n - t - i
//                               i <= n - t   leaves  0
#include "analysis/integers_internal.h"

enum { FUEL = 300 }; // steps for one question

typedef struct {
    Integers *integers;
    Arena *arena; // for one question
    Point point;
    int fuel;
} Prover;

static bool prove(Prover *prover, Polynomial goal);

static bool coefficients_below(Polynomial polynomial, int bits) {
    for (int i = 0; i < polynomial.count; i++) {
        int64_t coefficient = polynomial.terms[i].coefficient;
        if (coefficient >= INT64_C(1) << bits || coefficient <= -(INT64_C(1) << bits)) return false;
    }
    return !polynomial.too_large;
}

// Small enough that products of a factor and a polynomial, summed, cannot wrap a coefficient.
static bool is_modest(Polynomial polynomial) { return coefficients_below(polynomial, 34); }

static bool is_modest_factor(Polynomial polynomial) { return coefficients_below(polynomial, 20); }

// One unknown of a goal. `factor` is its factor there, times `sign` so that it is not negative.
typedef struct {
    Polynomial goal, factor;
    int unknown, sign;
} Step;

// With a fact in which the unknown has the factor `sign * scale`, for a positive `scale`, it is enough that
// `scale * goal + (scale - 1) - factor * fact >= 0`, in which the unknown cancels. The goal is an integer, hence the
// slack.
static bool prove_by_fact(Prover *prover, const Step *step, Polynomial fact) {
    Arena *arena = prover->arena;
    Polynomial scale, rest;
    if (!is_modest(fact)) return false;
    polynomial_split(arena, fact, step->unknown, &scale, &rest);
    scale = polynomial_scale(arena, scale, step->sign);
    if (!is_modest_factor(scale) || polynomial_mentions(scale, step->unknown)) return false;
    Polynomial slack = polynomial_offset(arena, scale, -1);
    if (!prove(prover, slack)) return false;
    Polynomial scaled = polynomial_add(arena, polynomial_multiply(arena, scale, step->goal), slack);
    return prove(prover, polynomial_subtract(arena, scaled, polynomial_multiply(arena, step->factor, fact)));
}

// Takes `bound` for the unknown: an upper one if its sign is negative, else a lower one.
static bool prove_by_bound(Prover *prover, const Step *step, Polynomial bound) {
    Arena *arena = prover->arena;
    Polynomial gap = polynomial_subtract(arena, polynomial_unknown(arena, step->unknown), bound);
    return is_modest(bound) && prove_by_fact(prover, step, polynomial_scale(arena, gap, step->sign));
}

static bool prove_by_value(Prover *prover, const Step *step, const Value *bound, int offset) {
    Integers *integers = prover->integers;
    if (!is_exact(integers, bound, prover->point)) return false;
    return prove_by_bound(prover, step, polynomial_offset(prover->arena, integers_polynomial(integers, bound), offset));
}

static bool prove_at_least(Prover *prover, const Value *value, int least) {
    Integers *integers = prover->integers;
    if (!is_exact(integers, value, prover->point)) return false;
    Polynomial polynomial = integers_polynomial(integers, value);
    return is_modest(polynomial) && prove(prover, polynomial_offset(prover->arena, polynomial, -least));
}

// `q = x / d` means `d * q <= x <= d * q + d - 1`.
static bool prove_by_quotient(Prover *prover, const Step *step, const Value *x, Polynomial divisor) {
    Integers *integers = prover->integers;
    Arena *arena = prover->arena;
    if (!is_exact(integers, x, prover->point) || !is_modest(integers_polynomial(integers, x))) return false;
    Polynomial whole = polynomial_multiply(arena, divisor, polynomial_unknown(arena, step->unknown));
    Polynomial left = polynomial_subtract(arena, integers_polynomial(integers, x), whole);
    return prove_by_fact(
        prover, step, step->sign < 0 ? left : polynomial_offset(arena, polynomial_subtract(arena, divisor, left), -1));
}

static bool prove_by_definition(Prover *prover, const Step *step) {
    Integers *integers = prover->integers;
    const Op *op = integers_unknown(integers, step->unknown)->op;
    if (!op || op->operands.count == 0) return false;
    if (op->opcode == OP_FILTER) return step->sign < 0 && prove_by_value(prover, step, op_operand(op, 0), 0);
    if (op->operands.count < 2) return false;
    const Value *x = op_operand(op, op->operands.count - 2), *y = op_operand(op, op->operands.count - 1);
    if (op->opcode == (step->sign < 0 ? OP_MIN : OP_MAX))
        return prove_by_value(prover, step, x, 0) || prove_by_value(prover, step, y, 0);
    if (op->opcode == OP_MIN || op->opcode == OP_MAX || op->opcode == OP_SELECT)
        return prove_by_value(prover, step, x, 0) && prove_by_value(prover, step, y, 0);

    int64_t count;
    if (op->opcode == OP_SHIFT_RIGHT && value_as_integer(y, &count) && count >= 0 && count < 20)
        return prove_by_quotient(prover, step, x, polynomial_constant(prover->arena, INT64_C(1) << count));
    if ((op->opcode != OP_DIVIDE && op->opcode != OP_REMAINDER) || !prove_at_least(prover, y, 1)) return false;
    if (op->opcode == OP_DIVIDE) return prove_by_quotient(prover, step, x, integers_polynomial(integers, y));
    if (step->sign > 0) return prove_by_bound(prover, step, (Polynomial){0});
    return prove_by_value(prover, step, y, -1) || (prove_at_least(prover, x, 0) && prove_by_value(prover, step, x, 0));
}

static bool prove_by_range(Prover *prover, const Step *step) {
    Integers *integers = prover->integers;
    Range range = range_anywhere(integers, integers_unknown(integers, step->unknown));
    Wide bound = step->sign < 0 ? range.high : range.low;
    return bound <= INT64_MAX && prove_by_bound(prover, step, polynomial_constant(prover->arena, (int64_t)bound));
}

static bool prove(Prover *prover, Polynomial goal) {
    Integers *integers = prover->integers;
    Range range = range_of_polynomial(integers, goal, NULL);
    if (range.low >= 0) return true;
    if (range.high < 0 || !is_modest(goal) || prover->fuel-- <= 0) return false;

    Step step = {goal, .unknown = polynomial_highest_unknown(goal), .sign = 1};
    Polynomial rest;
    polynomial_split(prover->arena, goal, step.unknown, &step.factor, &rest);
    if (!is_modest_factor(step.factor) || polynomial_mentions(step.factor, step.unknown)) return false;
    if (!prove(prover, step.factor)) {
        step.sign = -1;
        step.factor = polynomial_scale(prover->arena, step.factor, -1);
        if (!prove(prover, step.factor)) return false;
    }
    Facts facts = facts_about(integers, step.unknown, prover->point);
    LIST_EACH (fact, facts)
        if (prove_by_fact(prover, &step, fact)) return true;
    return prove_by_definition(prover, &step) || prove_by_range(prover, &step);
}

static bool prove_difference(Integers *integers, Polynomial low, int gap, Polynomial high, Point point) {
    if (!is_modest(low) || !is_modest(high)) return false;
    Prover prover = {integers, arena_create(), point, FUEL};
    bool holds = prove(&prover, polynomial_offset(prover.arena, polynomial_subtract(prover.arena, high, low), -gap));
    arena_destroy(prover.arena);
    return holds;
}

bool integers_prove_order(Integers *integers, const Value *x, int gap, const Value *y, Point point) {
    Range first = integers_range(integers, x, point), second = integers_range(integers, y, point);
    if (first.high + gap <= second.low) return true;
    if (first.low + gap > second.high || !is_exact(integers, x, point) || !is_exact(integers, y, point)) return false;
    return prove_difference(integers, integers_polynomial(integers, x), gap, integers_polynomial(integers, y), point);
}

// A polynomial that lies between 0 and a size has not wrapped, whatever its range suggests.
bool integers_prove_within(Integers *integers, const Value *index, const Value *size, Point point) {
    Range range = integers_range(integers, index, point);
    if (range.low >= 0 && range.high < integers_range(integers, size, point).low) return true;
    Polynomial polynomial = integers_polynomial(integers, index);
    return is_exact(integers, size, point) && prove_difference(integers, (Polynomial){0}, 0, polynomial, point) &&
           prove_difference(integers, polynomial, 1, integers_polynomial(integers, size), point);
}

static bool prove_comparison(Integers *integers, const Op *op, bool truth, Point point) {
    const Value *x = op_operand(op, 0), *y = op_operand(op, 1);
    if (!scalar_is_integer(value_scalar(x))) return false;
    if (!op_has(op, TRAIT_COMMUTES))
        return integers_prove_order(integers, truth ? x : y, (op->opcode == OP_LESS) == truth, truth ? y : x, point);
    if ((op->opcode == OP_EQUAL) != truth)
        return integers_prove_order(integers, x, 1, y, point) || integers_prove_order(integers, y, 1, x, point);
    return integers_same(integers, x, y) ||
           (integers_prove_order(integers, x, 0, y, point) && integers_prove_order(integers, y, 0, x, point));
}

// Whether the condition is `0 <= index && index < size`, and holds.
static bool prove_bounds(Integers *integers, const Op *both, Point point) {
    for (int i = 0; i < 2; i++) {
        const Op *start = value_op(op_operand(both, i), OP_LESS_EQUAL),
                 *end = value_op(op_operand(both, 1 - i), OP_LESS);
        if (start && end && value_equals(op_operand(start, 0), 0) && op_operand(start, 1) == op_operand(end, 0))
            return integers_prove_within(integers, op_operand(end, 0), op_operand(end, 1), point);
    }
    return false;
}

static bool prove_condition(Integers *integers, const Value *condition, bool truth, Point point, int depth) {
    const Op *op = condition->op;
    if (!op || depth == 0) return false;
    if (op->opcode == OP_CONSTANT) return value_equals(condition, truth);
    if (op->opcode == OP_NOT) return prove_condition(integers, op_operand(op, 0), !truth, point, depth - 1);
    if (op_has(op, TRAIT_COMPARES)) return prove_comparison(integers, op, truth, point);
    if (op->opcode != OP_AND && op->opcode != OP_OR) return false;
    if (op->opcode == OP_AND && truth && prove_bounds(integers, op, point)) return true;
    bool needs_both = (op->opcode == OP_AND) == truth;
    if (prove_condition(integers, op_operand(op, 0), truth, point, depth - 1) != needs_both) return !needs_both;
    return prove_condition(integers, op_operand(op, 1), truth, point, depth - 1);
}

bool integers_prove(Integers *integers, const Value *condition, bool truth, Point point) {
    for (const Region *region = point.region; region->owner; region = region_parent(region)) {
        const Op *owner = region->owner;
        bool skipped = region->depth >= point.skip_from && region->depth < point.skip_end;
        if (!skipped && owner->opcode == OP_IF && op_operand(owner, 0) == condition)
            return truth == (region == owner->regions[0]);
    }
    return prove_condition(integers, condition, truth, point, 6);
}
