// Which schedule each parallel op gets.
#include "schedule/cpu/cpu.h"

#include "analysis/work.h"

// A `map` that only gives an array another shape shares its buffer. It is copied if either is ever overwritten.
static bool share_buffer(Host *host, const Op *map) {
    const Op *read = map->regions[0]->yields.items[0]->op;
    if (map->results.count > 1 || !read || read->opcode != OP_INDEX || read->parent != map->regions[0]) return false;
    EACH_OP (op, map->regions[0])
        if (op != read && !op_has(op, TRAIT_PURE)) return false;
    if (!nest_is_identity(host->old_integers, read, map)) return false;
    Value *buffer = rewrite_value(&host->r, op_operand(read, 0));
    host_retain(host, buffer);
    rewrite_bind(&host->r, op_result(map), buffer);
    return true;
}

static void schedule_map(Host *host, const Op *map, bool is_tuned) {
    if (is_tuned && (schedule_contraction(host, map) || schedule_pairs(host, map))) return;
    if (is_tuned && (schedule_rows(host, map) || schedule_transposed(host, map) || schedule_elementwise(host, map)))
        return;
    schedule_general_map(host, map);
}

// The collectives keep a state for each warp in shared memory.
static bool state_fits(const Op *op) {
    enum { MOST_SCALARS = 96 };
    return op_neutral(op).count <= MOST_SCALARS;
}

static void schedule_for_gpu(Host *host, const Op *op, bool is_tuned) {
    if (op->opcode == OP_MAP)
        schedule_map(host, op, is_tuned);
    else if (op->opcode == OP_REDUCE && is_tuned)
        schedule_reduce(host, op);
    else if (op->opcode == OP_SCAN && is_tuned)
        schedule_scan(host, op);
    else if (op->opcode == OP_FILTER && is_tuned)
        schedule_filter(host, op);
    else if (op->opcode == OP_SCATTER && is_tuned)
        (op->region_count == 1 ? schedule_plain_scatter : schedule_combining_scatter)(host, op);
    else if (op->opcode != OP_SORT || !is_tuned || !schedule_sort(host, op))
        schedule_in_one_thread(host, op);
}

static void schedule_for_cpu(Host *host, const Op *op, bool is_tuned) {
    (op->opcode == OP_MAP       ? cpu_schedule_map
     : !is_tuned                ? schedule_in_one_thread
     : op->opcode == OP_REDUCE  ? cpu_schedule_reduce
     : op->opcode == OP_SCAN    ? cpu_schedule_scan
     : op->opcode == OP_FILTER  ? cpu_schedule_filter
     : op->opcode == OP_SCATTER ? cpu_schedule_scatter
                                : cpu_schedule_sort)(host, op);
}

void schedule_parallel(Host *host, const Op *op) {
    if (op->opcode == OP_MAP && share_buffer(host, op)) return;
    if (op->opcode != OP_SCATTER)
        host_allocate_results(host, op, op->opcode == OP_FILTER ? host_scalars(host, op->operands) : NO_VALUES);
    bool is_tuned = !form_is_forced(host->options, "general") && state_fits(op);
    (target_is_cpu(host->target) ? schedule_for_cpu : schedule_for_gpu)(host, op, is_tuned);
}
