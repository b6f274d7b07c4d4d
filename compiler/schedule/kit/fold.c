// Folding a range of a reduction's elements, by one thread, a team of lanes, or a block.
#include "schedule/kit/kit.h"

#include "analysis/operators.h"
#include "analysis/work.h"

enum {
    CPU_ACCUMULATORS = 16, // enough to fill the vector units, where the order is free
    FLOAT_PIECE = 4096,    // elements in one running sum
};

Fold fold_of(Kernel *k, const Op *reduce, Layout layout) {
    return (Fold){operator_of(k, reduce), reduce, .layout = layout,
                  .commutes = operator_commutes(k->r.from, reduce->regions[1])};
}

static Values *fetch(const Fold *fold, Values positions) {
    Kernel *k = fold->combiner.k;
    if (fold->partials.count == 0) return elements_at(k, fold->op, positions, fold->combiner.neutral);
    Values *elements = ARENA_ARRAY(k->arena, Values, positions.count);
    for (int i = 0; i < positions.count; i++)
        elements[i] = load_all(k->b, ORDER_PLAIN, fold->partials, positions.items[i]);
    return elements;
}

static Values absorb(Kernel *k, void *context, Values positions, Values total) {
    (void)k;
    const Fold *fold = context;
    Values *elements = fetch(fold, positions);
    for (int i = 0; i < positions.count; i++) total = combine(&fold->combiner, total, elements[i]);
    return total;
}

static Values fold_strided(const Fold *fold, Value *start, Value *count, Value *lane, Value *lanes) {
    return walk(fold->combiner.k, &(Walk){start, count, lane, lanes, fold->layout, absorb, (void *)fold},
                fold->combiner.neutral);
}

// Adds this lane's share of `count` elements from `start` to `before`, counting in 32 bits. A row is often shorter than
// a few tiles, so its last tile keeps all loads in flight too, by repeating the last one. A position that wraps lands
// inside the row, and is left out like those.
static Values fold_piece(const Fold *fold, Value *start, Value *count, Value *lane, Value *lanes, Values before) {
    Kernel *k = fold->combiner.k;
    Builder *b = k->b;
    Value *end = build_convert(b, U32, count), *own = build_convert(b, U32, lane), *last = shifted(b, end, -1);
    Value *stride = build_convert(b, U32, lanes), *tile = scaled(b, stride, layout_count(fold->layout));
    build_open_if(b, below(b, own, end));
    Values carried = build_open_loop(b, values_join(k->arena, VALUES(own), before), NULL);
    Values positions = {0}, total = values_from(carried, 1);
    Value *first = carried.items[0], *left = minus(b, last, first);
    for (int i = 0; i < layout_count(fold->layout); i++)
        LIST_PUSH(k->arena, positions,
                  plus(b, start, build_convert(b, I64, least(b, plus(b, first, scaled(b, stride, i)), last))));
    Values *elements = fetch(fold, positions);
    for (int i = 0; i < positions.count; i++) {
        Values sum = combine(&fold->combiner, total, elements[i]);
        total = i ? select_all(b, at_most(b, scaled(b, stride, i), left), sum, total) : sum;
    }
    Values next = VALUES(at_most(b, tile, left), plus(b, first, tile));
    build_next(b, values_from(build_close(b, values_join(k->arena, next, total)), 1));
    return build_close(b, before);
}

static Values fold_whole_tiles(const Fold *fold, Value *count, Value *lane, Value *lanes) {
    Kernel *k = fold->combiner.k;
    Builder *b = k->b;
    Values total = fold->combiner.neutral;
    if (integers_range(k->host->new_integers, count, point_at_cursor(b)).high <= UINT32_MAX)
        return fold_piece(fold, number(b, 0), count, lane, lanes, total);
    Value *piece = number(b, INT64_C(1) << 31);
    Value *start = times(b, open_for(b, over_rounded_up(b, count, piece), &total), piece);
    return close_for(b, fold_piece(fold, start, least(b, piece, minus(b, count, start)), lane, lanes, total));
}

Values fold_share(const Fold *fold, Value *count, Value *lane, Value *lanes) {
    Builder *b = fold->combiner.k->b;
    if (fold->commutes) return fold_whole_tiles(fold, count, lane, lanes);
    Value *share = over_rounded_up(b, count, lanes), *skipped = least(b, times(b, lane, share), count);
    return fold_strided(fold, skipped, least(b, share, minus(b, count, skipped)), number(b, 0), number(b, 1));
}

// ---- By a block ----

// Each row of the warp's tile is folded across the lanes at once, which keeps both the order and whole sectors.
static Values fold_warp_in_order(const Fold *fold, Value *start, Value *count) {
    const Operator *combiner = &fold->combiner;
    Kernel *k = combiner->k;
    Builder *b = k->b;
    Value *lanes = number(b, warp_width(k)), *tile = scaled(b, lanes, layout_count(fold->layout)),
          *tiles = over(b, count, tile);
    Values total = combiner->neutral;
    Value *first = plus(b, start, times(b, open_for(b, tiles, &total), tile));
    Values *elements = fetch(fold, layout_positions(b, fold->layout, first, lane_number(k), lanes));
    for (int row = 0; row < fold->layout.rows; row++) {
        Values run = *elements++;
        for (int i = 1; i < fold->layout.run; i++) run = combine(combiner, run, *elements++);
        total = combine(combiner, total, warp_reduce(combiner, run, lanes));
    }
    total = close_for(b, total);

    Value *done = times(b, tiles, tile);
    Value *own = plus(b, plus(b, done, lane_number(k)),
                      times(b, open_for(b, over_rounded_up(b, minus(b, count, done), lanes), &total), lanes));
    build_open_if(b, below(b, own, count));
    build_next(b, *fetch(fold, VALUES(plus(b, start, own))));
    Values element = build_close(b, combiner->neutral);
    return close_for(b, combine(combiner, total, warp_reduce(combiner, element, lanes)));
}

// Independent running totals, which the CPU keeps in the lanes of a vector register.
static Values fold_in_vectors(const Fold *fold, Value *start, Value *count) {
    const Operator *combiner = &fold->combiner;
    Kernel *k = combiner->k;
    Builder *b = k->b;
    int ways = fold->layout.run, parts = combiner->neutral.count;
    Values totals = {0}, next = {0};
    for (int i = 0; i < ways; i++) totals = values_join(k->arena, totals, combiner->neutral);
    Value *turns = over(b, count, number(b, ways)), *done = scaled(b, turns, ways);
    Value *first = plus(b, start, scaled(b, open_for(b, turns, &totals), ways));
    Values *elements = fetch(fold, layout_positions(b, fold->layout, first, number(b, 0), number(b, 1)));
    for (int i = 0; i < ways; i++)
        next = values_join(k->arena, next, combine(combiner, values_slice(totals, i * parts, parts), elements[i]));
    totals = close_for(b, next);

    Values total = values_slice(totals, 0, parts);
    for (int i = 1; i < ways; i++) total = combine(combiner, total, values_slice(totals, i * parts, parts));
    return walk(
        k,
        &(Walk){plus(b, start, done), minus(b, count, done), number(b, 0), number(b, 1), {1, 1}, absorb, (void *)fold},
        total);
}

static Values absorb_point(Kernel *k, void *context, Values indices, Values total) {
    const Fold *fold = context;
    return combine(&fold->combiner, total, element_evaluate(k, fold->op->regions[0], indices, fold->combiner.neutral));
}

static bool reads_by_position(const Kernel *k, const Op *op) {
    Ops reads = nest_reads(k->arena, op);
    LIST_EACH (read, reads)
        if (op_space(op).count > 1 && !nest_is_linear(k->host->old_integers, k->arena, read, op, 1)) return false;
    return true;
}

static bool has_floats(Values values) {
    LIST_EACH (value, values)
        if (scalar_is_float(value_scalar(value))) return true;
    return false;
}

// LLVM vectorises a loop over integers by itself, but may not reorder floats.
static Values fold_alone(const Fold *fold, Value *start, Value *count) {
    Kernel *k = fold->combiner.k;
    Builder *b = k->b;
    Fold plain = *fold;
    bool is_by_position = fold->partials.count || reads_by_position(k, fold->op);
    if (!is_by_position)
        return thread_each_point(k, rewrite_values(&k->r, op_space(fold->op)), start, plus(b, start, count),
                                 fold->combiner.neutral, absorb_point, &plain);
    int ways = fold->partials.count ? 1 : elements_that_fit(fold->op->regions[0]) / fold->combiner.neutral.count;
    if (warp_width(k) == 1 && fold->commutes && has_floats(fold->combiner.neutral) && ways >= 4 &&
        op_size(fold->op) < 40) {
        plain.layout = (Layout){ways >= CPU_ACCUMULATORS ? CPU_ACCUMULATORS : 4, 1};
        return fold_in_vectors(&plain, start, count);
    }
    return fold_strided(fold, start, count, number(b, 0), number(b, 1));
}

Values fold_in_block(const Fold *fold, Value *start, Value *count) {
    Kernel *k = fold->combiner.k;
    Builder *b = k->b;
    if (k->threads == 1) return fold_alone(fold, start, count);
    Value *lanes = number(b, warp_width(k));
    if (fold->commutes)
        return block_reduce(
            &fold->combiner,
            warp_reduce(&fold->combiner, fold_strided(fold, start, count, k->thread, number(b, k->threads)), lanes));

    // A warp's share is whole tiles, so that wide loads stay aligned.
    int tile = warp_width(k) * layout_count(fold->layout);
    Value *share = over_rounded_up(b, count, number(b, (int64_t)k->threads * layout_count(fold->layout)));
    Value *skipped = scaled(b, times(b, warp_number(k), share), tile);
    Value *own = least(b, scaled(b, share, tile), most(b, minus(b, count, skipped), number(b, 0)));
    return block_reduce(&fold->combiner, fold_warp_in_order(fold, plus(b, start, skipped), own));
}

// A long running sum of floats stops growing, so floats are summed in pieces.
Values reduce_in_sequence(Kernel *k, const Op *reduce) {
    Builder *b = k->b;
    Fold fold = fold_of(k, reduce, layout_in_sequence(k, reduce));
    Value *count = product_of(b, rewrite_values(&k->r, op_space(reduce))), *piece = number(b, FLOAT_PIECE);
    if (!has_floats(fold.combiner.neutral) || sizes_constant_product(op_space(reduce), FLOAT_PIECE) >= 0)
        return fold_alone(&fold, number(b, 0), count);
    Values total = fold.combiner.neutral;
    Value *start = times(b, open_for(b, over_rounded_up(b, count, piece), &total), piece);
    return close_for(b,
                     combine(&fold.combiner, total, fold_alone(&fold, start, least(b, piece, minus(b, count, start)))));
}
