// A `map` with reads that are contiguous along another axis than its writes. Those reads are loaded as a square of
// vectors, which shuffles turn, so that every load and store takes a whole cache line. The squares follow each other
// along the reads, which the processor then fetches ahead; stores need no such help.
#include "schedule/cpu/cpu.h"

#include "schedule/kit/crossing.h"

enum { CACHE_LINE_BYTES = 64, LARGEST_SIDE = 16, SQUARES_ALONG = 32, SQUARES_ACROSS = 32 };

// Swaps the blocks off the diagonal, from blocks of half the side down to single elements.
static void turn(Kernel *k, Values *square) {
    Builder *b = k->b;
    for (int half = k->threads / 2; half > 0; half /= 2) {
        Value *distance = number(b, half), *is_low = is(b, both(b, k->thread, distance), 0);
        for (int row = 0; row < k->threads; row++) {
            if (row & half) continue;
            Values upper = square[row], lower = square[row + half];
            square[row] = select_all(b, is_low, upper, shuffle(b, SHUFFLE_XOR, lower, distance));
            square[row + half] = select_all(b, is_low, shuffle(b, SHUFFLE_XOR, upper, distance), lower);
        }
    }
}

static void move_square(Kernel *k, const Crossing *crossing, Values corner, const Place *results) {
    Builder *b = k->b;
    int side = k->threads;
    Values *square = ARENA_ARRAY(k->arena, Values, side), turned = shared_like(k, crossing->reads, side * side);
    for (int i = 0; i < side; i++)
        square[i] = crossing_read(k, crossing, crossing_indices(k, crossing, corner, k->thread, number(b, i)));
    turn(k, square);
    for (int i = 0; i < side; i++) store_all(b, turned, shifted(b, k->thread, (int64_t)i * side), square[i]);

    Value *row = open_for(b, number(b, side), NULL);
    allow_unrolling(b);
    rewrite_bind_all(&k->r, crossing->reads,
                     load_all(b, ORDER_PLAIN, turned, plus(b, scaled(b, row, side), k->thread)));
    k->supplied = crossing->reads;
    thread_map_point(k, crossing->map, crossing_indices(k, crossing, corner, row, k->thread), results);
    k->supplied = NO_VALUES;
    close_for(b, NO_VALUES);
}

// A square at an edge moves back to lie inside, and repeats some of its neighbour's stores.
static void launch_squares(Host *host, const Crossing *crossing, int side) {
    Builder *b = host->b;
    Values space = host_scalars(host, op_space(crossing->map)), grid = values_join(host->arena, space, NO_VALUES);
    int axes[] = {crossing->last, crossing->axis}, squares[] = {SQUARES_ACROSS, SQUARES_ALONG};
    for (int i = 0; i < 2; i++)
        grid.items[axes[i]] = over_rounded_up(b, grid.items[axes[i]], number(b, (int64_t)squares[i] * side));
    const char *summary = arena_format(host->arena, "transposing: squares of %d x %d turn in registers", side, side);
    Kernel *k = kernel_open(host, crossing->map, (Launch){"transpose", summary, product_of(b, grid), side});
    k->has_free_lanes = false;
    Place *results = streamed_results(k, crossing->map);
    Values corner = indices_at(b, grid, k->block);
    for (int i = 0; i < 2; i++) {
        Value *size = space.items[axes[i]], *first = scaled(b, corner.items[axes[i]], (int64_t)squares[i] * side);
        Value *count = least(b, over_rounded_up(b, minus(b, size, first), number(b, side)), number(b, squares[i]));
        corner.items[axes[i]] =
            least(b, plus(b, first, scaled(b, open_for(b, count, NULL), side)), shifted(b, size, -side));
    }
    move_square(k, crossing, corner, results);
    close_for(b, NO_VALUES);
    close_for(b, NO_VALUES);
    kernel_close(k);
}

bool cpu_schedule_transposed(Host *host, const Op *map) {
    Builder *b = host->b;
    Crossing crossing;
    if (!crossing_study(host, map, &crossing) || op_contains(map, OP_PRINT) || crossing.reads.count > 4) return false;
    int side =
        CACHE_LINE_BYTES * crossing.reads.count / crossing.bytes >= LARGEST_SIDE ? LARGEST_SIDE : LARGEST_SIDE / 2;
    Values space = host_scalars(host, op_space(map));
    Value *is_thick = at_most(b, number(b, side), least(b, space.items[crossing.axis], space.items[crossing.last]));
    is_thick = both(b, is_thick, build_bool(b, !form_is_forced(host->options, "thin")));
    when(b, value_noted(is_thick, arena_format(host->arena, "both sides are at least %d long", side)));
    launch_squares(host, &crossing, side);
    host_otherwise(host);
    cpu_schedule_points(host, map);
    host_end_when(host);
    return true;
}
