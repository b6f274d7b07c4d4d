#include "schedule/kit/kit.h"

#include "analysis/work.h"

enum { WRITTEN_OUT_WEIGHT = 48 }; // of an operator, past which the steps across a warp are a loop

int warp_width(const Kernel *k) { return target_is_cpu(k->host->target) ? k->threads : k->host->target->lanes; }

Value *lane_number(Kernel *k) { return modulo(k->b, k->thread, number(k->b, warp_width(k))); }

Value *warp_number(Kernel *k) { return over(k->b, k->thread, number(k->b, warp_width(k))); }

void barrier(Builder *b) { build_op(b, (OpParts){OP_BARRIER}); }

void warp_barrier(Builder *b) { build_op(b, (OpParts){OP_WARP_BARRIER}); }

void fence(Builder *b) { build_op(b, (OpParts){OP_FENCE}); }

Value *atomic(Builder *b, AtomicKind kind, Value *pointer, Value *offset, Value *value) {
    return build_op(b, (OpParts){OP_ATOMIC, VALUES(pointer, offset, value), &value->type, 1, kind}).items[0];
}

Value *ballot(Kernel *k, Value *vote) {
    return build_op(k->b, (OpParts){OP_BALLOT, VALUES(vote), (Type[]){type_scalar(warp_width(k) > 32 ? U64 : U32)}, 1})
        .items[0];
}

Value *votes_before(Kernel *k, Value *votes) {
    Builder *b = k->b;
    return build_unary(b, OP_POPCOUNT, both(b, votes, shifted(b, bits_up(b, like(b, votes, 1), lane_number(k)), -1)));
}

Values shuffle(Builder *b, ShuffleKind kind, Values values, Value *amount) {
    Values moved = {0};
    LIST_EACH (value, values)
        LIST_PUSH(b->function->arena, moved,
                  build_op(b, (OpParts){OP_SHUFFLE, VALUES(value, amount), &value->type, 1, kind}).items[0]);
    return moved;
}

Values shared_like(Kernel *k, Values values, int count) {
    Values arrays = {0};
    LIST_EACH (value, values) LIST_PUSH(k->arena, arrays, kernel_shared(k, value_scalar(value), count));
    return arrays;
}

void open_attempt(Kernel *k, Values fallback) {
    build_region(k->b, build_begin(k->b, (OpParts){OP_ATTEMPT, fallback}));
    k->must_go_on = false;
}

Values close_attempt(Kernel *k, Values values) {
    k->must_go_on = true;
    return build_close(k->b, values);
}

// ---- Operators ----

Operator operator_of(Kernel *k, const Op *op) {
    return (Operator){k, op->regions[1], kernel_values(k, op_neutral(op))};
}

Operator operator_sum(Kernel *k, Scalar scalar) {
    return (Operator){k, NULL, values_join(k->arena, VALUES(build_integer(k->b, scalar, 0)), NO_VALUES)};
}

Values combine(const Operator *combiner, Values left, Values right) {
    Kernel *k = combiner->k;
    if (!combiner->region) return values_join(k->arena, VALUES(plus(k->b, left.items[0], right.items[0])), NO_VALUES);
    int count = combiner->region->yields.count;
    Values operands = values_join(k->arena, values_slice(left, 0, count), values_slice(right, 0, count));
    Values combined = element_evaluate(k, combiner->region, operands, values_slice(combiner->neutral, 0, count));
    if (!combiner->is_segmented) return combined;
    combined = select_all(k->b, right.items[count], values_slice(right, 0, count), combined);
    LIST_PUSH(k->arena, combined, either(k->b, left.items[count], right.items[count]));
    return combined;
}

// ---- Across a warp ----

typedef Values (*Step)(const Operator *combiner, Values own, Value *distance);

// Applies `step` at the distances 1, 2, 4 and so on, below `width`. A step too many costs less than a branch.
static Values double_up(const Operator *combiner, Values own, Value *width, Step step) {
    Builder *b = combiner->k->b;
    if (combiner->region && region_size(combiner->region) > WRITTEN_OUT_WEIGHT) {
        Value *level = open_for(b, build_unary(b, OP_CTZ, width), &own);
        return close_for(b, step(combiner, own, bits_up(b, number(b, 1), level)));
    }
    Wide widest = integers_range(combiner->k->host->new_integers, width, point_at_cursor(b)).high;
    for (int distance = 1; distance < widest && distance < warp_width(combiner->k); distance *= 2) {
        Value *is_needed = below(b, build_integer(b, U32, distance), build_convert(b, U32, width));
        own = select_all(b, is_needed, step(combiner, own, number(b, distance)), own);
    }
    return own;
}

static Values gather_step(const Operator *combiner, Values own, Value *distance) {
    return combine(combiner, own, shuffle(combiner->k->b, SHUFFLE_DOWN, own, distance));
}

static Values scan_step(const Operator *combiner, Values own, Value *distance) {
    Builder *b = combiner->k->b;
    Values through = combine(combiner, shuffle(b, SHUFFLE_UP, own, distance), own);
    return select_all(b, at_most(b, distance, lane_number(combiner->k)), through, own);
}

Values warp_reduce(const Operator *combiner, Values own, Value *width) {
    return double_up(combiner, own, width, gather_step);
}

Values warp_scan(const Operator *combiner, Values own) {
    return double_up(combiner, own, number(combiner->k->b, warp_width(combiner->k)), scan_step);
}

Values block_reduce(const Operator *combiner, Values warp_total) {
    Kernel *k = combiner->k;
    Builder *b = k->b;
    int warps = k->threads / warp_width(k);
    if (warps == 1) return warp_total;
    Values totals = shared_like(k, warp_total, warps);
    when(b, is(b, lane_number(k), 0));
    store_all(b, totals, warp_number(k), warp_total);
    end_when(b);
    barrier(b);
    return warp_reduce(combiner, load_all(b, ORDER_PLAIN, totals, modulo(b, k->thread, number(b, warps))),
                       number(b, warps));
}
