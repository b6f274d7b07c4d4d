// Any `map`: each block takes a run of its points. The lanes go to the map's last index, or else to ops inside it.
#include "schedule/cpu/cpu.h"

#include "analysis/work.h"

enum {
    SCRATCH_OF_A_LANE = 1 << 17, // bytes, past which the lanes' arrays together would leave the caches far behind
    ALIGNED_RUN = 64,
};
static const int64_t scratch_budget = INT64_C(1) << 31; // for all cores, past which fewer work

static void launch_points(Host *host, const Op *map, Value *scratch, bool takes_lanes) {
    Builder *b = host->b;
    int lanes = lanes_width(host, map);
    Value *most_blocks = plenty_of_blocks(host);
    if (scratch && !takes_lanes) {
        Value *affordable = most(b, over(b, number(b, scratch_budget), scratch), number(b, 1));
        most_blocks = build_select(b, below(b, affordable, host_processors(host)), affordable, most_blocks);
    }
    int multiple = !takes_lanes ? 1 : region_contains_trait(map->regions[0], TRAIT_REPEATS) ? lanes : ALIGNED_RUN;
    Share share = share_out(host, host_count(host, map), work_of_a_point(host, map), multiple, most_blocks);
    const char *summary = takes_lanes ? "each block takes a run of elements, one for each lane"
                          : lanes > 1 ? "each block takes a run of elements in turn, with the lanes for what is inside"
                                      : "each block takes a run of elements in turn";
    Kernel *k = kernel_open(host, map, (Launch){"map", summary, share.blocks, lanes});
    Writing writing = {map, streamed_results(k, map)};
    Values space = kernel_values(k, op_space(map));
    Value *first = share_first(k, share), *end = share_end(k, share);
    if (takes_lanes)
        lanes_each_point(k, sweep_for(k, map), space, first, end, NO_VALUES, thread_write_point, &writing);
    else
        thread_each_point(k, space, first, end, NO_VALUES, thread_write_point, &writing);
    kernel_close(k);
}

void cpu_schedule_points(Host *host, const Op *map) {
    Builder *b = host->b;
    Value *scratch = scratch_bytes(host, map), *takes_lanes = build_bool(b, lanes_suit(host, map));
    if (scratch) takes_lanes = both(b, takes_lanes, at_most(b, scratch, number(b, SCRATCH_OF_A_LANE)));
    if (value_is_constant(takes_lanes)) {
        launch_points(host, map, scratch, value_equals(takes_lanes, true));
        return;
    }
    when(b, value_noted(takes_lanes, "the arrays of an element are small enough for each lane to have its own"));
    launch_points(host, map, scratch, true);
    host_otherwise(host);
    launch_points(host, map, scratch, false);
    host_end_when(host);
}

void cpu_schedule_map(Host *host, const Op *map) {
    bool is_tuned = !form_is_forced(host->options, "general");
    if (is_tuned && (cpu_schedule_contraction(host, map) || cpu_schedule_columns(host, map))) return;
    if (!is_tuned || !cpu_schedule_transposed(host, map)) cpu_schedule_points(host, map);
}
