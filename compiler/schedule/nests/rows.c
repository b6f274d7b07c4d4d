// A team of lanes for each row of a `map`: row sums, ragged rows, and rows with several phases such as a softmax.
//
// Every lane of a team runs the row's scalar work, and they share out each phase. A team is a power of two of lanes,
// up to a whole block, and the host picks it, so one kernel serves rows of any length.
//
// In the resident forms, each lane takes the same few elements in every phase, in straight code. Value numbering
// then sees the same loads and the same work again, which is all that it takes to keep the row in registers.
#include "schedule/nests/rows.h"

#include "analysis/work.h"
#include "schedule/schedules.h"

enum {
    ELEMENTS_FOR_A_LANE = 8, // before another lane is worth its share of the combining
    LONG_COLUMN = 64,        // elements for each lane, past which a column gets more than a warp
    RAGGED_LANES = 4,
    LONG_ROW = 16, // elements for each lane, past which a ragged row is left to the whole warp
};

typedef struct {
    Kernel *k;
    const Op *map;
    RowForm form;
    Value *lanes, *lane;
    Value *is_live; // the row exists, and no check has failed in it
    bool may_fail;  // a check has been passed, so what follows is safe only where the row is live
    Place *items;
} Team;

static bool is_resident(RowForm form) { return form >= ROWS_SHORT; }

// ---- Scalar work ----

static void run_scalar_op(Team *team, const Op *op) {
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

// ---- Phases ----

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

// The columns of this lane's elements. They are few, so 32 bits hold them. Those past the end repeat the last.
static Values resident_columns(const Team *team, Value *length, Values *are_inside) {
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
    Values are_inside = {0}, columns = resident_columns(team, length, &are_inside), total = fold->combiner.neutral;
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

static Values reduce_in_team(const Team *team, const Op *reduce) {
    Kernel *k = team->k;
    Builder *b = k->b;
    Layout layout = layout_within((Layout){1, team->form == ROWS_BLOCK ? 8 : 4}, elements_that_fit(reduce->regions[0]));
    Fold fold = fold_of(k, reduce, layout);
    Value *zero = number(b, 0), *length = product_of(b, rewrite_values(&k->r, op_space(reduce)));
    if (is_resident(team->form)) return team_total(team, &fold.combiner, fold_resident(team, &fold, length));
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

static void write_element(const Team *team, const Op *inner, Value *position, Values element) {
    Values items = team->map->regions[0]->yields;
    for (int i = 0; i < items.count; i++)
        if (items.items[i]->op == inner)
            store(team->k->b, team->items[i].pointer, plus(team->k->b, team->items[i].offset, position),
                  element.items[items.items[i]->place]);
}

typedef struct {
    const Team *team;
    const Op *inner;
} Writer;

static Values write_positions(Kernel *k, void *context, Values positions, Values none) {
    const Writer *writer = context;
    Values *elements = elements_at(k, writer->inner, positions, NO_VALUES);
    for (int i = 0; i < positions.count; i++)
        write_element(writer->team, writer->inner, positions.items[i], elements[i]);
    return none;
}

static void map_in_team(const Team *team, const Op *inner) {
    Kernel *k = team->k;
    Builder *b = k->b;
    Value *length = product_of(b, rewrite_values(&k->r, op_space(inner)));
    when(b, team->is_live);
    if (is_resident(team->form)) {
        Values are_inside = {0}, columns = resident_columns(team, length, &are_inside);
        for (int i = 0; i < columns.count; i++) {
            when(b, are_inside.items[i]);
            write_element(team, inner, plus(b, team->lane, scaled(b, team->lanes, i)),
                          *elements_at(k, inner, values_slice(columns, i, 1), NO_VALUES));
            end_when(b);
        }
    } else {
        Layout layout = layout_within((Layout){1, 4}, elements_that_fit(inner->regions[0]));
        walk(k, &(Walk){number(b, 0), length, team->lane, team->lanes, layout, write_positions, &(Writer){team, inner}},
             NO_VALUES);
    }
    end_when(b);
}

static void run_row(Team *team, Values indices) {
    Kernel *k = team->k;
    const Region *body = team->map->regions[0];
    team->items = thread_aim_items(k, team->map, indices, places_of_results(k, team->map));
    rewrite_bind_all(&k->r, body->parameters, indices);
    EACH_OP (op, body) {
        k->b->position = op->position;
        if (op->opcode == OP_REDUCE)
            rewrite_bind_all(&k->r, op->results, reduce_in_team(team, op));
        else if (op->opcode == OP_MAP)
            map_in_team(team, op);
        else
            run_scalar_op(team, op);
    }
    k->b->position = team->map->position;
    when(k->b, both(k->b, team->is_live, is(k->b, team->lane, 0)));
    for (int i = 0; i < body->yields.count; i++)
        if (!value_op(body->yields.items[i], OP_MAP)) thread_write_item(k, team->items[i], body->yields.items[i]);
    end_when(k->b);
}

// ---- The launch ----

// Enough lanes for the row's length, and more where there would be too few rows to fill the device.
static Value *lanes_for(Host *host, const Op *map, const Rows *rows, Value *count) {
    Builder *b = host->b;
    RowForm form = (RowForm)map->attribute;
    int threads = host->target->block_threads;
    if (form == ROWS_RAGGED) return number(b, RAGGED_LANES);
    if (form == ROWS_BLOCK || form == ROWS_LONG)
        return number(b, form == ROWS_LONG ? residence_of(form).threads : threads);
    Value *to_fill = power_of_two_from(b, over(b, host_resident_threads(host), scaled(b, count, 2)));
    if (form_is_forced(host->options, "narrow-teams")) to_fill = number(b, 1);
    if (rows->is_ragged) return clamped(b, to_fill, host->target->lanes, threads);

    Value *length = number(b, 0);
    LIST_EACH (phase, rows->phases) length = most(b, length, product_of(b, host_scalars(host, op_space(phase))));
    if (is_resident(form)) return power_of_two_from(b, over_rounded_up(b, length, number(b, residence_of(form).each)));
    Value *lanes = most(b, power_of_two_from(b, over(b, length, number(b, ELEMENTS_FOR_A_LANE))), to_fill);
    // Where rows lie side by side, a block takes several, so that it uses the sectors that it reads. But a few very
    // long ones cannot wait for a warp each.
    Value *for_columns =
        most(b, power_of_two_from(b, over(b, length, number(b, LONG_COLUMN))), number(b, host->target->lanes));
    Value *useful = least(b, rows->reads_rows ? lanes : least(b, lanes, for_columns), power_of_two_from(b, length));
    return clamped(b, useful, 1, threads);
}

static const char *summary_of(Host *host, const Rows *rows, RowForm form) {
    if (form == ROWS_BLOCK) return "rows: a block for each part of a long row";
    if (is_resident(form))
        return arena_format(host->arena, "rows: a team keeps each in registers across %d phases, %d elements a lane",
                            rows->phases.count, residence_of(form).each);
    return form == ROWS_RAGGED ? "ragged rows: a team of lanes for each, and a whole warp for a long one"
                               : "rows: a team for each, from one lane to a block as the sizes suggest";
}

bool schedule_rows(Host *host, const Op *map) {
    Builder *b = host->b;
    RowForm form = (RowForm)map->attribute;
    if (form < ROWS_TEAM) return false;
    Rows rows = rows_study(host->r.from, host->old_integers, map);
    if (!rows.suits_teams || rows.phases.count == 0) return false;
    if (is_resident(form) && !rows.can_reside) return false;

    int threads = is_resident(form) ? residence_of(form).threads : host->target->block_threads;
    Value *count = host_count(host, map), *lanes = lanes_for(host, map, &rows, count),
          *teams = over(b, number(b, threads), lanes);
    Launch launch = {form == ROWS_BLOCK ? "parts" : "rows", summary_of(host, &rows, form),
                     over_rounded_up(b, count, teams), threads, .cooperates = true};

    Kernel *k = kernel_open(host, map, launch);
    Value *row = plus(b, times(b, k->block, teams), bits_down(b, k->thread, build_unary(b, OP_CTZ, lanes)));
    if (value_equals(teams, 1)) row = k->block;
    Team team = {k,
                 map,
                 form,
                 lanes,
                 both(b, k->thread, shifted(b, lanes, -1)),
                 value_equals(teams, 1) ? build_bool(b, true) : below(b, row, count)};
    run_row(&team, indices_at(b, kernel_values(k, op_space(map)), least(b, row, shifted(b, count, -1))));
    kernel_close(k);
    return true;
}
