// The general schedules: one thread for each element of a `map`, or one thread for everything.
#include "schedule/schedules.h"

enum { SCRATCH_BUDGET = 1 << 28 }; // bytes for all threads' own arrays, past which fewer threads take turns

Place *places_of_results(Kernel *k, const Op *op) {
    Place *places = ARENA_ARRAY(k->arena, Place, op->results.count);
    LIST_EACH (result, op->results)
        if (value_is_array(result)) places[result->place] = place_of_result(k, result);
    return places;
}

static bool is_used_outside(const Host *host, const Value *value, Ops ops) {
    const Region *region = ops.items[0]->parent;
    LIST_EACH (use, uses_of(&host->uses, value)) {
        const Op *user = use_within(use, region);
        bool is_inside = false;
        LIST_EACH (op, ops) is_inside |= op == user;
        if (!is_inside) return true;
    }
    return host->is_size[value->id];
}

static void run_in_one_thread(Host *host, Ops ops, const char *role, const char *summary) {
    Builder *b = host->b;
    const Position *position = b->position;
    Values kept = {0}, cells = {0};
    b->position = ops.items[0]->position;
    LIST_EACH (op, ops) {
        LIST_EACH (result, op->results) {
            if (value_is_array(result) || (op->opcode != OP_FILTER && !is_used_outside(host, result, ops))) continue;
            LIST_PUSH(host->arena, kept, result);
            LIST_PUSH(host->arena, cells, host_allocate(host, value_scalar(result), NO_VALUES));
        }
    }
    Kernel *k = kernel_open(host, op_has(ops.items[0], TRAIT_PARALLEL) ? ops.items[0] : NULL,
                            (Launch){role, summary, number(b, 1), 1});
    LIST_EACH (op, ops) {
        if (!op_has(op, TRAIT_PARALLEL)) kernel_admit(k, op);
        Place *results = places_of_results(k, op);
        LIST_EACH (result, op->results)
            if (value_is_array(result)) SPARSE_AT(k->destinations, result->id) = &results[result->place];
        rewrite_op(&k->r, op);
    }
    store_all(b, cells, number(b, 0), rewrite_values(&k->r, kept));
    kernel_close(k);
    for (int i = 0; i < kept.count; i++) host_adopt_cell(host, kept.items[i], cells.items[i]);
    b->position = position;
}

void schedule_stretch(Host *host, Ops ops) {
    run_in_one_thread(host, ops, "steps", "one thread runs sequential steps on device data");
}

void schedule_in_one_thread(Host *host, const Op *op) {
    host_count(host, op);
    run_in_one_thread(host, (Ops){&op, 1}, op_infos[op->opcode].name, "one thread takes all elements in order");
}

static Values map_positions(Kernel *k, void *map, Values positions, Values carried) {
    thread_map_point(k, map, indices_at(k->b, kernel_values(k, op_space(map)), positions.items[0]),
                     places_of_results(k, map));
    return carried;
}

void schedule_general_map(Host *host, const Op *map) {
    Builder *b = host->b;
    Value *count = host_count(host, map), *scratch = scratch_bytes(host, map), *workers = count;
    if (scratch) {
        Value *affordable = most(b, over(b, number(b, SCRATCH_BUDGET), scratch), number(b, 1));
        workers = least(b, count, least(b, affordable, host_resident_threads(host)));
    }
    int threads = host->target->block_threads / 2; // long elements end unevenly, which small blocks make up for
    const char *summary = scratch
                              ? "threads with scratch memory take elements in turn, and run what is inside in sequence"
                              : "one thread for each element, which runs what is inside in sequence";
    Kernel *k =
        kernel_open(host, map, (Launch){"map", summary, over_rounded_up(b, workers, number(b, threads)), threads});
    k->slots = workers;
    when(b, below(b, k->slot, workers));
    if (scratch)
        walk(k, &(Walk){number(b, 0), count, k->slot, workers, {1, 1}, map_positions, (void *)map}, NO_VALUES);
    else
        map_positions(k, (void *)map, VALUES(k->slot), NO_VALUES);
    end_when(b);
    kernel_close(k);
}
