// A scan in one pass over memory, for any operator. A warp scans its rows of the tile in registers, and learns what
// comes before them by look-back.
//
// A scan along one of several axes runs over the whole space with that axis last, as a segmented scan. Many lines
// that lie side by side in memory get a thread each instead.
#include "schedule/schedules.h"

#include "analysis/work.h"

enum {
    RUN = 4,
    STATE_WORDS = 32, // of 32 bits, that a thread holds in registers
    LINES_FOR_A_PROCESSOR = 128,
};

typedef struct {
    const Op *op;
    Operator combiner;
    Value *board;
} Scanner;

static Values indices_of(Kernel *k, const Op *scan, Value *position) {
    Values space = kernel_values(k, op_space(scan));
    int axis = (int)scan->attribute, last = space.count - 1;
    Values order = values_join(k->arena, values_slice(space, 0, axis), values_from(space, axis + 1));
    LIST_PUSH(k->arena, order, space.items[axis]);
    Values ordered = indices_at(k->b, order, position),
           indices = values_join(k->arena, values_slice(ordered, 0, axis), values_from(ordered, last));
    return values_join(k->arena, indices, values_slice(ordered, axis, last - axis));
}

static Values *read_elements(Kernel *k, const Scanner *scanner, const Values *indices, int count, Value *inside) {
    Builder *b = k->b;
    const Op *op = scanner->op;
    Values neutral = values_slice(scanner->combiner.neutral, 0, op_neutral(op).count);
    bool is_guarded = !value_equals(inside, true);
    if (is_guarded) build_open_if(b, inside);
    Values *elements = elements_evaluate(k, op->regions[0], indices, count, neutral);
    if (is_guarded) {
        build_next(b, elements[0]);
        elements[0] = build_close(b, neutral);
    }
    for (int i = 0; scanner->combiner.is_segmented && i < count; i++)
        elements[i] = values_join(k->arena, elements[i], VALUES(is(b, indices[i].items[op->attribute], 0)));
    return elements;
}

// Turns the elements into prefixes within the warp, and gives the warp's total.
static Values scan_in_warp(const Operator *combiner, Layout layout, Values *elements) {
    Kernel *k = combiner->k;
    Builder *b = k->b;
    Values total = NO_VALUES;
    for (int row = 0, last = layout.run - 1; row < layout.rows; row++) {
        Values *run = elements + row * layout.run;
        for (int i = 0; i < last; i++) run[i + 1] = combine(combiner, run[i], run[i + 1]);
        Values through = warp_scan(combiner, run[last]),
               left = last ? shuffle(b, SHUFFLE_UP, through, number(b, 1)) : NO_VALUES;
        if (last)
            left = select_all(b, is(b, lane_number(k), 0), row ? total : combiner->neutral,
                              row ? combine(combiner, total, left) : left);
        for (int i = 0; i < last; i++) run[i] = combine(combiner, left, run[i]);
        run[last] = row ? combine(combiner, total, through) : through;
        total = shuffle(b, SHUFFLE_FROM, run[last], number(b, warp_width(k) - 1));
    }
    return total;
}

static void write_prefixes(Kernel *k, const Scanner *scanner, const Values *indices, const Values *prefixes,
                           int count) {
    const Op *op = scanner->op;
    Values *arguments = ARENA_ARRAY(k->arena, Values, count), space = kernel_values(k, op_space(op));
    for (int i = 0; i < count; i++)
        arguments[i] = values_join(k->arena, indices[i], values_slice(prefixes[i], 0, op_neutral(op).count));
    Values *items = elements_evaluate(k, op->regions[2], arguments, count, NO_VALUES);
    LIST_EACH (result, op->results) {
        for (int i = 0; i < count; i++) {
            Place at = place_within(k, place_of_result(k, result), space, indices[i]);
            store(k->b, at.pointer, at.offset, items[i].items[result->place]);
        }
    }
}

static void scan_tile(Kernel *k, void *context, Value *tile, Layout layout, Values positions, Value *inside) {
    const Scanner *scanner = context;
    Values *indices = ARENA_ARRAY(k->arena, Values, positions.count);
    for (int i = 0; i < positions.count; i++) indices[i] = indices_of(k, scanner->op, positions.items[i]);
    Values *elements = read_elements(k, scanner, indices, positions.count, inside);
    Values before =
        before_warp(&scanner->combiner, scanner->board, tile, scan_in_warp(&scanner->combiner, layout, elements));
    when(k->b, inside);
    for (int first = 0; first < positions.count; first += layout.run) {
        for (int i = first; i < first + layout.run; i++) elements[i] = combine(&scanner->combiner, before, elements[i]);
        write_prefixes(k, scanner, indices + first, elements + first, layout.run);
    }
    end_when(k->b);
}

static Layout layout_of_scan(const Op *scan, Values state) {
    int words = 0, fit = STATE_WORDS;
    LIST_EACH (value, state) words += scalar_bytes(value_scalar(value)) == 8 ? 2 : 1;
    for (int i = 0; i < scan->region_count; i++) {
        int own = elements_that_fit(scan->regions[i]) / (i == 1 && region_size(scan->regions[1]) > 8 ? 4 : 1);
        fit = own < fit ? own : fit;
    }
    while (fit > 1 && fit * words > STATE_WORDS) fit /= 2;
    return layout_within((Layout){RUN, STATE_WORDS / RUN}, fit ? fit : 1);
}

static void scan_with_look_back(Host *host, const Op *scan, Value *count) {
    Builder *b = host->b;
    int threads = host->target->block_threads;
    bool is_segmented = op_space(scan).count > 1;
    Values flag = is_segmented ? VALUES(build_bool(b, false)) : NO_VALUES,
           state = values_join(host->arena, op_neutral(scan), flag);
    Layout layout = layout_of_scan(scan, state);
    Value *tiles = tiles_for(b, count, threads, layout), *board = board_allocate(host, tiles, board_words_for(state));
    const char *summary =
        arena_format(host->arena, "%sscan in one pass with look-back, %d x %d elements for each thread",
                     is_segmented ? "segmented " : "", layout.rows, layout.run);
    Kernel *k = kernel_open(host, scan, (Launch){"scan", summary, tiles, threads, .cooperates = true});
    Scanner scanner = {scan, operator_of(k, scan), board};
    scanner.combiner.neutral = values_join(host->arena, scanner.combiner.neutral, flag);
    scanner.combiner.is_segmented = is_segmented;
    visit_tile(k, board, count, layout, scan_tile, &scanner);
    kernel_close(k);
}

static void scan_by_lines(Host *host, const Op *scan, Values lines) {
    Builder *b = host->b;
    int threads = host->target->block_threads / 2;
    Value *count = product_of(b, lines);
    Kernel *k =
        kernel_open(host, scan,
                    (Launch){"lines", "scan: one thread for each line, with neighbouring threads on neighbouring lines",
                             over_rounded_up(b, count, number(b, threads)), threads});
    when(b, below(b, kernel_global_thread(k), count));
    thread_scan_line(k, scan, indices_at(b, lines, kernel_global_thread(k)), places_of_results(k, scan));
    end_when(b);
    kernel_close(k);
}

void schedule_scan(Host *host, const Op *scan) {
    Builder *b = host->b;
    Value *count = host_count(host, scan);
    Values lines = host_scalars(host, op_space(scan));
    if ((int)scan->attribute == lines.count - 1) {
        scan_with_look_back(host, scan, count);
        return;
    }
    lines.items[scan->attribute] = least(b, lines.items[scan->attribute], number(b, 1));
    Value *are_many = at_most(b, scaled(b, host_processors(host), LINES_FOR_A_PROCESSOR), product_of(b, lines));
    when(b, choose_form(b, host->options, are_many, "lines", "look-back"));
    scan_by_lines(host, scan, lines);
    host_otherwise(host);
    scan_with_look_back(host, scan, count);
    host_end_when(host);
}
