// A `scan` of one line runs in rounds. Of many lines, each block takes some.
#include "schedule/cpu/rounds.h"

// ---- One line ----

typedef struct {
    const Op *scan;
    RoundTile tile;
    Values before;
    const Place *results;
} Staging;

static Value *place_in_stage(Builder *b, RoundTile tile, Values indices) {
    return plus(b, minus(b, tile.start, tile.first), indices.items[0]);
}

static Values stage_prefix(Kernel *k, void *tile, Values indices, Values prefix) {
    store_all(k->b, ((RoundTile *)tile)->stage, place_in_stage(k->b, *(RoundTile *)tile, indices), prefix);
    return NO_VALUES;
}

static Values stage_tile(Kernel *k, const Op *scan, RoundTile tile) {
    return lanes_scan(k, scan, (Row){NO_VALUES, tile.first, tile.end}, operator_of(k, scan).neutral, stage_prefix,
                      &tile);
}

static Values finish_point_of_scan(Kernel *k, void *context, Values indices, Values carried) {
    const Staging *staging = context;
    Operator combiner = operator_of(k, staging->scan);
    Values own = load_all(k->b, ORDER_PLAIN, staging->tile.stage, place_in_stage(k->b, staging->tile, indices));
    thread_write_prefix(k, staging->scan, indices, combine(&combiner, staging->before, own), staging->results);
    return carried;
}

static void finish_tile(Kernel *k, const Op *scan, RoundTile tile, Values before, Values total) {
    (void)total;
    lanes_along_row(k, sweep_for(k, scan), (Row){NO_VALUES, tile.first, tile.end}, NO_VALUES, finish_point_of_scan,
                    &(Staging){scan, tile, before, streamed_results(k, scan)});
}

static void scan_in_rounds(Host *host, const Op *scan) {
    Values state = op_neutral(scan);
    Rounds rounds = {
        scan,
        {"scan: each block scans a tile from its start", "each block adds what came before its tile"},
        lanes_width(host, scan),
        state,
        state,
        operator_of,
        stage_tile,
        finish_tile,
    };
    host_release(host, rounds_run(host, &rounds));
}

// ---- Many lines ----

static Values scan_line(Kernel *k, void *scan, Values indices, Values carried) {
    thread_scan_line(k, scan, indices, places_of_results(k, scan));
    return carried;
}

// Along the last axis the lanes share a line, and along any other they take neighbouring lines.
static void scan_lines(Host *host, const Op *scan) {
    Builder *b = host->b;
    Values lines = host_scalars(host, op_space(scan));
    bool is_along_last = (int)scan->attribute == lines.count - 1;
    Value *length = most(b, lines.items[scan->attribute], number(b, 1));
    lines.items[scan->attribute] = least(b, lines.items[scan->attribute], number(b, 1));
    int lanes = lanes_width(host, scan);
    Value *work = times(b, work_of_a_point(host, scan), build_convert(b, F64, length));
    Share share = share_out(host, product_of(b, lines), work, is_along_last ? 1 : lanes, plenty_of_blocks(host));
    Kernel *k = kernel_open(host, scan, (Launch){"scan", "scan: each block takes some lines", share.blocks, lanes});
    Value *first = share_first(k, share), *end = share_end(k, share);
    if (is_along_last)
        thread_each_point(k, lines, first, end, NO_VALUES, scan_line, (void *)scan);
    else
        lanes_each_point(k, (Sweep){.is_long = true}, lines, first, end, NO_VALUES, scan_line, (void *)scan);
    kernel_close(k);
}

void cpu_schedule_scan(Host *host, const Op *scan) {
    (op_space(scan).count == 1 ? scan_in_rounds : scan_lines)(host, scan);
}
