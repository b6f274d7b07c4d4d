// Fusion's legality and its cost model.
#include "passes/fusion_plan.h"

#include "analysis/nest.h"
#include "analysis/work.h"

#include <limits.h>

enum {
    VIEW_WEIGHT = 96,      // of index arithmetic, past which a view counts as work
    COPIED_WEIGHT = 400,   // the most code that all copies of one array's body may come to
    REPEATED_WEIGHT = 5,   // of an element that is read many times: a tile computes it once, as it loads
    WEIGHT_FOR_A_BYTE = 8, // instructions that a GPU runs in the time that it moves one byte
    SELECTED_ITEMS = 8,    // of a `pack` from outside a kernel, past which a load beats a chain of selects
};

typedef struct {
    Arena *arena;
    Integers *integers;
    FusionLevel level;
    FusionPlan plan;
} Planner;

static int smaller(int x, int y) { return x < y ? x : y; }

static int larger(int x, int y) { return x > y ? x : y; }

bool array_is_table(const Value *array) {
    const Op *pack = value_op(array, OP_PACK);
    if (!pack) return value_is_constant(array);
    LIST_EACH (item, pack->operands)
        if (!array_is_table(item)) return false;
    return true;
}

// ---- Cost ----

// Reading an array after it has been overwritten is no error, since ownership then copies it. But storing what is
// read costs less than that copy. An argument is copied in any case.
int fusion_deadline(Arena *arena, const Uses *uses, const Op *op) {
    int deadline = INT_MAX;
    Values inputs = op_inputs(arena, op);
    LIST_EACH (input, inputs) {
        if (!value_is_array(input) || value_op(input, OP_ARGUMENT)) continue;
        LIST_EACH (use, uses_of(uses, input))
            if (use.op && use.op != op && uses->order[use.op->id] > uses->order[op->id] && use_may_overwrite(use))
                deadline = smaller(deadline, uses->order[use.op->id]);
    }
    return deadline;
}

static void add_cost(Cost *total, Cost part) {
    *total = (Cost){smaller(total->weight + part.weight, INT_MAX / 4),
                    smaller(total->reads + part.reads, INT_MAX / 4),
                    smaller(total->bytes + part.bytes, INT_MAX / 4),
                    total->computes || part.computes,
                    total->loops || part.loops,
                    total->is_parallel || part.is_parallel,
                    total->has_math || part.has_math,
                    smaller(total->deadline, part.deadline)};
}

static bool is_only_yielded(const Planner *planner, const Value *value) {
    LIST_EACH (use, uses_of(&planner->plan.uses, value))
        if (use.op) return false;
    return true;
}

static Cost cost_of_element(const Planner *planner, const Value *array, int bytes) {
    const Verdict *verdict = array->op ? &planner->plan.verdicts[array->op->id] : NULL;
    return verdict && verdict->is_fused ? verdict->cost : (Cost){1, 1, bytes, .deadline = INT_MAX};
}

static Cost cost_of_read(const Planner *planner, const Op *producer, const Op *read) {
    const Value *array = op_operand(read, 0);
    bool is_cached = producer->opcode == OP_MAP && value_shape(array).count < op_space(producer).count;
    Cost cost = cost_of_element(planner, array, is_cached ? 0 : scalar_bytes(value_scalar(array)));
    cost.computes |= !is_only_yielded(planner, op_result(read));
    return cost;
}

static Cost cost_of_region(const Planner *planner, const Op *producer, const Region *region);

static Cost cost_of_op(const Planner *planner, const Op *producer, const Op *op) {
    if (op->opcode == OP_INDEX) return cost_of_read(planner, producer, op);
    Cost cost = {op_weight(op), .has_math = op_has(op, TRAIT_MATH), .deadline = INT_MAX};
    if (op_gives_arrays(op) && op->opcode == OP_MAP && planner->plan.verdicts[op->id].is_fused &&
        !planner->plan.verdicts[op->id].is_needed_whole)
        return cost; // counted where it is read
    for (int i = 0; i < op->region_count; i++) {
        Cost part = cost_of_region(planner, producer, op->regions[i]);
        if (op->opcode == OP_IF && i == 1)
            part.bytes = larger(part.bytes - cost.bytes, 0), part.reads = larger(part.reads - cost.reads, 0);
        add_cost(&cost, part);
    }
    // A `map` that makes the producer's items is entered at one element, like the producer itself.
    bool makes_items = op->opcode == OP_MAP && op->results.count == 1 && is_only_yielded(planner, op_result(op));
    bool stores = op_gives_arrays(op) && op->opcode != OP_PACK && op->opcode != OP_IF;
    cost.loops |= !makes_items && (op_has(op, TRAIT_REPEATS) || stores);
    cost.is_parallel |= !makes_items && op_has(op, TRAIT_PARALLEL);
    bool is_indexing =
        op->results.count != 1 || value_scalar(op_result(op)) == I64 || value_scalar(op_result(op)) == BOOL;
    cost.computes |=
        cost.loops || op->opcode == OP_PRINT || (op->region_count == 0 && op->opcode != OP_PACK && !is_indexing);
    return cost;
}

static Cost cost_of_region(const Planner *planner, const Op *producer, const Region *region) {
    Cost cost = {.deadline = INT_MAX};
    EACH_OP (op, region) add_cost(&cost, cost_of_op(planner, producer, op));
    LIST_EACH (item, region->yields)
        if (value_is_array(item) && item->region != region)
            add_cost(&cost, cost_of_element(planner, item, scalar_bytes(value_scalar(item))));
    return cost;
}

static Cost cost_of_producer(const Planner *planner, const Op *op) {
    Cost cost = {.deadline = fusion_deadline(planner->arena, &planner->plan.uses, op)};
    for (int i = 0; i < op->region_count; i++) add_cost(&cost, cost_of_region(planner, op, op->regions[i]));
    for (int i = 0; op->opcode == OP_PACK && i < op->operands.count; i++) {
        const Value *item = op_operand(op, i);
        if (value_is_array(item))
            add_cost(&cost, cost_of_element(planner, item, i ? 0 : scalar_bytes(value_scalar(item))));
    }
    return cost;
}

// ---- Readers ----

typedef struct {
    int count;       // of evaluations for each element, as far as the code shows
    bool repeats;    // some element is read many times, or in sequence
    bool gathers;    // at places that are not known
    bool is_late;    // after the deadline
    bool is_buried;  // anywhere but straight in the body of a `map`, or beside the producer
    bool is_on_host; // outside any parallel op
    bool is_dynamic; // from inside a parallel op, at an index that is not constant
} Readers;

static void study_loop(const Planner *planner, const Op *read, const Region *region, int *unit_strides,
                       Readers *readers) {
    const Op *loop = region->owner;
    bool is_on_host = !region_outermost(region, TRAIT_PARALLEL);
    if (loop->opcode == OP_LOOP || is_on_host || region == loop->regions[1]) {
        readers->repeats = true;
        return;
    }
    Values indices = values_slice(region->parameters, 0, loop->opcode == OP_FOR ? 1 : op_space(loop).count);
    LIST_EACH (index, indices) {
        Stride stride = nest_stride(planner->integers, planner->arena, read, index);
        if (value_equals(op_operand(loop, index->place), 1)) continue;
        readers->repeats |= stride == STRIDE_NONE || (stride == STRIDE_CONTIGUOUS && ++*unit_strides > 1);
        readers->gathers |= stride == STRIDE_UNKNOWN;
    }
}

static void study_read(const Planner *planner, const Op *producer, const Op *read, Readers *readers) {
    int unit_strides = 0, axes = producer->opcode == OP_MAP ? op_space(producer).count : 0;
    for (const Region *region = read->parent; region != producer->parent; region = region_parent(region))
        if (op_has(region->owner, TRAIT_REPEATS)) study_loop(planner, read, region, &unit_strides, readers);

    readers->is_on_host |= !region_outermost(read->parent, TRAIT_PARALLEL);
    const Cost *cost = &planner->plan.verdicts[producer->id].cost;
    const Op *consumer = use_within((Use){read, read->parent}, producer->parent);
    readers->is_late |= planner->plan.uses.order[read->id] > cost->deadline;
    readers->is_buried |= consumer != read && (consumer->opcode != OP_MAP || read->parent->owner != consumer);
    LIST_EACH (index, values_from(read->operands, 1 + axes)) {
        if (value_is_constant(index)) continue;
        readers->is_dynamic |= region_outermost(read->parent, TRAIT_PARALLEL) != NULL;
        readers->repeats |= axes > 0; // the work that an item's elements share would be done for each
    }
}

// Reads in one region at one place of the producer's own space share an evaluation.
static bool share_an_evaluation(const Op *producer, const Op *first, const Op *second) {
    int axes = producer->opcode == OP_MAP ? op_space(producer).count : value_shape(op_operand(first, 0)).count;
    return first->parent == second->parent && first->operands.count > axes && second->operands.count > axes &&
           values_equal(values_slice(first->operands, 1, axes), values_slice(second->operands, 1, axes));
}

static Readers study_readers(const Planner *planner, const Op *producer) {
    Readers readers = {0};
    const Op *previous = NULL;
    LIST_EACH (result, producer->results) {
        if (!value_is_array(result)) continue;
        LIST_EACH (use, uses_of(&planner->plan.uses, result)) {
            if (!use.op || use.op->opcode != OP_INDEX) {
                planner->plan.verdicts[producer->id].is_needed_whole = true;
                continue;
            }
            readers.count += !previous || !share_an_evaluation(producer, previous, use.op);
            study_read(planner, producer, use.op, &readers);
            previous = use.op;
        }
    }
    return readers;
}

// ---- Choice ----

bool op_cannot_be_stored(const Op *op) {
    const Op *kernel = region_outermost(op->parent, TRAIT_PARALLEL);
    LIST_EACH (result, op->results)
        LIST_EACH (size, value_shape(result))
            if (kernel && op_encloses(kernel, size->region)) return true;
    return false;
}

static bool is_cheaper_to_repeat(const Op *op, Cost cost, Readers readers) {
    if (cost.loops || (int64_t)cost.weight * readers.count > COPIED_WEIGHT) return false;

    int element = 0, count = readers.count + readers.gathers, each = cost.bytes * WEIGHT_FOR_A_BYTE + cost.weight;
    LIST_EACH (result, op->results) element += scalar_bytes(value_scalar(result));
    if (readers.repeats)
        return cost.weight <= REPEATED_WEIGHT && cost.reads <= 2 && cost.bytes <= (cost.reads > 1 ? element : 8);
    return (count - 1) * each <= (1 + count) * element * WEIGHT_FOR_A_BYTE;
}

static const char *why_store_pack(const Op *op, Readers readers) {
    bool is_on_host = !region_outermost(op->parent, TRAIT_PARALLEL);
    int most = is_on_host && readers.is_dynamic ? SELECTED_ITEMS : SMALL_ARRAY;
    if (value_is_array(op_operand(op, 0)) || op->operands.count <= most || array_is_table(op_result(op))) return NULL;
    return "it has too many items to choose from in registers";
}

// NULL if it need not be.
static const char *why_store(const Planner *planner, const Op *op, Readers readers) {
    const Verdict *verdict = &planner->plan.verdicts[op->id];
    Cost cost = verdict->cost;
    bool is_last_level = planner->level == FUSE_FORCED || planner->level == FUSE_ALL;
    bool is_on_host = !region_outermost(op->parent, TRAIT_PARALLEL);
    if (is_last_level && op_cannot_be_stored(op)) return NULL;
    if (readers.is_late) return "an array that it reads is overwritten before it is used";
    if (op->opcode == OP_PACK) return why_store_pack(op, readers);
    if (op->opcode == OP_IF && (is_on_host || cost.loops || !is_last_level)) return "a branch chooses it";
    if (!cost.computes && cost.reads <= op->results.count && cost.weight <= VIEW_WEIGHT) return NULL;
    if (planner->level < FUSE_ONCE) return "fusion is off";
    if (op->opcode == OP_IF && readers.count == 0) return NULL;
    if (verdict->is_needed_whole) return "it is needed as a whole";
    if (is_on_host && cost.is_parallel && readers.is_buried)
        return "its elements are parallel work, which its reader would do in sequence";
    if (is_last_level && cost.has_math && readers.is_on_host)
        return "the host reads it, and its math functions could have other bits there";
    if (readers.count == 1 && !readers.repeats && !readers.gathers) return NULL;
    if (planner->level == FUSE_ALL && is_cheaper_to_repeat(op, cost, readers)) return NULL;
    if (readers.repeats) return "each element is read many times, or by a sequential loop";
    return readers.count > 1 ? "it is read in several places, and computing it in each would cost more"
                             : "it is read at places that depend on data, perhaps many times";
}

static void plan_region(const Planner *planner, const Region *region) {
    EACH_OP (op, region) {
        for (int i = 0; i < op->region_count; i++) plan_region(planner, op->regions[i]);
        if (!op_gives_arrays(op)) continue;
        Verdict *verdict = &planner->plan.verdicts[op->id];
        if (op->opcode != OP_MAP && op->opcode != OP_PACK && op->opcode != OP_IF) {
            verdict->reason = arena_format(planner->arena, "a `%s` makes it as a whole", op_infos[op->opcode].name);
            continue;
        }
        verdict->cost = cost_of_producer(planner, op);
        verdict->reason = why_store(planner, op, study_readers(planner, op));
        verdict->is_fused = !verdict->reason;
    }
}

FusionPlan fusion_plan(const Function *function, FusionLevel level) {
    Planner planner = {function->arena,
                       integers_create(function),
                       level,
                       {uses_find(function), ARENA_ARRAY(function->arena, Verdict, function->id_count)}};
    plan_region(&planner, function->body);
    return planner.plan;
}
