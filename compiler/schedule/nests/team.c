#include "schedule/nests/team.h"

#include "analysis/work.h"

enum { LONG_ROW = 16 }; // elements for each lane, past which a ragged row is left to the whole warp

// ---- Scalar work ----

void team_run_scalar_op(Team *team, const Op *op) {
    Kernel *k = team->k;
    Builder *b = k->b;
    team->may_fail |= op_contains(op, OP_CHECK);
    if (op_has(op, TRAIT_PURE) || op->opcode == OP_PACK ||
        !(team->may_fail || op_contains(op, OP_LOOP) || op_contains(op, OP_FOR))) {
        rewrite_op(&k->r, op);
        return;
    }
    Values failed = values_join(k->arena, VALUES(build_bool(b, false)), zeros_like(b, op->results));
    build_open_if(b, team->is_live);
    open_attempt(k, failed);
    rewrite_op(&k->r, op);
    build_next(
        b, close_attempt(k, values_join(k->arena, VALUES(build_bool(b, true)), rewrite_values(&k->r, op->results))));
    Values outcome = build_close(b, failed);
    team->is_live = outcome.items[0];
    rewrite_bind_all(&k->r, op->results, values_from(outcome, 1));
}

// ---- Reductions ----

static Values spread_from_first(Kernel *k, Values values, Value *width) {
    return shuffle(k->b, SHUFFLE_FROM, values, both(k->b, lane_number(k), build_unary(k->b, OP_NEGATE, width)));
}

// Combines the lanes' shares in order, and gives every lane of the team the total.
static Values team_total(const Team *team, const Operator *combiner, Values share) {
    Kernel *k = team->k;
    Builder *b = k->b;
    Value *warp = number(b, warp_width(k)), *width = least(b, team->lanes, warp);
    Values total = spread_from_first(k, warp_reduce(combiner, share, width), width);
    if (team->form == ROWS_SHORT || team->form == ROWS_RAGGED) return total;

    Values slots = shared_like(k, total, k->threads / warp_width(k));
    Value *warps = clamped(b, over(b, team->lanes, warp), 1, k->threads / warp_width(k));
    Value *first = both(b, warp_number(k), build_unary(b, OP_NEGATE, warps));
    build_open_if(b, below(b, warp, team->lanes));
    when(b, is(b, lane_number(k), 0));
    store_all(b, slots, warp_number(k), total);
    end_when(b);
    barrier(b);
    Values own = load_all(b, ORDER_PLAIN, slots, plus(b, first, both(b, k->thread, shifted(b, warps, -1))));
    build_next(b, spread_from_first(k, warp_reduce(combiner, own, warps), warps));
    return build_close(b, total);
}

// They are few, so 32 bits hold them.
Values team_resident_columns(const Team *team, Value *length, Values *are_inside) {
    Builder *b = team->k->b;
    Values columns = {0};
    Value *lane = build_convert(b, U32, team->lane), *end = build_convert(b, U32, length);
    for (int i = 0; i < residence_of(team->form).each; i++) {
        Value *skipped = scaled(b, team->lanes, i), *column = plus(b, lane, build_convert(b, U32, skipped));
        LIST_PUSH(team->k->arena, *are_inside,
                  below(b, build_convert(b, I32, skipped), build_convert(b, I32, minus(b, end, lane))));
        LIST_PUSH(team->k->arena, columns, build_convert(b, I64, least(b, column, shifted(b, end, -1))));
    }
    return columns;
}

static Values fold_resident(const Team *team, const Fold *fold, Value *length) {
    Values are_inside = {0}, columns = team_resident_columns(team, length, &are_inside), total = fold->combiner.neutral;
    Values *elements = elements_at(team->k, fold->op, columns, NO_VALUES);
    for (int i = 0; i < columns.count; i++)
        total = select_all(team->k->b, are_inside.items[i], combine(&fold->combiner, total, elements[i]), total);
    return total;
}

// The scalars of the row that a phase uses; false if it uses an array of the row's too.
static bool find_row_scalars(const Team *team, const Op *phase, Values *scalars) {
    Values inputs = op_inputs(team->k->arena, phase);
    LIST_EACH (input, inputs) {
        if (!op_encloses(team->map, input->region) || values_find(*scalars, input) >= 0) continue;
        if (value_is_array(input)) return false;
        LIST_PUSH(team->k->arena, *scalars, input);
    }
    return true;
}

// Another lane's scalars. An index that fits in 32 bits crosses as those, and is then still known to fit.
static Values borrow(Kernel *k, Values own, Value *lane) {
    Builder *b = k->b;
    Values borrowed = {0};
    LIST_EACH (value, own) {
        Scalar scalar = value_scalar(value), narrow = scalar;
        if (scalar == I64) {
            Range range = integers_range(k->host->new_integers, value, point_at_cursor(b));
            if (range.low >= INT32_MIN && range.high <= INT32_MAX) narrow = I32;
            if (range.low >= 0 && range.high <= UINT32_MAX) narrow = U32;
        }
        Values moved = shuffle(b, SHUFFLE_FROM, VALUES(build_convert(b, narrow, value)), lane);
        LIST_PUSH(k->arena, borrowed, build_convert(b, scalar, moved.items[0]));
    }
    return borrowed;
}

// The whole warp takes each of its long rows in turn, with that row's scalars borrowed from the row's first lane.
static Values fold_long_rows(const Team *team, const Op *reduce, Layout layout, Values scalars, Value *is_long,
                             Values total) {
    Kernel *k = team->k;
    Builder *b = k->b;
    Values own = rewrite_values(&k->r, scalars);
    Value *waiting = ballot(k, both(b, is_long, is(b, team->lane, 0))), *warp = number(b, warp_width(k));
    Values carried = values_join(k->arena, VALUES(waiting), total);
    open_for(b, build_convert(b, I64, build_unary(b, OP_POPCOUNT, waiting)), &carried);
    waiting = carried.items[0];
    Value *owner = both(b, build_convert(b, I64, build_unary(b, OP_CTZ, waiting)), shifted(b, warp, -1));
    rewrite_bind_all(&k->r, scalars, borrow(k, own, owner));
    Fold fold = fold_of(k, reduce, layout);
    Values share = fold_share(&fold, product_of(b, rewrite_values(&k->r, op_space(reduce))), lane_number(k), warp);
    Values whole = spread_from_first(k, warp_reduce(&fold.combiner, share, warp), warp);
    rewrite_bind_all(&k->r, scalars, own);
    total = select_all(b, equals(b, minus(b, lane_number(k), team->lane), owner), whole, values_from(carried, 1));
    return values_from(close_for(b, values_join(k->arena, VALUES(both(b, waiting, shifted(b, waiting, -1))), total)),
                       1);
}

Values team_reduce(const Team *team, const Op *reduce) {
    Kernel *k = team->k;
    Builder *b = k->b;
    Layout layout = layout_within((Layout){1, team->form == ROWS_BLOCK ? 8 : 4}, elements_that_fit(reduce->regions[0]));
    Fold fold = fold_of(k, reduce, layout);
    Value *zero = number(b, 0), *length = product_of(b, rewrite_values(&k->r, op_space(reduce)));
    if (form_is_resident(team->form)) return team_total(team, &fold.combiner, fold_resident(team, &fold, length));
    Value *count = build_select(b, team->is_live, length, zero);
    if (team->form == ROWS_BLOCK) return fold_in_block(&fold, zero, count);

    Values scalars = {0};
    if (team->form != ROWS_RAGGED || !region_kernel(length->region) || !find_row_scalars(team, reduce, &scalars))
        return team_total(team, &fold.combiner, fold_share(&fold, count, team->lane, team->lanes));
    Value *is_long = below(b, scaled(b, team->lanes, LONG_ROW), count);
    Values total = team_total(team, &fold.combiner,
                              fold_share(&fold, build_select(b, is_long, zero, count), team->lane, team->lanes));
    return fold_long_rows(team, reduce, layout, scalars, is_long, total);
}
