#include "analysis/contraction.h"

#include "analysis/work.h"
#include "support/sparse.h"

// A bit for each axis of the `map`, and one for each reduction.
typedef unsigned Axes;
enum { ALONG_K = 1 << MAX_RANK, ALONG_ACROSS = 2 << MAX_RANK };

typedef struct {
    Arena *arena;
    SPARSE(Axes) axes; // by id: those that a value varies along
} Variation;

static void trace(Variation *variation, const Region *region) {
    EACH_OP (op, region) {
        Axes axes = 0;
        Values inputs = op_inputs(variation->arena, op);
        LIST_EACH (input, inputs) axes |= SPARSE_AT(variation->axes, input->id);
        LIST_EACH (result, op->results) SPARSE_AT(variation->axes, result->id) = axes;
    }
}

static Variation trace_nest(const Function *function, const Op *map, const Op *across, const Op *reduce) {
    Variation variation = {function->arena, {sparse_create(function->arena)}};
    LIST_EACH (index, map->regions[0]->parameters) SPARSE_AT(variation.axes, index->id) = 1U << index->place;
    trace(&variation, map->regions[0]);
    if (across) {
        LIST_EACH (index, across->regions[0]->parameters) SPARSE_AT(variation.axes, index->id) = ALONG_ACROSS;
        trace(&variation, across->regions[0]);
    }
    LIST_EACH (index, reduce->regions[0]->parameters) SPARSE_AT(variation.axes, index->id) = ALONG_K;
    trace(&variation, reduce->regions[0]);
    return variation;
}

static Axes axes_of(const Variation *variation, Values values) {
    Axes axes = 0;
    LIST_EACH (value, values) axes |= SPARSE_AT(variation->axes, value->id);
    return axes;
}

// The region's one op that repeats anything, if that is a `reduce`.
static const Op *only_reduce(const Region *region) {
    const Op *found = NULL;
    EACH_OP (op, region) {
        if (!op_contains_trait(op, TRAIT_REPEATS)) continue;
        if (found || op->opcode != OP_REDUCE) return NULL;
        found = op;
    }
    return found;
}

static bool stands_in_the_way(const Op *op, void *map) {
    if (op == map) return false;
    if (op->opcode == OP_PACK) return op->parent->owner != map || !array_is_made_of_scalars(op_result(op));
    if (op->opcode == OP_INDEX) return op_encloses(map, op_operand(op, 0)->region);
    return op_has(op, TRAIT_EFFECT) || op_gives_arrays(op);
}

static bool is_plain(const Op *map, const Op *reduce) {
    LIST_EACH (item, map->regions[0]->yields)
        if (value_is_array(item) && item->region != map->regions[0]) return false;
    return reduce && !op_any(map, stands_in_the_way, (void *)map) &&
           !region_contains_trait(reduce->regions[0], TRAIT_REPEATS) &&
           !region_contains_trait(reduce->regions[1], TRAIT_REPEATS);
}

// What a whole block must agree on: the sizes, the neutral element and the operator.
static Axes axes_of_frame(const Variation *variation, const Op *reduce) {
    return axes_of(variation, reduce->operands) |
           axes_of(variation, region_captures(variation->arena, reduce->regions[1]));
}

// The values that the ops in `mixed` and the yields take from the rest of the element.
static Values frontier_of(const Variation *variation, const Op *reduce, Ops mixed) {
    Values inputs = values_join(variation->arena, reduce->regions[0]->yields, NO_VALUES), frontier = {0};
    LIST_EACH (op, mixed) inputs = values_join(variation->arena, inputs, op_inputs(variation->arena, op));
    LIST_EACH (input, inputs) {
        bool is_mixed = false;
        LIST_EACH (op, mixed) is_mixed |= input->op == op;
        if (!is_mixed && SPARSE_AT(variation->axes, input->id) & ALONG_K && values_find(frontier, input) < 0)
            LIST_PUSH(variation->arena, frontier, input);
    }
    return frontier;
}

static bool reads_anything(Ops ops) {
    LIST_EACH (op, ops)
        if (op_contains(op, OP_INDEX)) return true;
    return false;
}

// ---- Contractions ----

// Two reads that each vary along an axis that the other lacks give the rows and the columns.
static bool find_sides(const Variation *variation, const Op *reduce, Axes last, Axes *rows, Axes *columns) {
    EACH_OP (first, reduce->regions[0]) {
        EACH_OP (second, reduce->regions[0]) {
            if (!op_contains(first, OP_INDEX) || !op_contains(second, OP_INDEX)) continue;
            Axes x = axes_of(variation, first->results), y = axes_of(variation, second->results);
            *rows = x & ~y;
            *columns = y & ~x;
            if (x & y & ALONG_K && *rows && *columns && !(*rows & last) && (last != ALONG_ACROSS || *columns == last))
                return true;
        }
    }
    return false;
}

bool contraction_study(const Function *function, const Op *map, Contraction *contraction) {
    Arena *arena = function->arena;
    const Op *outer = only_reduce(map->regions[0]), *inner = outer ? only_reduce(outer->regions[0]) : NULL;
    Contraction c = {map, inner ? outer : NULL, inner ? inner : outer};
    if (!is_plain(map, c.reduce)) return false;
    Variation variation = trace_nest(function, map, c.across, c.reduce);
    Axes rows, columns;
    if (!find_sides(&variation, c.reduce, c.across ? ALONG_ACROSS : 1U << (op_space(map).count - 1), &rows, &columns))
        return false;
    if ((axes_of_frame(&variation, c.reduce) | (c.across ? axes_of_frame(&variation, c.across) : 0)) & (rows | columns))
        return false;

    LIST_EACH (index, map->regions[0]->parameters) {
        Axes own = SPARSE_AT(variation.axes, index->id);
        Values *role = own & rows ? &c.rows : own & columns ? &c.columns : &c.batch;
        LIST_PUSH(arena, *role, index);
    }
    if (c.across) c.columns = c.across->regions[0]->parameters;
    EACH_OP (op, c.reduce->regions[0]) {
        Axes axes = axes_of(&variation, op->results);
        if (axes & rows && axes & columns) LIST_PUSH(arena, c.mixed, op);
    }
    Values operands = frontier_of(&variation, c.reduce, c.mixed);
    LIST_EACH (operand, operands) {
        Values *side = SPARSE_AT(variation.axes, operand->id) & columns ? &c.right : &c.left;
        LIST_PUSH(arena, *side, operand);
    }
    *contraction = c;
    return c.left.count && c.right.count && !reads_anything(c.mixed);
}

// ---- All pairs and windows ----

typedef struct {
    Integers *integers;
    const Op *map;
    const Value *i, *k;
    int direction;
    Variation variation;
} Diagonal;

static bool is_on_diagonal(const Diagonal *diagonal, const Value *value, int depth);

static bool polynomial_is_on_diagonal(const Diagonal *diagonal, const Value *value, int depth) {
    Arena *arena = diagonal->variation.arena;
    Polynomial along_i, along_k, rest;
    polynomial_split(arena, integers_polynomial(diagonal->integers, value), diagonal->i->id, &along_i, &rest);
    polynomial_split(arena, rest, diagonal->k->id, &along_k, &rest);
    int64_t step;
    if (!polynomial_as_constant(along_i, &step) ||
        !polynomial_equal(polynomial_scale(arena, along_i, diagonal->direction), along_k))
        return false;
    for (int i = 0; i < rest.count; i++)
        for (int j = 0; j < rest.terms[i].degree; j++)
            if (!is_on_diagonal(diagonal, integers_unknown(diagonal->integers, rest.terms[i].unknowns[j]), depth - 1))
                return false;
    return true;
}

// Whether the value depends on `i` and `k` only through `i + direction * k`.
static bool is_on_diagonal(const Diagonal *diagonal, const Value *value, int depth) {
    const Op *op = value->op;
    if (value == diagonal->i || value == diagonal->k || depth == 0) return false;
    if (!op || !op_encloses(diagonal->map, value->region)) return true;
    if (value_scalar(value) == I64 && !polynomial_mentions(integers_polynomial(diagonal->integers, value), value->id))
        return polynomial_is_on_diagonal(diagonal, value, depth);
    LIST_EACH (operand, op->operands)
        if (!is_on_diagonal(diagonal, operand, depth - 1)) return false;
    for (int i = 0; i < op->region_count; i++)
        LIST_EACH (yield, op->regions[i]->yields)
            if (!is_on_diagonal(diagonal, yield, depth - 1)) return false;
    return true;
}

static bool study_pairs(Diagonal *diagonal, Pairs *pairs) {
    enum { DEPTH = 12 };
    Variation *variation = &diagonal->variation;
    Axes along_i = SPARSE_AT(variation->axes, diagonal->i->id);
    EACH_OP (op, pairs->reduce->regions[0]) {
        bool is_staged = true;
        LIST_EACH (result, op->results)
            is_staged &= !(SPARSE_AT(variation->axes, result->id) & along_i) || is_on_diagonal(diagonal, result, DEPTH);
        if (!is_staged) LIST_PUSH(variation->arena, pairs->mixed, op);
    }
    // Index arithmetic that only feeds a window is not part of the element.
    Values needed = values_join(variation->arena, pairs->reduce->regions[0]->yields, NO_VALUES);
    Ops mixed = {0};
    for (int i = pairs->mixed.count - 1; i >= 0; i--) {
        const Op *op = pairs->mixed.items[i];
        bool is_needed = false;
        LIST_EACH (result, op->results) is_needed |= values_find(needed, result) >= 0;
        if (is_needed) needed = values_join(variation->arena, needed, op_inputs(variation->arena, op));
        if (!is_needed) pairs->mixed.items[i] = NULL;
    }
    LIST_EACH (op, pairs->mixed)
        if (op) LIST_PUSH(variation->arena, mixed, op);
    pairs->mixed = mixed;
    Values operands = frontier_of(variation, pairs->reduce, mixed);
    bool reads = false;
    LIST_EACH (operand, operands) {
        Values *kind = SPARSE_AT(variation->axes, operand->id) & along_i ? &pairs->windows : &pairs->sources;
        if (operand != diagonal->k) LIST_PUSH(variation->arena, *kind, operand);
        reads |= operand->op && operand != diagonal->k;
    }
    return reads && !reads_anything(mixed);
}

bool pairs_study(const Function *function, Integers *integers, const Op *map, Pairs *pairs) {
    const Op *reduce = only_reduce(map->regions[0]);
    if (!is_plain(map, reduce) || op_space(reduce).count > 1 || !op_contains(reduce, OP_INDEX)) return false;
    Values indices = map->regions[0]->parameters;
    Diagonal diagonal = {integers, map, indices.items[indices.count - 1], reduce->regions[0]->parameters.items[0]};
    diagonal.variation = trace_nest(function, map, NULL, reduce);
    if (axes_of_frame(&diagonal.variation, reduce) & SPARSE_AT(diagonal.variation.axes, diagonal.i->id)) return false;
    for (diagonal.direction = 1; diagonal.direction >= -1; diagonal.direction -= 2) {
        *pairs = (Pairs){map, reduce, .direction = diagonal.direction};
        if (study_pairs(&diagonal, pairs)) return true;
    }
    return false;
}

// ---- Slices ----

static void mark_needed(const Function *function, const Op *root, Values values, Values given, Marks is_needed) {
    LIST_EACH (value, values) {
        if (!value->op || !op_encloses(root, value->region) || SPARSE_AT(is_needed, value->op->id) ||
            values_find(given, value) >= 0)
            continue;
        SPARSE_AT(is_needed, value->op->id) = true;
        mark_needed(function, root, op_inputs(function->arena, value->op), given, is_needed);
    }
}

static void collect_needed(Arena *arena, const Region *region, Marks is_needed, Ops *ops) {
    EACH_OP (op, region) {
        if (SPARSE_AT(is_needed, op->id)) LIST_PUSH(arena, *ops, op);
        for (int i = 0; !SPARSE_AT(is_needed, op->id) && i < op->region_count; i++)
            collect_needed(arena, op->regions[i], is_needed, ops);
    }
}

Ops ops_needed_for(const Function *function, const Op *root, Values values, Values given) {
    Marks is_needed = {sparse_create(function->arena)};
    Ops ops = {0};
    mark_needed(function, root, values, given, is_needed);
    collect_needed(function->arena, root->regions[0], is_needed, &ops);
    return ops;
}
