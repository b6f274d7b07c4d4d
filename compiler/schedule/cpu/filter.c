// A `filter` runs in rounds: a tile's kept elements are packed in its stage, and then copied to their place.
#include "schedule/cpu/rounds.h"

typedef struct {
    const Op *filter;
    Appender kept;
} Packer;

static Operator counter(Kernel *k, const Op *filter) {
    (void)filter;
    return operator_sum(k, I64);
}

static Values pack_point(Kernel *k, void *context, Values indices, Values carried) {
    const Packer *packer = context;
    Values element = element_evaluate(k, packer->filter->regions[0], indices, NO_VALUES);
    append_if(k, &packer->kept, element.items[0], values_from(element, 1));
    return carried;
}

static Values pack_tile(Kernel *k, const Op *filter, RoundTile tile) {
    Packer packer = {filter, appender_start(k, tile.stage, tile.start)};
    lanes_along_row(k, sweep_for(k, filter), (Row){NO_VALUES, tile.first, tile.end}, NO_VALUES, pack_point, &packer);
    return values_join(k->arena, VALUES(appender_count(k, &packer.kept)), NO_VALUES);
}

static void copy_tile(Kernel *k, const Op *filter, RoundTile tile, Values before, Values total) {
    for (int i = 0; i < tile.stage.count; i++) {
        Place to = place_of_result(k, filter->results.items[1 + i]), from = place_of_buffer(k->b, tile.stage.items[i]);
        to.offset = before.items[0];
        from.offset = tile.start;
        thread_copy(k, to, from, total.items[0]);
    }
}

void cpu_schedule_filter(Host *host, const Op *filter) {
    Rounds rounds = {
        filter,
        {"filter: each block packs what it keeps of a tile", "each block copies that behind what earlier tiles kept"},
        lanes_width(host, filter),
        values_from(filter->results, 1),
        values_slice(filter->results, 0, 1),
        counter,
        pack_tile,
        copy_tile,
    };
    host_adopt_cell(host, op_result(filter), rounds_run(host, &rounds).items[0]);
}
