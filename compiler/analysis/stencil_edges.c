// Runs a turn of a stencil loop once for each combination of places, on symbols. An index is a number near the first
// cell, the size less a number near the last, and in the interior an unknown that keeps its distance from both.
//
//                          i = 0       interior     i = n - 1
//     max(i - 1, 0) - i    0           -1           -1
//     (i + 1) % n - i      1           1            1 - n, which is 1 round the end
//     i + 1 < n            true        true         false
#include "analysis/stencil.h"

#include <stdlib.h>
#include <string.h>

// Within these, and with sizes below 2^48, no i64 wraps.
#define LARGEST_FACTOR INT64_C(1024)
#define LARGEST_NUMBER (INT64_C(1) << 40)
#define ENDLESS ((Wide)1 << 100)

// An i64 or a `bool`: `indices * (the index of index_axis) + sizes * (the size of size_axis) + number`.
typedef struct {
    bool is_known;
    int index_axis, size_axis;
    int64_t indices, sizes, number;
} Symbol;

typedef struct {
    Stencil *stencil;
    Integers *integers;
    Arena *arena;
    SPARSE(Symbol) symbols; // by id
    Marks is_studied; // by id: that a value from outside has its symbol, or that a read is in bounds at every place
    Symbol sizes[MAX_RANK], indices[MAX_RANK];
    int64_t least_sizes[MAX_RANK];
    int places[MAX_RANK];
    const char *obstacle;
} Tracer;

// ---- Symbols ----

static const Symbol unknown = {0};

static Symbol symbol_of_number(int64_t number) {
    return (Symbol){number >= -LARGEST_NUMBER && number <= LARGEST_NUMBER, .number = number};
}

static bool is_number(Symbol x) { return x.is_known && !x.indices && !x.sizes; }

// `x + factor * y`.
static Symbol add_scaled(Symbol x, int64_t factor, Symbol y) {
    if (!x.is_known || !y.is_known || llabs(factor) > LARGEST_FACTOR) return unknown;
    if ((x.indices && y.indices && x.index_axis != y.index_axis) || (x.sizes && y.sizes && x.size_axis != y.size_axis))
        return unknown;
    Symbol sum = symbol_of_number(x.number + factor * y.number);
    sum.index_axis = x.indices ? x.index_axis : y.index_axis;
    sum.size_axis = x.sizes ? x.size_axis : y.size_axis;
    sum.indices = x.indices + factor * y.indices;
    sum.sizes = x.sizes + factor * y.sizes;
    return llabs(sum.indices) > LARGEST_FACTOR || llabs(sum.sizes) > LARGEST_FACTOR ? unknown : sum;
}

static Symbol difference(Symbol x, Symbol y) { return add_scaled(x, -1, y); }
static Symbol multiple(int64_t factor, Symbol x) { return add_scaled(symbol_of_number(0), factor, x); }

// The extremes lie at either end of the interior of the least size, or else go on as the size grows.
static Range bounds_of(const Tracer *tracer, Symbol x) {
    if (is_number(x)) return (Range){x.number, x.number};
    int axis = x.indices ? x.index_axis : x.size_axis;
    bool grows = !is_number(tracer->sizes[axis]);
    if (!x.is_known || (x.sizes && (!grows || x.size_axis != tracer->sizes[axis].size_axis)))
        return (Range){-ENDLESS, ENDLESS};
    Wide size = tracer->least_sizes[axis], first = tracer->stencil->axes[axis].studied, last = size - 1 - first;
    Wide rest = x.sizes * size + x.number;
    bool falls = grows && (x.sizes < 0 || x.sizes + x.indices < 0);
    bool rises = grows && (x.sizes > 0 || x.sizes + x.indices > 0);
    return (Range){falls ? -ENDLESS : rest + x.indices * (x.indices < 0 ? last : first),
                   rises ? ENDLESS : rest + x.indices * (x.indices < 0 ? first : last)};
}

// Whether `x + gap <= y`.
static Symbol in_order(const Tracer *tracer, Symbol x, int gap, Symbol y) {
    Range room = bounds_of(tracer, difference(y, x));
    return room.low >= gap || room.high < gap ? symbol_of_number(room.low >= gap) : unknown;
}

static bool is_truth(Symbol x, bool truth) { return is_number(x) && x.number == truth; }

static Symbol negation(Symbol x) { return difference(symbol_of_number(1), x); }

static Symbol conjunction(Symbol x, Symbol y) {
    return is_truth(x, false) || is_truth(y, true) ? x : is_truth(y, false) || is_truth(x, true) ? y : unknown;
}

static Symbol equality(const Tracer *tracer, Symbol x, Symbol y) {
    return conjunction(in_order(tracer, x, 0, y), in_order(tracer, y, 0, x));
}

static Symbol choice(Symbol condition, Symbol yes, Symbol no) {
    return is_truth(condition, false)                                      ? no
           : is_truth(condition, true) || is_truth(difference(yes, no), 0) ? yes
                                                                           : unknown;
}

static bool is_within(const Tracer *tracer, Symbol x, Symbol size) {
    return is_truth(conjunction(in_order(tracer, symbol_of_number(0), 0, x), in_order(tracer, x, 1, size)), true);
}

static Symbol extreme(const Tracer *tracer, Symbol x, Symbol y, bool is_least) {
    if (is_truth(in_order(tracer, x, 0, y), true)) return is_least ? x : y;
    return is_truth(in_order(tracer, y, 0, x), true) ? (is_least ? y : x) : unknown;
}

static Symbol remainder_of(const Tracer *tracer, Symbol x, Symbol divisor) {
    for (int times = -2; times <= 2; times++)
        if (is_within(tracer, add_scaled(x, times, divisor), divisor)) return add_scaled(x, times, divisor);
    return unknown;
}

// ---- Ops ----

static Symbol symbol_of(Tracer *tracer, const Value *value);

static Symbol evaluate_logic(Opcode opcode, Symbol x, Symbol y) {
    if (opcode == OP_NOT) return negation(x);
    if (opcode == OP_AND) return conjunction(x, y);
    return opcode == OP_OR ? negation(conjunction(negation(x), negation(y))) : unknown;
}

static Symbol evaluate(Tracer *tracer, const Op *op) {
    Opcode opcode = op->opcode;
    Scalar scalar = value_scalar(op_result(op));
    if ((scalar != I64 && scalar != BOOL) || !op_has(op, TRAIT_PURE)) return unknown;
    Symbol x = symbol_of(tracer, op_operand(op, 0));
    Symbol y = op->operands.count > 1 ? symbol_of(tracer, op_operand(op, 1)) : unknown;
    if (opcode == OP_SELECT) return choice(x, y, symbol_of(tracer, op_operand(op, 2)));
    if (opcode == OP_LESS || opcode == OP_LESS_EQUAL) return in_order(tracer, x, opcode == OP_LESS, y);
    if (opcode == OP_EQUAL) return equality(tracer, x, y);
    if (opcode == OP_NOT_EQUAL) return negation(equality(tracer, x, y));
    if (scalar == BOOL) return evaluate_logic(opcode, x, y);
    if (opcode == OP_CONVERT) return x;
    if (opcode == OP_ADD || opcode == OP_SUBTRACT) return add_scaled(x, opcode == OP_ADD ? 1 : -1, y);
    if (opcode == OP_NEGATE) return multiple(-1, x);
    if (opcode == OP_MULTIPLY)
        return is_number(y) ? multiple(y.number, x) : is_number(x) ? multiple(x.number, y) : unknown;
    if (opcode == OP_ABS) return extreme(tracer, x, multiple(-1, x), false);
    if (opcode == OP_MIN || opcode == OP_MAX) return extreme(tracer, x, y, opcode == OP_MIN);
    return opcode == OP_REMAINDER ? remainder_of(tracer, x, y) : unknown;
}

static Symbol symbol_from_outside(Tracer *tracer, const Value *value) {
    int64_t number;
    if (value_scalar(value) != I64 && value_scalar(value) != BOOL) return unknown;
    if (value_as_integer(value, &number)) return symbol_of_number(number);
    for (int axis = 0; value_scalar(value) == I64 && axis < tracer->stencil->space.count; axis++) {
        Polynomial size = integers_polynomial(tracer->integers, tracer->stencil->space.items[axis]);
        Polynomial rest = polynomial_subtract(tracer->arena, integers_polynomial(tracer->integers, value), size);
        if (polynomial_as_constant(rest, &number)) return add_scaled(tracer->sizes[axis], 1, symbol_of_number(number));
    }
    return value->op && op_has(value->op, TRAIT_PURE) ? evaluate(tracer, value->op) : unknown;
}

static Symbol symbol_of(Tracer *tracer, const Value *value) {
    if (!SPARSE_AT(tracer->is_studied, value->id) && !op_encloses(tracer->stencil->loop, value->region)) {
        SPARSE_AT(tracer->symbols, value->id) = symbol_from_outside(tracer, value);
        SPARSE_AT(tracer->is_studied, value->id) = true;
    }
    return SPARSE_AT(tracer->symbols, value->id);
}

static Outcomes *outcomes_of(Tracer *tracer, const Op *op) {
    Outcomes **outcomes = &SPARSE_AT(tracer->stencil->outcomes, op->id);
    if (!*outcomes) *outcomes = memset(ARENA_NEW(tracer->arena, Outcomes), OUTCOME_UNREACHED, sizeof(Outcomes));
    return *outcomes;
}

// Gives whether the op has had no other outcome at this place of the axis.
static bool record(Tracer *tracer, const Op *op, int axis, int outcome) {
    int8_t *at = &outcomes_of(tracer, op)->at[axis][FARTHEST_PLACE + tracer->places[axis]];
    *at = (int8_t)(*at == OUTCOME_UNREACHED || *at == outcome ? outcome : OUTCOME_VARIES);
    return *at != OUTCOME_VARIES;
}

static int offset_of(Tracer *tracer, const Value *index, int axis) {
    const int turns[] = {0, 1, -1};
    Symbol distance = difference(symbol_of(tracer, index), tracer->indices[axis]);
    for (int i = 0; i < COUNT_OF(turns); i++) {
        Symbol offset = add_scaled(distance, turns[i], tracer->sizes[axis]);
        if (!is_number(offset) || llabs(offset.number) > tracer->stencil->axes[axis].studied) continue;
        tracer->stencil->axes[axis].wraps |= turns[i] != 0;
        return (int)offset.number;
    }
    return OUTCOME_VARIES;
}

// A cell whose neighbours are stale computes nonsense, so a read must be safe by more than the program's good will.
static void trace_other_read(Tracer *tracer, const Op *read) {
    Values shape = value_shape(op_operand(read, 0));
    bool is_proved = true, is_safe = true;
    SPARSE_AT(tracer->stencil->outcomes, read->id) = NULL;
    for (int axis = 0; axis < shape.count && !SPARSE_AT(tracer->is_studied, read->id); axis++) {
        const Value *index = op_operand(read, 1 + axis);
        bool holds_anywhere = integers_prove_within(tracer->integers, index, shape.items[axis], point_before(read));
        is_proved &= holds_anywhere;
        is_safe &= holds_anywhere || is_within(tracer, symbol_of(tracer, index), symbol_of(tracer, shape.items[axis]));
    }
    SPARSE_AT(tracer->is_studied, read->id) = is_proved;
    if (!is_safe) tracer->obstacle = "an index may be out of bounds";
}

static void trace_read(Tracer *tracer, const Op *read) {
    Stencil *stencil = tracer->stencil;
    const Value *array = op_operand(read, 0);
    int side = values_find(stencil->sides, array);
    if (read->parent->owner == stencil->loop || (side < 0 && !op_encloses(stencil->loop, array->region))) {
        trace_other_read(tracer, read);
        return;
    }
    bool is_near = true;
    for (int axis = 0; axis < stencil->space.count; axis++)
        is_near &= record(tracer, read, axis, offset_of(tracer, op_operand(read, 1 + axis), axis));
    if (!is_near && side >= 0) stencil->sides.items[side] = stencil->sides.items[--stencil->sides.count];
    if (!is_near && side < 0) tracer->obstacle = "a read is not at a short, fixed distance from its cell";
}

static void trace_lookup(Tracer *tracer, const Op *lookup) {
    if (SPARSE_AT(tracer->is_studied, lookup->id)) return;
    Range index = integers_range(tracer->integers, op_operand(lookup, 0), point_before(lookup));
    if (index.low < 0 || index.high >= lookup->table->count) tracer->obstacle = "an index may be out of bounds";
    SPARSE_AT(tracer->is_studied, lookup->id) = true;
}

static void trace_region(Tracer *tracer, const Region *region);

static void trace_branch(Tracer *tracer, const Op *op) {
    Symbol condition = symbol_of(tracer, op_operand(op, 0));
    if (!is_truth(condition, false)) trace_region(tracer, op->regions[0]);
    if (!is_truth(condition, true)) trace_region(tracer, op->regions[1]);
    LIST_EACH (result, op->results)
        SPARSE_AT(tracer->symbols, result->id) =
            choice(condition, symbol_of(tracer, op->regions[0]->yields.items[result->place]),
                   symbol_of(tracer, op->regions[1]->yields.items[result->place]));
}

static void trace_op(Tracer *tracer, const Op *op) {
    if (op->opcode == OP_MAP) {
        LIST_EACH (index, op->regions[0]->parameters)
            SPARSE_AT(tracer->symbols, index->id) = tracer->indices[index->place];
        trace_region(tracer, op->regions[0]);
    } else if (op->opcode == OP_IF) {
        trace_branch(tracer, op);
    } else if (op->opcode == OP_INDEX) {
        trace_read(tracer, op);
    } else if (op->opcode == OP_LOOKUP) {
        trace_lookup(tracer, op);
    } else if (op->opcode == OP_CHECK) {
        if (!is_truth(symbol_of(tracer, op_operand(op, 0)), true)) tracer->obstacle = "a check in it may fail";
    } else {
        Symbol result = SPARSE_AT(tracer->symbols, op_result(op)->id) = evaluate(tracer, op);
        for (int axis = 0; op_has(op, TRAIT_COMPARES) && axis < tracer->stencil->space.count; axis++)
            record(tracer, op, axis, is_number(result) ? (int)result.number : OUTCOME_VARIES);
    }
}

static void trace_region(Tracer *tracer, const Region *region) {
    EACH_OP (op, region)
        if (!tracer->obstacle) trace_op(tracer, op);
}

// ---- Places ----

static void trace_places(Tracer *tracer, int axis) {
    if (axis == tracer->stencil->space.count) {
        trace_region(tracer, tracer->stencil->loop->regions[0]);
        return;
    }
    int studied = tracer->stencil->axes[axis].studied;
    for (int place = -studied; place <= studied; place++) {
        tracer->places[axis] = place;
        tracer->indices[axis] = place == INTERIOR ? (Symbol){true, .index_axis = axis, .indices = 1}
                                : place > 0       ? symbol_of_number(place - 1)
                                                  : add_scaled(tracer->sizes[axis], 1, symbol_of_number(place));
        trace_places(tracer, axis + 1);
    }
}

// Axes of one size share a symbol, and what is assumed of it.
static void name_size(Tracer *tracer, int axis) {
    const Stencil *stencil = tracer->stencil;
    for (int other = stencil->space.count - 1; other >= 0; other--) {
        if (!integers_same(tracer->integers, stencil->space.items[axis], stencil->space.items[other])) continue;
        tracer->sizes[axis] = (Symbol){true, .size_axis = other, .sizes = 1};
        if (tracer->least_sizes[axis] <= 2 * stencil->axes[other].studied)
            tracer->least_sizes[axis] = 2 * stencil->axes[other].studied + 1;
    }
    if (value_as_integer(stencil->space.items[axis], &tracer->least_sizes[axis]))
        tracer->sizes[axis] = symbol_of_number(tracer->least_sizes[axis]);
}

// A field has no buffer within a pass, so even a read that no place reaches must count as one of a nearby cell.
static bool enrol_read(const Op *op, void *context) {
    Tracer *tracer = context;
    if (op->opcode == OP_INDEX && op_encloses(tracer->stencil->loop, op_operand(op, 0)->region))
        outcomes_of(tracer, op);
    return false;
}

const char *stencil_trace(Stencil *stencil) {
    const Function *function = stencil->function;
    Arena *arena = function->arena;
    Tracer tracer = {stencil, stencil->integers, arena, {sparse_create(arena)}, {sparse_create(arena)}};
    for (int axis = 0; axis < stencil->space.count; axis++) name_size(&tracer, axis);
    region_any(stencil->loop->regions[0], enrol_read, &tracer);
    int sides;
    do { // again once a side is dropped, since its reads must then be shown to be safe
        sides = stencil->sides.count;
        for (int axis = 0; axis < stencil->space.count; axis++) stencil->axes[axis].wraps = false;
        trace_places(&tracer, 0);
    } while (stencil->sides.count < sides);
    return tracer.obstacle;
}
