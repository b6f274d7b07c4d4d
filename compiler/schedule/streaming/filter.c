// `filter` in one pass over memory. The values wait in registers while look-back finds where the warp's first kept
// one goes. A sum of flags needs no scan: a ballot and a population count give each lane its place.
#include "schedule/schedules.h"

enum { VALUE_BYTES = 128 }; // that a thread holds in registers

typedef struct {
    const Op *op;
    Value *board, *kept;
} Filter;

static Values *read_elements(Kernel *k, const Op *op, Values positions, Value *inside) {
    if (value_equals(inside, true)) return elements_at(k, op, positions, NO_VALUES);
    build_open_if(k->b, inside);
    Values *elements = elements_at(k, op, positions, NO_VALUES);
    build_next(k->b, elements[0]);
    elements[0] = build_close(k->b, zeros_like(k->b, elements[0]));
    return elements;
}

static void filter_tile(Kernel *k, void *context, Value *tile, Layout layout, Values positions, Value *inside) {
    const Filter *filter = context;
    Builder *b = k->b;
    Values *elements = read_elements(k, filter->op, positions, inside);
    Value *own = build_integer(b, U32, 0);
    for (int row = 0; row < layout.rows; row++) own = plus(b, own, build_convert(b, U32, elements[row].items[0]));

    Operator narrow = operator_sum(k, U32), wide = operator_sum(k, I64);
    Values count = warp_reduce(&narrow, VALUES(own), number(b, warp_width(k)));
    Value *total = build_convert(b, I64, shuffle(b, SHUFFLE_FROM, count, number(b, 0)).items[0]);
    Value *start = before_warp(&wide, filter->board, tile, VALUES(total)).items[0], *written = build_integer(b, U32, 0);

    for (int row = 0; row < layout.rows; row++) {
        Value *keeps = elements[row].items[0], *votes = ballot(k, keeps);
        Value *place = plus(b, written, build_convert(b, U32, votes_before(k, votes)));
        when(b, keeps);
        LIST_EACH (result, values_from(filter->op->results, 1))
            store(b, place_of_result(k, result).pointer, plus(b, start, build_convert(b, I64, place)),
                  elements[row].items[result->place]);
        end_when(b);
        written = plus(b, written, build_convert(b, U32, build_unary(b, OP_POPCOUNT, votes)));
    }
    when(b, both(b, equals(b, tile, shifted(b, k->blocks, -1)), is(b, k->thread, k->threads - 1)));
    store(b, filter->kept, number(b, 0), plus(b, start, total));
    end_when(b);
}

void schedule_filter(Host *host, const Op *op) {
    Builder *b = host->b;
    int threads = host->target->block_threads, bytes = 0;
    LIST_EACH (result, values_from(op->results, 1)) bytes += scalar_bytes(value_scalar(result)) == 8 ? 8 : 4;
    Layout layout = {1, elements_that_fit(op->regions[0])};
    while (layout.rows > 1 && layout.rows * bytes > VALUE_BYTES) layout.rows /= 2;

    Value *count = host_count(host, op), *tiles = most(b, tiles_for(b, count, threads, layout), number(b, 1));
    Filter filter = {op, board_allocate(host, tiles, board_words_for(VALUES(count))),
                     host_allocate(host, I64, NO_VALUES)};
    const char *summary =
        arena_format(host->arena, "filter in one pass with look-back, %d elements for each thread", layout.rows);
    Kernel *k = kernel_open(host, op, (Launch){"filter", summary, tiles, threads, .cooperates = true});
    visit_tile(k, filter.board, count, layout, filter_tile, &filter);
    kernel_close(k);
    host_adopt_cell(host, op_result(op), filter.kept);
}
