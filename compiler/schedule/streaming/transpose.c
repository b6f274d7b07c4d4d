// A `map` with reads that are contiguous along another axis than its writes. Those reads go through a square tile in
// shared memory: a block loads it along their axis, and then runs the body along the last one. A column of padding
// keeps the lanes in different banks both ways.
#include "schedule/schedules.h"

#include "schedule/kit/crossing.h"

enum { LARGEST_SIDE = 64, SMALLEST_SIDE = 32, THINNEST = 16, ROWS_AT_ONCE = 8 };

typedef struct {
    Crossing crossing;
    int side;
    Values tiles;  // shared, one for each read
    Values corner; // the indices of the tile's first element
} Transposer;

static bool study(const Host *host, const Op *map, Transposer *transposer) {
    if (!crossing_study(host, map, &transposer->crossing)) return false;
    int bytes = transposer->crossing.bytes;
    transposer->side = bytes > 4 ? SMALLEST_SIDE : LARGEST_SIDE;
    return bytes * transposer->side * (transposer->side + 1) <= host->target->shared_bytes;
}

static Values indices_in_tile(Kernel *k, const Transposer *transposer, Value *along_axis, Value *along_last) {
    return crossing_indices(k, &transposer->crossing, transposer->corner, along_axis, along_last);
}

static Value *is_inside(Kernel *k, const Transposer *transposer, Values indices) {
    Values space = kernel_values(k, op_space(transposer->crossing.map));
    return both(k->b, below(k->b, indices.items[transposer->crossing.axis], space.items[transposer->crossing.axis]),
                below(k->b, indices.items[transposer->crossing.last], space.items[transposer->crossing.last]));
}

// A thread keeps its column of the tile, and takes each of `rows`.
typedef void (*Mover)(Kernel *k, const Transposer *transposer, Value *column, Values rows, bool is_whole);

static void fill_tile(Kernel *k, const Transposer *transposer, Value *column, Values rows, bool is_whole) {
    Builder *b = k->b;
    Values *values = ARENA_ARRAY(k->arena, Values, rows.count);
    if (!is_whole) when(b, is_inside(k, transposer, indices_in_tile(k, transposer, column, rows.items[0])));
    for (int i = 0; i < rows.count; i++)
        values[i] = crossing_read(k, &transposer->crossing, indices_in_tile(k, transposer, column, rows.items[i]));
    for (int i = 0; i < rows.count; i++)
        store_all(b, transposer->tiles, plus(b, scaled(b, rows.items[i], transposer->side + 1), column), values[i]);
    if (!is_whole) end_when(b);
}

static void drain_tile(Kernel *k, const Transposer *transposer, Value *column, Values rows, bool is_whole) {
    Builder *b = k->b;
    const Op *map = transposer->crossing.map;
    Values *arguments = ARENA_ARRAY(k->arena, Values, rows.count), space = kernel_values(k, op_space(map));
    if (!is_whole) when(b, is_inside(k, transposer, indices_in_tile(k, transposer, rows.items[0], column)));
    for (int i = 0; i < rows.count; i++) {
        Values staged = load_all(b, ORDER_PLAIN, transposer->tiles,
                                 plus(b, scaled(b, column, transposer->side + 1), rows.items[i]));
        arguments[i] = values_join(k->arena, indices_in_tile(k, transposer, rows.items[i], column), staged);
    }
    k->supplied = transposer->crossing.reads;
    Values *elements = elements_evaluate(k, map->regions[0], arguments, rows.count, NO_VALUES);
    k->supplied = NO_VALUES;
    for (int i = 0; i < rows.count; i++) {
        LIST_EACH (result, map->results) {
            Place at = place_within(k, place_of_result(k, result), space, values_slice(arguments[i], 0, space.count));
            store(b, at.pointer, at.offset, elements[i].items[result->place]);
        }
    }
    if (!is_whole) end_when(b);
}

static void sweep_tile(Kernel *k, const Transposer *transposer, Mover move, int at_once, bool is_whole) {
    Builder *b = k->b;
    int step = k->threads / transposer->side, each = transposer->side / step;
    if (at_once > each) at_once = each;
    Value *side = number(b, transposer->side);
    Value *first =
        plus(b, over(b, k->thread, side), scaled(b, open_for(b, number(b, each / at_once), NULL), step * at_once));
    Values rows = {0};
    for (int i = 0; i < at_once; i++) LIST_PUSH(k->arena, rows, shifted(b, first, i * step));
    move(k, transposer, modulo(b, k->thread, side), rows, is_whole);
    close_for(b, NO_VALUES);
}

static void move_tile(Kernel *k, const Transposer *transposer, bool is_whole) {
    sweep_tile(k, transposer, fill_tile, is_whole ? LARGEST_SIDE : 1, is_whole);
    barrier(k->b);
    sweep_tile(k, transposer, drain_tile, is_whole ? elements_that_fit(transposer->crossing.map->regions[0]) : 1,
               is_whole);
}

static void launch_tiles(Host *host, Transposer *transposer) {
    Builder *b = host->b;
    Values grid = host_scalars(host, op_space(transposer->crossing.map));
    int axes[] = {transposer->crossing.axis, transposer->crossing.last}, side = transposer->side;
    for (int i = 0; i < 2; i++) grid.items[axes[i]] = over_rounded_up(b, grid.items[axes[i]], number(b, side));
    const char *summary =
        arena_format(host->arena, "transposing: a tile of %d x %d in shared memory for each block", side, side);
    Kernel *k =
        kernel_open(host, transposer->crossing.map,
                    (Launch){"transpose", summary, product_of(b, grid), side * ROWS_AT_ONCE, .cooperates = true});
    transposer->tiles = shared_like(k, transposer->crossing.reads, side * (side + 1));
    transposer->corner = indices_at(b, grid, k->block);
    for (int i = 0; i < 2; i++) transposer->corner.items[axes[i]] = scaled(b, transposer->corner.items[axes[i]], side);

    when(b, is_inside(k, transposer, indices_in_tile(k, transposer, number(b, side - 1), number(b, side - 1))));
    move_tile(k, transposer, true);
    otherwise(b);
    move_tile(k, transposer, false);
    end_when(b);
    kernel_close(k);
}

// A thin array would leave most of each tile empty, and the caches serve it well enough.
bool schedule_transposed(Host *host, const Op *map) {
    Builder *b = host->b;
    Transposer transposer;
    if (!study(host, map, &transposer)) return false;
    Values space = host_scalars(host, op_space(map));
    Value *is_thick = at_most(b, number(b, THINNEST),
                              least(b, space.items[transposer.crossing.axis], space.items[transposer.crossing.last]));
    value_noted(is_thick, arena_format(host->arena, "both sides are at least %d long", THINNEST));
    when(b, choose_form(b, host->options, is_thick, "tiles", "thin"));
    launch_tiles(host, &transposer);
    host_otherwise(host);
    schedule_elementwise(host, map);
    host_end_when(host);
    return true;
}
