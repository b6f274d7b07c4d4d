// A `map` whose `reduce` runs down the columns of a matrix. A lane that took a whole column would touch a new page in
// each step, so the loops trade places: a block keeps the totals of a strip of columns, and sweeps along it for each
// few rows.
#include "schedule/cpu/cpu.h"

#include "schedule/nests/rows.h"

enum { STRIP_BYTES = 16 << 10, ROWS_AT_ONCE = 8 };

typedef struct {
    const Op *map, *reduce;
    Values totals;
    Value *first;        // column of the strip
    Value *step, *steps; // of the reduction, in this sweep
} Strip;

static Value *enter_column(Kernel *k, const Strip *strip, Values indices) {
    rewrite_bind_all(&k->r, strip->map->regions[0]->parameters, indices);
    for (const Op *op = strip->map->regions[0]->first; op != strip->reduce; op = op->next) rewrite_op(&k->r, op);
    return minus(k->b, indices.items[indices.count - 1], strip->first);
}

static Values start_column(Kernel *k, void *context, Values indices, Values carried) {
    const Strip *strip = context;
    Value *at = enter_column(k, strip, indices);
    store_all(k->b, strip->totals, at, operator_of(k, strip->reduce).neutral);
    return carried;
}

static Values advance_column(Kernel *k, void *context, Values indices, Values carried) {
    const Strip *strip = context;
    Builder *b = k->b;
    Value *at = enter_column(k, strip, indices);
    Operator combiner = operator_of(k, strip->reduce);
    Values part = combiner.neutral;
    Value *position = plus(b, strip->step, open_for(b, strip->steps, &part));
    part = close_for(b, combine(&combiner, part, *elements_at(k, strip->reduce, VALUES(position), NO_VALUES)));
    store_all(b, strip->totals, at, combine(&combiner, load_all(b, ORDER_PLAIN, strip->totals, at), part));
    return carried;
}

static Values finish_column(Kernel *k, void *context, Values indices, Values carried) {
    const Strip *strip = context;
    rewrite_bind_all(&k->r, strip->map->regions[0]->parameters, indices);
    Value *at = minus(k->b, indices.items[indices.count - 1], strip->first);
    finish_point(k, strip->map, strip->reduce, load_all(k->b, ORDER_PLAIN, strip->totals, at),
                 aim_point(k, strip->map, places_of_results(k, strip->map)), NULL);
    return carried;
}

static void sweep_strip(Kernel *k, Strip *strip, Row row) {
    Builder *b = k->b;
    Sweep masked = {.is_long = true};
    lanes_along_row(k, masked, row, NO_VALUES, start_column, strip);
    k->has_free_lanes = false;
    enter_column(k, strip, values_join(k->arena, row.outer, VALUES(row.first))); // all columns have one length
    k->has_free_lanes = true;
    Value *length = product_of(b, rewrite_values(&k->r, op_space(strip->reduce))), *each = number(b, ROWS_AT_ONCE);
    strip->step = times(b, open_for(b, over_rounded_up(b, length, each), NULL), each);
    strip->steps = least(b, each, minus(b, length, strip->step));
    lanes_along_row(k, masked, row, NO_VALUES, advance_column, strip);
    close_for(b, NO_VALUES);
    lanes_along_row(k, masked, row, NO_VALUES, finish_column, strip);
}

bool cpu_schedule_columns(Host *host, const Op *map) {
    Builder *b = host->b;
    if (map->attribute != ROWS_COLUMNS) return false;
    Rows rows = rows_study(host->r.from, host->old_integers, map);
    if (!rows.suits_teams || rows.phases.count != 1 || rows.phases.items[0]->opcode != OP_REDUCE) return false;
    Strip strip = {map, rows.phases.items[0]};
    int lanes = lanes_width(host, map), width = lanes;
    while (2 * width * 4 * words_of(strip.reduce->results) <= STRIP_BYTES) width *= 2;

    Values grid = host_scalars(host, op_space(map));
    Value *columns = grid.items[grid.count - 1];
    grid.items[grid.count - 1] = over_rounded_up(b, columns, number(b, width));
    const char *summary = arena_format(
        host->arena, "columns: each block sweeps along up to %d of them, %d rows at a time", width, ROWS_AT_ONCE);
    Kernel *k = kernel_open(host, map, (Launch){"columns", summary, product_of(b, grid), lanes});
    Values corner = indices_at(b, grid, k->block);
    strip.totals = shared_like(k, strip.reduce->results, width);
    strip.first = scaled(b, corner.items[grid.count - 1], width);
    sweep_strip(
        k, &strip,
        (Row){values_slice(corner, 0, grid.count - 1), strip.first, least(b, shifted(b, strip.first, width), columns)});
    kernel_close(k);
    return true;
}
