// Walking an index space a vector at a time.
#include "schedule/kit/lanes.h"

#include "analysis/work.h"
#include <stdlib.h>

enum { LONG_CODE = 100, WIDEST_MARGIN = 16 };

// ---- Sweeps ----

typedef struct {
    const Kernel *k;
    const Value *index, *size;
    int margin;
} Edges;

// How far from an end of the row `x - y` changes its sign, or 0 if it is not the index less such a place.
static int distance_from_end(const Edges *edges, Polynomial difference) {
    Arena *arena = edges->k->arena;
    Polynomial step, rest, size = integers_polynomial(edges->k->host->old_integers, edges->size);
    int64_t sign, distance;
    polynomial_split(arena, difference, edges->index->id, &step, &rest);
    if (!polynomial_as_constant(step, &sign) || (sign != 1 && sign != -1)) return 0;
    for (int sizes = -2; sizes <= 2; sizes++)
        if (polynomial_as_constant(polynomial_add(arena, rest, polynomial_scale(arena, size, sizes)), &distance) &&
            distance > -WIDEST_MARGIN && distance < WIDEST_MARGIN)
            return (int)llabs(distance) + 1;
    return 0;
}

static bool widen_margin(const Op *op, void *context) {
    Edges *edges = context;
    bool chooses = op_has(op, TRAIT_COMPARES) || op->opcode == OP_MIN || op->opcode == OP_MAX;
    if ((!chooses && op->opcode != OP_REMAINDER) || value_scalar(op_operand(op, 0)) != I64) return false;
    Integers *integers = edges->k->host->old_integers;
    int distance =
        distance_from_end(edges, polynomial_subtract(edges->k->arena, integers_polynomial(integers, op_operand(op, 0)),
                                                     integers_polynomial(integers, op_operand(op, 1))));
    if (distance > edges->margin) edges->margin = distance;
    return false;
}

// Splitting a position takes a division in each lane, unless all that uses the indices joins them again.
static bool needs_only_positions(const Kernel *k, const Op *op) {
    LIST_EACH (index, op->regions[0]->parameters) {
        LIST_EACH (use, uses_of(&k->host->uses, index))
            if (!use.op || use.op->opcode != OP_INDEX ||
                !nest_is_linear(k->host->old_integers, k->arena, use.op, op, 1))
                return false;
    }
    return true;
}

Sweep sweep_for(const Kernel *k, const Op *op) {
    Values indices = op->regions[0]->parameters;
    int last = indices.count - 1;
    Sweep sweep = {region_size(op->regions[0]) > LONG_CODE || region_contains_trait(op->regions[0], TRAIT_REPEATS)};
    bool has_short_rows = sizes_constant_product(VALUES(op_operand(op, last)), k->threads - 1) >= 0;
    sweep.is_flat = last > 0 && (has_short_rows || needs_only_positions(k, op));
    if (op->opcode != OP_MAP || sweep.is_flat || op_needs_memory(op, op)) return sweep;
    Edges edges = {k, indices.items[last], op_operand(op, last)};
    op_any(op, widen_margin, &edges);
    sweep.margin = edges.margin;
    return sweep;
}

// ---- Vectors ----

static Values visit_vector(Kernel *k, Value *start, Value *inside, Values carried, VectorVisitor visit, void *context) {
    bool were_free = k->has_free_lanes;
    k->has_free_lanes = false;
    carried = visit(k, context, plus(k->b, start, k->thread), inside, carried);
    k->has_free_lanes = were_free;
    return carried;
}

// In 32 bits, of which a register holds twice as many.
static Value *first_lanes(Kernel *k, Value *count) {
    Builder *b = k->b;
    return below(b, build_convert(b, I32, k->thread), build_convert(b, I32, least(b, count, number(b, k->threads))));
}

Values lanes_each_vector(Kernel *k, Sweep sweep, Value *first, Value *end, Values carried, VectorVisitor visit,
                         void *context) {
    Builder *b = k->b;
    Value *lanes = number(b, k->threads), *count = most(b, minus(b, end, first), number(b, 0));
    bool is_masked = sweep.is_long && k->threads > 1;
    Value *turns = (is_masked ? over_rounded_up : over)(b, count, lanes);
    Value *start = plus(b, first, times(b, open_for(b, turns, &carried), lanes));
    Value *inside = is_masked ? first_lanes(k, minus(b, end, start)) : build_bool(b, true);
    carried = close_for(b, visit_vector(k, start, inside, carried, visit, context));
    if (is_masked || k->threads == 1) return carried;

    Value *left = modulo(b, count, lanes);
    build_open_if(b, is_not(b, left, 0));
    build_next(b, visit_vector(k, minus(b, end, left), first_lanes(k, left), carried, visit, context));
    return build_close(b, carried);
}

// ---- Points ----

typedef struct {
    Sweep sweep;
    Values outer;
    Values space; // where the index is a position in it
    PointVisitor visit;
    void *context;
} Points;

static Values visit_inside(Kernel *k, void *context, Value *index, Value *inside, Values carried) {
    const Points *points = context;
    Values indices = points->space.count ? indices_at(k->b, points->space, index)
                                         : values_join(k->arena, points->outer, VALUES(index));
    if (value_equals(inside, true)) return points->visit(k, points->context, indices, carried);
    build_open_if(k->b, inside);
    build_next(k->b, points->visit(k, points->context, indices, carried));
    return build_close(k->b, carried);
}

// Whole vectors cover the interior, where `simplify` finds that no edge is near. The first and the last overlap their
// neighbours, so that the rest start at multiples of the width. What is left goes one point at a time.
static void sweep_with_margins(Kernel *k, Row row, Points *points) {
    Builder *b = k->b;
    Value *lanes = number(b, k->threads), *margin = number(b, points->sweep.margin);
    Value *end = most(b, row.end, number(b, 0)); // which tells the analysis that nothing below wraps
    Value *low = most(b, row.first, margin), *high = least(b, end, minus(b, row.size, margin));
    Value *last = minus(b, high, lanes), *has_interior = at_most(b, low, last);
    when(b, has_interior);
    Value *skipped = over(b, low, lanes);
    Value *turn = plus(b, skipped, open_for(b, minus(b, over_rounded_up(b, high, lanes), skipped), NULL));
    Value *start = least(b, most(b, times(b, turn, lanes), low), last);
    visit_vector(k, start, build_bool(b, true), NO_VALUES, visit_inside, points);
    close_for(b, NO_VALUES);
    end_when(b);

    Value *covered = build_select(b, has_interior, minus(b, high, low), number(b, 0));
    Value *index = plus(b, row.first, open_for(b, minus(b, minus(b, row.end, row.first), covered), NULL));
    index = build_select(b, below(b, index, low), index, plus(b, index, covered));
    k->has_free_lanes = false;
    visit_inside(k, points, index, build_bool(b, true), NO_VALUES);
    k->has_free_lanes = true;
    close_for(b, NO_VALUES);
}

Values lanes_along_row(Kernel *k, Sweep sweep, Row row, Values carried, PointVisitor visit, void *context) {
    Points points = {sweep, row.outer, NO_VALUES, visit, context};
    if (!sweep.margin || k->threads == 1)
        return lanes_each_vector(k, sweep, row.first, row.end, carried, visit_inside, &points);
    sweep_with_margins(k, row, &points);
    return NO_VALUES;
}

Values lanes_each_point(Kernel *k, Sweep sweep, Values space, Value *first, Value *end, Values carried,
                        PointVisitor visit, void *context) {
    if (sweep.is_flat)
        return lanes_each_vector(k, sweep, first, end, carried, visit_inside,
                                 &(Points){sweep, NO_VALUES, space, visit, context});
    Row row = {.first = first, .end = end, .size = space.items[space.count - 1]};
    row.outer = open_rows(k->b, space, &row.first, &row.end, &carried);
    return close_rows(k->b, space, lanes_along_row(k, sweep, row, carried, visit, context));
}

// ---- Scans ----

typedef struct {
    const Op *scan;
    Values outer;
    PointVisitor visit;
    void *context;
} Scanner;

static Values scan_vector(Kernel *k, void *context, Value *index, Value *inside, Values total) {
    const Scanner *scanner = context;
    Builder *b = k->b;
    Operator combiner = operator_of(k, scanner->scan);
    Values indices = values_join(k->arena, scanner->outer, VALUES(index));
    build_open_if(b, inside);
    build_next(b, element_evaluate(k, scanner->scan->regions[0], indices, NO_VALUES));
    Values prefix = combine(&combiner, total, warp_scan(&combiner, build_close(b, combiner.neutral)));
    when(b, inside);
    scanner->visit(k, scanner->context, indices, prefix);
    end_when(b);
    return shuffle(b, SHUFFLE_FROM, prefix, number(b, k->threads - 1));
}

Values lanes_scan(Kernel *k, const Op *scan, Row row, Values total, PointVisitor visit, void *context) {
    return lanes_each_vector(k, sweep_for(k, scan), row.first, row.end, total, scan_vector,
                             &(Scanner){scan, row.outer, visit, context});
}

// ---- Lists ----

// The count lies in memory, as a value that is carried under a mask would be each lane's own.
Appender appender_start(Kernel *k, Values arrays, Value *start) {
    Appender appender = {arrays, start, kernel_shared(k, I64, 1)};
    store(k->b, appender.count, number(k->b, 0), number(k->b, 0));
    return appender;
}

Value *appender_count(Kernel *k, const Appender *appender) { return load(k->b, appender->count, number(k->b, 0)); }

// All lanes store, and the next item overwrites what was not kept. That saves a branch which data would decide.
void append_if(Kernel *k, const Appender *appender, Value *condition, Values item) {
    Builder *b = k->b;
    Value *count = appender_count(k, appender);
    Value *offset = plus(b, appender->start, count);
    for (int i = 0; i < item.count; i++) {
        if (k->threads > 1)
            build_op(b, (OpParts){OP_COMPRESS, VALUES(appender->arrays.items[i], offset, item.items[i], condition)});
        else
            store(b, appender->arrays.items[i], offset, item.items[i]);
    }
    Value *kept = build_convert(b, I64, build_unary(b, OP_POPCOUNT, ballot(k, condition)));
    store(b, appender->count, number(b, 0), plus(b, count, kept));
}
