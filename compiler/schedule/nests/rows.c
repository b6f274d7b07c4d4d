// A team of lanes for each row of a `map`: row sums, ragged rows, and rows with several phases such as a softmax.
//
// Every lane of a team runs the row's scalar work, and they share out each phase. A team is a power of two of lanes,
// up to a whole block, and the host picks it, so one kernel serves rows of any length.
//
// In the resident forms, each lane takes the same few elements in every phase, in straight code. Value numbering
// then sees the same loads and the same work again, which is all that it takes to keep the row in registers.
#include "schedule/nests/team.h"

#include "analysis/work.h"
#include "schedule/nests/stages.h"
#include "schedule/schedules.h"

enum {
    ELEMENTS_FOR_A_LANE = 8, // before another lane is worth its share of the combining
    LONG_COLUMN = 64,        // elements for each lane, past which a column gets more than a warp
    RAGGED_LANES = 4,
};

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
    if (form_is_resident(team->form)) {
        Values are_inside = {0}, columns = team_resident_columns(team, length, &are_inside);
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
            rewrite_bind_all(&k->r, op->results, team_reduce(team, op));
        else if (op->opcode == OP_MAP)
            map_in_team(team, op);
        else
            team_run_scalar_op(team, op);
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
    if (form_is_resident(form))
        return power_of_two_from(b, over_rounded_up(b, length, number(b, residence_of(form).each)));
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
    if (form_is_resident(form))
        return arena_format(host->arena, "rows: a team keeps each in registers across %d phases, %d elements a lane",
                            rows->phases.count, residence_of(form).each);
    return form == ROWS_RAGGED ? "ragged rows: a team of lanes for each, and a whole warp for a long one"
                               : "rows: a team for each, from one lane to a block as the sizes suggest";
}

bool schedule_rows(Host *host, const Op *map) {
    Builder *b = host->b;
    RowForm form = (RowForm)map->attribute;
    if (form >= ROWS_STAGED) return schedule_stages(host, map);
    if (form < ROWS_TEAM) return false;
    Rows rows = rows_study(host->r.from, host->old_integers, map);
    if (!rows.suits_teams || rows.phases.count == 0) return false;
    if (form_is_resident(form) && !rows.can_reside) return false;

    int threads = form_is_resident(form) ? residence_of(form).threads : host->target->block_threads;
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
