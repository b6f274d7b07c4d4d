// Several elements for each thread. What counts on a GPU is the bytes in flight, so a thread issues the loads of all
// its elements before it needs any of them.
#include "schedule/kit/kit.h"

#include "analysis/work.h"

enum {
    WEIGHT_AT_ONCE = 720, // of all the copies of an element that a thread runs together
    MOST_AT_ONCE = 32,
    BYTES_IN_FLIGHT = 16, // for each thread, with every thread that fits running
    FEWEST_AT_ONCE = 4,
};

// The scalars of an item: itself, or the leaves of a `pack`.
static void append_leaves(Kernel *k, const Value *item, Values *leaves) {
    if (!value_is_array(item)) {
        LIST_PUSH(k->arena, *leaves, (Value *)item);
        return;
    }
    LIST_EACH (part, item->op->operands) append_leaves(k, part, leaves);
}

static Values leaves_of(Kernel *k, const Region *region) {
    Values leaves = {0};
    LIST_EACH (item, region->yields) append_leaves(k, item, &leaves);
    return leaves;
}

// The copies of a check share one branch, behind which the one that failed is found.
static void check_together(Kernel *k, const Op *check, const Images *images, int count) {
    Builder *b = k->b;
    Value *all = build_bool(b, true);
    for (int i = 0; i < count; i++) {
        k->r.images = images[i];
        all = both(b, all, rewrite_value(&k->r, op_operand(check, 0)));
    }
    const Position *position = b->position;
    b->position = check->position;
    when(b, opposite(b, all));
    for (int i = 0; i < count; i++) {
        k->r.images = images[i];
        Values operands = rewrite_values(&k->r, check->operands);
        if (i == count - 1) operands.items[0] = build_bool(b, false);
        rewrite_copy_with(&k->r, check, operands);
    }
    end_when(b);
    b->position = position;
}

// Each copy has its own images of the region's own values, which are put in place before each of its ops.
static Values *interleave(Kernel *k, const Region *region, const Values *arguments, int count) {
    Values leaves = leaves_of(k, region), *elements = ARENA_ARRAY(k->arena, Values, count);
    Values given = values_join(k->arena, region->parameters, k->supplied);
    if (count == 1) {
        rewrite_bind_all(&k->r, given, arguments[0]);
        rewrite_ops(&k->r, region, arguments[0]);
        elements[0] = rewrite_values(&k->r, leaves);
        return elements;
    }
    Images shared = k->r.images, *own = ARENA_ARRAY(k->arena, Images, count);
    for (int i = 0; i < count; i++) {
        k->r.images = own[i] = SPARSE_COPY(shared);
        rewrite_bind_all(&k->r, given, arguments[i]);
    }
    EACH_OP (op, region) {
        if (op->opcode == OP_CHECK) check_together(k, op, own, count);
        for (int i = 0; i < count && op->opcode != OP_CHECK; i++) {
            k->r.images = own[i];
            rewrite_op(&k->r, op);
        }
    }
    for (int i = 0; i < count; i++) {
        k->r.images = own[i];
        elements[i] = rewrite_values(&k->r, leaves);
    }
    k->r.images = shared;
    return elements;
}

Values *elements_evaluate(Kernel *k, const Region *region, const Values *arguments, int count, Values fallback) {
    if (!k->must_go_on || !region_contains(region, OP_CHECK)) return interleave(k, region, arguments, count);
    if (fallback.count == 0) fallback = zeros_like(k->b, leaves_of(k, region));
    Values fallbacks = {0}, all = {0};
    for (int i = 0; i < count; i++) fallbacks = values_join(k->arena, fallbacks, fallback);
    open_attempt(k, fallbacks);
    Values *elements = interleave(k, region, arguments, count);
    for (int i = 0; i < count; i++) all = values_join(k->arena, all, elements[i]);
    all = close_attempt(k, all);
    for (int i = 0; i < count; i++) elements[i] = values_slice(all, i * fallback.count, fallback.count);
    return elements;
}

Values element_evaluate(Kernel *k, const Region *region, Values arguments, Values fallback) {
    return *elements_evaluate(k, region, &arguments, 1, fallback);
}

Values *elements_at(Kernel *k, const Op *op, Values positions, Values fallback) {
    Values space = rewrite_values(&k->r, op_space(op)), *arguments = ARENA_ARRAY(k->arena, Values, positions.count);
    for (int i = 0; i < positions.count; i++) arguments[i] = indices_at(k->b, space, positions.items[i]);
    return elements_evaluate(k, op->regions[0], arguments, positions.count, fallback);
}

// ---- Layouts ----

static bool is_more_than_scalars(const Op *op, void *context) {
    (void)context;
    if (op->opcode == OP_PACK) return !array_is_made_of_scalars(op_result(op));
    if (op->opcode == OP_INDEX)
        return value_op(op_operand(op, 0), OP_PACK) && op_operand(op, 0)->region->depth >= op->parent->depth;
    return op_has(op, TRAIT_REPEATS) || op_gives_arrays(op);
}

int elements_that_fit(const Region *region) {
    if (region_any(region, is_more_than_scalars, NULL)) return 1;
    int count = MOST_AT_ONCE, size = region_size(region);
    while (count > 1 && count * size > WEIGHT_AT_ONCE) count /= 2;
    return count;
}

Layout layout_within(Layout layout, int most) {
    while (layout_count(layout) > most && layout.rows > 1) layout.rows /= 2;
    while (layout_count(layout) > most) layout.run /= 2;
    return layout;
}

Layout layout_for(const Host *host, const Op *op, Values written) {
    int widest = 1, bytes = 0, access = host->target->widest_access;
    Ops reads = nest_reads(host->arena, op), moving = {0};
    LIST_EACH (read, reads)
        if (!nest_is_invariant(host->old_integers, host->arena, read, op)) LIST_PUSH(host->arena, moving, read);
    Values touched = values_join(host->arena, written, NO_VALUES);
    LIST_EACH (read, moving) LIST_PUSH(host->arena, touched, op_result(read));
    LIST_EACH (value, touched)
        widest = scalar_bytes(value_scalar(value)) > widest ? scalar_bytes(value_scalar(value)) : widest;
    LIST_EACH (read, moving) bytes += scalar_bytes(value_scalar(op_result(read)));

    Layout layout = {access / widest, 1};
    LIST_EACH (read, moving)
        if (!nest_is_linear(host->old_integers, host->arena, read, op, layout.run) &&
            !nest_is_gather(host->old_integers, host->arena, read, op))
            layout.run = 1;
    while (layout_count(layout) < FEWEST_AT_ONCE || (bytes && layout_count(layout) * bytes < BYTES_IN_FLIGHT))
        layout.rows *= 2;
    return layout_within(layout, elements_that_fit(op->regions[0]));
}

Layout layout_in_sequence(const Kernel *k, const Op *op) {
    int weight = op_size(op), reads = nest_reads(k->arena, op).count;
    if (target_is_cpu(k->host->target) || reads == 0) return (Layout){1, 1};
    return layout_within((Layout){1, weight <= 8    ? 16
                                     : weight <= 24 ? 8
                                     : weight <= 64 ? 4
                                                    : 1},
                         elements_that_fit(op->regions[0]));
}

Values layout_positions(Builder *b, Layout layout, Value *start, Value *lane, Value *lanes) {
    Values positions = {0};
    Value *first = plus(b, start, scaled(b, lane, layout.run));
    for (int row = 0; row < layout.rows; row++)
        for (int i = 0; i < layout.run; i++)
            LIST_PUSH(b->function->arena, positions, shifted(b, plus(b, first, scaled(b, lanes, row * layout.run)), i));
    return positions;
}

Values walk(Kernel *k, const Walk *walk, Values carried) {
    Builder *b = k->b;
    Value *done = number(b, 0);
    if (layout_count(walk->layout) > 1) {
        Value *tile = scaled(b, walk->lanes, layout_count(walk->layout)), *tiles = over(b, walk->count, tile);
        Value *start = plus(b, walk->start, times(b, open_for(b, tiles, &carried), tile));
        carried = close_for(b, walk->visit(k, walk->context,
                                           layout_positions(b, walk->layout, start, walk->lane, walk->lanes), carried));
        done = times(b, tiles, tile);
    }
    Value *first = plus(b, done, walk->lane), *left = most(b, minus(b, walk->count, first), number(b, 0));
    Value *turn = open_for(b, over_rounded_up(b, left, walk->lanes), &carried);
    if (layout_count(walk->layout) == 1 && value_equals(walk->lanes, 1)) allow_unrolling(b);
    Value *position = plus(b, plus(b, walk->start, first), times(b, turn, walk->lanes));
    return close_for(b, walk->visit(k, walk->context, VALUES(position), carried));
}
