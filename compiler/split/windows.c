#include "split/windows.h"

enum { FARTHEST = 1 << 16 }; // the most rows that a constant or a bounded value may add to a window

typedef struct {
    Integers *integers;
    Arena *arena;
    Marks growth;
    const Op *op;
    Cursor cursor;
    Needs needs;
} Finder;

static bool is_inside(const Finder *f, const Value *value) { return op_encloses(f->op, value->region); }

// ---- One read ----

static bool is_last_row(const Finder *f, const Value *row, const Value *size) {
    Polynomial next = polynomial_offset(f->arena, integers_polynomial(f->integers, row), 1);
    return polynomial_equal(next, integers_polynomial(f->integers, size));
}

// A window has rows past the array's edges, so that the piece need not test for those.
static const Value *without_edges(const Finder *f, const Value *place, const Value *size, Edge *edge) {
    const Op *op = value_op(place, OP_REMAINDER);
    if (op && *edge == EDGE_UNREACHED && integers_same(f->integers, op_operand(op, 1), size)) {
        *edge = EDGE_WRAPS;
        return op_operand(op, 0);
    }
    op = place->op;
    for (int side = 0; op && (op->opcode == OP_MAX || op->opcode == OP_MIN) && side < 2; side++) {
        const Value *bound = op_operand(op, side);
        if (op->opcode == OP_MAX ? !value_equals(bound, 0) : !is_last_row(f, bound, size)) continue;
        *edge = EDGE_CLAMPS;
        return without_edges(f, op_operand(op, 1 - side), size, edge);
    }
    return place;
}

static Value *unknown_inside(const Finder *f, Polynomial polynomial) {
    for (const Term *term = polynomial.terms; term < polynomial.terms + polynomial.count; term++)
        for (int i = 0; i < term->degree; i++)
            if (is_inside(f, integers_unknown(f->integers, term->unknowns[i])))
                return integers_unknown(f->integers, term->unknowns[i]);
    return NULL;
}

static bool is_short(const Finder *f, Polynomial polynomial) {
    for (const Term *term = polynomial.terms; term < polynomial.terms + polynomial.count; term++)
        for (int i = 0; i < term->degree; i++)
            if (SPARSE_AT(f->growth, term->unknowns[i])) return false;
    return true;
}

// The size that `value` stays below, if it is an index of a parallel op or a `for`.
static Value *size_above(const Value *value) {
    const Op *owner = value->region->owner;
    if (value->op) return NULL;
    if (owner->opcode == OP_FOR) return value->place == 0 ? op_operand(owner, 0) : NULL;
    if (!op_has(owner, TRAIT_PARALLEL) || value->region == owner->regions[1]) return NULL;
    return value->place < op_space(owner).count ? op_operand(owner, value->place) : NULL;
}

static bool add_near_term(const Finder *f, Window *window, Polynomial factor, const Value *value, const Op *read) {
    Value *size = size_above(value);
    if (size && !is_inside(f, size)) {
        LIST_PUSH(f->arena, window->sweeps, (Sweep){factor, size});
        return !value_grows(f->growth, size) && is_short(f, factor);
    }
    int64_t times;
    Range range = integers_range(f->integers, value, point_before(read));
    if (!polynomial_as_constant(factor, &times) || range.low < -FARTHEST || range.high > FARTHEST) return false;
    Wide low = (times < 0 ? range.high : range.low) * times, high = (times < 0 ? range.low : range.high) * times;
    window->low += (int64_t)low;
    window->high += (int64_t)high;
    return low >= -FARTHEST && high <= FARTHEST;
}

static const Value *without_division(const Finder *f, const Value *place, Value **divisor) {
    const Op *op = value_op(place, OP_DIVIDE);
    if (!op) return place;
    Value *by = op_operand(op, 1);
    if (is_inside(f, by) || value_grows(f->growth, by) || integers_range(f->integers, by, point_before(f->op)).low < 0)
        return place;
    *divisor = by;
    return op_operand(op, 0);
}

static bool find_window(const Finder *f, const Op *read, int axis, Window *window) {
    Value *array = op_operand(read, 0);
    *window = (Window){array, axis};
    const Value *place = without_edges(f, op_operand(read, 1 + axis), value_shape(array).items[axis], &window->edge);
    LIST_PUSH(f->arena, window->reads, (Read){read, place});
    Polynomial rest = integers_polynomial(f->integers, without_division(f, place, &window->divisor)), factor;
    for (const Value *value; (value = unknown_inside(f, rest));) {
        polynomial_split(f->arena, rest, value->id, &factor, &rest);
        if (unknown_inside(f, factor)) return false;
        if (values_find(f->cursor.rows, value) >= 0 && window->scale.count == 0)
            window->scale = factor;
        else if (!add_near_term(f, window, factor, value, read))
            return false;
    }
    int64_t shift = polynomial_constant_term(rest);
    if (shift < -FARTHEST || shift > FARTHEST) shift = 0;
    window->base = polynomial_offset(f->arena, rest, -shift);
    window->low += shift;
    window->high += shift;
    return is_short(f, window->scale);
}

// ---- All reads ----

static bool move_together(const Window *x, const Window *y) {
    return x->array == y->array && x->axis == y->axis && x->divisor == y->divisor &&
           polynomial_equal(x->scale, y->scale) && polynomial_equal(x->base, y->base) &&
           (x->edge == y->edge || x->edge == EDGE_UNREACHED || y->edge == EDGE_UNREACHED);
}

static bool has_sweep(const Window *window, Sweep wanted) {
    LIST_EACH (sweep, window->sweeps)
        if (sweep.size == wanted.size && polynomial_equal(sweep.factor, wanted.factor)) return true;
    return false;
}

void windows_add(Arena *arena, Windows *windows, Window window) {
    for (Window *known = windows->items; known < windows->items + windows->count; known++) {
        if (!move_together(known, &window)) continue;
        Window before = *known;
        if (window.edge != EDGE_UNREACHED) known->edge = window.edge;
        if (window.low < known->low) known->low = window.low;
        if (window.high > known->high) known->high = window.high;
        LIST_EACH (sweep, window.sweeps) // a lone one may be known already, but two alike add up
            if (window.sweeps.count > 1 || !has_sweep(&before, sweep)) LIST_PUSH(arena, known->sweeps, sweep);
        LIST_EACH (read, window.reads) LIST_PUSH(arena, known->reads, read);
        return;
    }
    window.sweeps.capacity = window.reads.capacity = 0; // which the caller keeps
    LIST_PUSH(arena, *windows, window);
}

static bool needs_window(const Finder *f, const Value *value) {
    if (f->cursor.filter && value->op == f->cursor.filter) return false;
    return value_is_array(value) && !is_inside(f, value) && value_grows(f->growth, value);
}

static void need_whole(Finder *f, Values values) {
    LIST_EACH (value, values)
        if (needs_window(f, value) && values_find(f->needs.whole, value) < 0)
            LIST_PUSH(f->arena, f->needs.whole, value);
}

static bool cover(Finder *f, const Op *read) {
    Values shape = value_shape(op_operand(read, 0));
    Window window;
    for (int axis = 0; axis < shape.count; axis++) {
        if (!value_grows(f->growth, shape.items[axis]) || !find_window(f, read, axis, &window)) continue;
        windows_add(f->arena, &f->needs.windows, window);
        return true;
    }
    return false;
}

static bool note_uses(const Op *op, void *context) {
    Finder *f = context;
    if (op->opcode != OP_INDEX || (needs_window(f, op_operand(op, 0)) && !cover(f, op))) need_whole(f, op->operands);
    for (int i = 0; i < op->region_count; i++) need_whole(f, op->regions[i]->yields);
    return false;
}

Needs windows_find(Integers *integers, Arena *arena, Marks growth, const Op *op, Cursor cursor) {
    Finder f = {integers, arena, growth, op, cursor};
    op_any(op, note_uses, &f);
    Needs needs = {.whole = f.needs.whole};
    LIST_EACH (window, f.needs.windows)
        if (values_find(needs.whole, window.array) < 0) LIST_PUSH(arena, needs.windows, window);
    return needs;
}

// ---- Questions ----

bool window_is_exact(const Window *window) {
    int64_t scale;
    return polynomial_as_constant(window->scale, &scale) && scale == 1 && window->base.count == 0 && window->low == 0 &&
           window->high == 0 && window->sweeps.count == 0 && !window->divisor;
}

static void add_unknowns(const Integers *integers, Arena *arena, Values *values, Polynomial polynomial) {
    for (const Term *term = polynomial.terms; term < polynomial.terms + polynomial.count; term++)
        for (int i = 0; i < term->degree; i++) LIST_PUSH(arena, *values, integers_unknown(integers, term->unknowns[i]));
}

Values window_inputs(const Integers *integers, Arena *arena, const Window *window) {
    Values inputs = {0};
    if (window->divisor) LIST_PUSH(arena, inputs, window->divisor);
    add_unknowns(integers, arena, &inputs, window->scale);
    add_unknowns(integers, arena, &inputs, window->base);
    LIST_EACH (sweep, window->sweeps) {
        add_unknowns(integers, arena, &inputs, sweep.factor);
        LIST_PUSH(arena, inputs, sweep.size);
    }
    return inputs;
}
