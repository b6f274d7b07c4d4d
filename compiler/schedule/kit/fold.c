// Folding a range of a reduction's elements, by one thread, a team of lanes, or a block.
#include "schedule/kit/lanes.h"

#include "analysis/operators.h"
#include "analysis/work.h"

enum { FLOAT_PIECE = 4096 }; // elements in one running sum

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

// Each step joins neighbours and moves them to the lower lanes, so the back end can drop the upper registers.
static Values fold_across_lanes(const Fold *fold, Values own) {
    Kernel *k = fold->combiner.k;
    Builder *b = k->b;
    Value *even = scaled(b, k->thread, 2), *odd = shifted(b, even, 1);
    for (int left = k->threads; left > 1; left /= 2)
        own = combine(&fold->combiner, shuffle(b, SHUFFLE_FROM, own, even), shuffle(b, SHUFFLE_FROM, own, odd));
    return shuffle(b, SHUFFLE_FROM, own, number(b, 0));
}

static Values absorb_vector(Kernel *k, void *context, Value *position, Value *inside, Values total) {
    const Fold *fold = context;
    Builder *b = k->b;
    build_open_if(b, inside);
    build_next(b, *fetch(fold, VALUES(position)));
    return combine(&fold->combiner, total, fold_across_lanes(fold, build_close(b, fold->combiner.neutral)));
}

// Where the order is free, each lane keeps a total of its own to the end.
static Values fold_in_lanes(Fold *fold, Value *start, Value *end) {
    Kernel *k = fold->combiner.k;
    Sweep sweep = sweep_for(k, fold->op);
    if (!fold->commutes) return lanes_each_vector(k, sweep, start, end, fold->combiner.neutral, absorb_vector, fold);
    Values own = lanes_each_point(k, sweep, rewrite_values(&k->r, op_space(fold->op)), start, end,
                                  fold->combiner.neutral, absorb_point, fold);
    return fold_across_lanes(fold, own);
}

static Values fold_alone(const Fold *fold, Value *start, Value *count) {
    Kernel *k = fold->combiner.k;
    Builder *b = k->b;
    Fold plain = *fold;
    if (!fold->partials.count && lanes_go_to(k, fold->op)) return fold_in_lanes(&plain, start, plus(b, start, count));
    if (fold->partials.count || reads_by_position(k, fold->op))
        return fold_strided(fold, start, count, number(b, 0), number(b, 1));
    return thread_each_point(k, rewrite_values(&k->r, op_space(fold->op)), start, plus(b, start, count),
                             fold->combiner.neutral, absorb_point, &plain);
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
Values fold_in_pieces(const Fold *fold, Value *start, Value *count) {
    Kernel *k = fold->combiner.k;
    Builder *b = k->b;
    int length = FLOAT_PIECE * (lanes_go_to(k, fold->op) ? 4 : 1);
    if (!has_floats(fold->combiner.neutral) || sizes_constant_product(op_space(fold->op), length) >= 0)
        return fold_alone(fold, start, count);
    Values total = fold->combiner.neutral;
    Value *piece = number(b, length), *done = times(b, open_for(b, over_rounded_up(b, count, piece), &total), piece);
    Values part = fold_alone(fold, plus(b, start, done), least(b, piece, minus(b, count, done)));
    return close_for(b, combine(&fold->combiner, total, part));
}

Values reduce_in_sequence(Kernel *k, const Op *reduce) {
    Fold fold = fold_of(k, reduce, layout_in_sequence(k, reduce));
    return fold_in_pieces(&fold, number(k->b, 0), product_of(k->b, rewrite_values(&k->r, op_space(reduce))));
}

// ---- Across blocks ----

Values partials_allocate(Host *host, const Op *reduce, Value *blocks) {
    Values partials = {0};
    LIST_EACH (result, reduce->results)
        LIST_PUSH(
            host->arena, partials,
            value_noted(host_allocate(host, value_scalar(result), VALUES(blocks)), "a partial result for each block"));
    return partials;
}

void fold_into_partials(const Fold *fold, Value *start, Value *count, Values partials) {
    Kernel *k = fold->combiner.k;
    Values total = fold_in_block(fold, start, count);
    when(k->b, is(k->b, k->thread, 0));
    store_all(k->b, partials, k->block, total);
    end_when(k->b);
}

void partials_finish(Host *host, const Op *reduce, Values partials, Value *blocks) {
    Builder *b = host->b;
    int threads = host->target->block_threads;
    Value *is_needed = build_convert(b, I64, below(b, number(b, 1), blocks));
    Kernel *k = kernel_open(
        host, reduce,
        (Launch){"finish", "one block folds the partial results", is_needed, threads, .cooperates = threads > 1});
    Fold fold = fold_of(k, reduce, (Layout){1, 1});
    fold.partials = partials;
    fold_into_partials(&fold, number(b, 0), blocks, partials);
    kernel_close(k);
    LIST_EACH (result, reduce->results) host_adopt_cell(host, result, partials.items[result->place]);
}
