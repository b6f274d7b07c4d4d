// Which op of a nest gets the lanes, and how many there are. Costs are rough counts of cycles. Lanes share the cost of
// arithmetic and of an access to neighbours, but not that of a gather.
#include "schedule/kit/lanes.h"

#include "analysis/operators.h"
#include "analysis/work.h"
#include <math.h>

enum {
    USUAL_TURNS = 256,      // of a loop whose length is not a constant
    USUAL_LANES = 8,        // what a vector gains over a scalar
    HEAVIEST_OPERATOR = 48, // that is written out for each step across the lanes
    MOST_LANES = 64,
    SHORT_TURN = 32, // ops, past which four copies of a loop's temporaries would not fit in the registers
};
static const double shared_cost = 1.0 / USUAL_LANES, near_cost = 0.5, gather_cost = 1.5;

// ---- Costs ----

static double turns_of(const Op *op) {
    Values sizes = op_has(op, TRAIT_PARALLEL) ? op_space(op) : values_slice(op->operands, 0, op->opcode == OP_FOR);
    double turns = op->opcode == OP_LOOP ? USUAL_TURNS : 1;
    int64_t size;
    LIST_EACH (value, sizes) turns *= value_as_integer(value, &size) ? (double)size : USUAL_TURNS;
    return turns;
}

static double elements_of(const Value *value) {
    double elements = 1;
    int64_t size;
    LIST_EACH (length, value_shape(value)) elements *= value_as_integer(length, &size) ? (double)size : USUAL_TURNS;
    return elements;
}

static double cost_of_read(const Host *host, const Op *read, const Value *index) {
    Stride stride = nest_stride(host->old_integers, host->arena, read, index);
    if (stride == STRIDE_NONE || stride == STRIDE_CONTIGUOUS) return shared_cost;
    if (stride == STRIDE_UNKNOWN && lanes_read_neighbours(host, read, index)) return 2 * shared_cost;
    bool is_near =
        stride == STRIDE_FAR && nest_is_linear(host->old_integers, host->arena, read, index->region->owner, 1);
    return is_near ? near_cost : gather_cost;
}

// For one lane, with `index` across the lanes.
static double cost_in_a_lane(const Host *host, const Op *op, const Value *index) {
    if (op->opcode == OP_INDEX) return cost_of_read(host, op, index);
    bool divides = op->opcode == OP_DIVIDE || op->opcode == OP_REMAINDER;
    if (divides && !scalar_is_float(value_scalar(op_result(op))) && value_depends_on(host->arena, op_result(op), index))
        return op_weight(op);
    bool scatters = op->opcode == OP_SCATTER || op->opcode == OP_FILTER || op->opcode == OP_SORT;
    double cost = scatters ? 2 * gather_cost : op_weight(op) * shared_cost;
    for (int i = 0; i < op->region_count; i++)
        EACH_OP (inner, op->regions[i]) cost += cost_in_a_lane(host, inner, index);
    return cost * (op_has(op, TRAIT_REPEATS) ? turns_of(op) : 1);
}

static bool has_arrays_of_unknown_size(const Op *op, void *root) {
    if (op == root) return false;
    LIST_EACH (result, op->results)
        if (sizes_constant_product(value_shape(result), INT32_MAX) < 0) return true;
    return false;
}

// Across the lanes an operator also meets values that it never would in sequence, so it must not be able to fail.
static bool can_take_lanes(const Op *op) {
    if (op_contains(op, OP_PRINT) || op->opcode == OP_SORT) return false;
    if (region_outermost(op->parent, TRAIT_PARALLEL)) {
        // Each lane would need room of its own, which only the host can weigh.
        if (op_any(op, has_arrays_of_unknown_size, (void *)op)) return false;
        if (op->opcode == OP_FILTER || op->opcode == OP_SCATTER) return false;
    }
    if (op->opcode != OP_REDUCE && op->opcode != OP_SCAN) return true;
    const Region *combine = op->regions[1];
    return region_size(combine) <= HEAVIEST_OPERATOR && !region_contains_trait(combine, TRAIT_EFFECT) &&
           !region_contains_trait(combine, TRAIT_REPEATS) && !region_makes_arrays(combine);
}

static double cost_with_lanes(const Host *host, const Op *op) {
    if (!can_take_lanes(op)) return INFINITY;
    Values indices = op->regions[0]->parameters;
    double turns = fmax(turns_of(op), 1), each = cost_in_a_lane(host, op, indices.items[indices.count - 1]) / turns;
    if (op->opcode == OP_MAP)
        LIST_EACH (item, op->regions[0]->yields) each += value_is_array(item) ? elements_of(item) * gather_cost : 0;
    else if (op->opcode != OP_REDUCE && op->opcode != OP_SCAN)
        each -= 2 * gather_cost - near_cost; // their own schedules write lists
    if (indices.count > 1 && sizes_constant_product(VALUES(op_operand(op, indices.count - 1)), USUAL_LANES - 1) >= 0)
        each += 2 * gather_cost; // rows are found by dividing
    double across = op->opcode == OP_REDUCE || op->opcode == OP_SCAN ? 4.0 * (region_size(op->regions[1]) + 1) : 0;
    bool crosses_once = op->opcode == OP_REDUCE && operator_commutes(host->r.from, op->regions[1]);
    double vectors = ceil(turns / USUAL_LANES);
    return vectors * USUAL_LANES * each + across * (crosses_once ? 4 : vectors / 2);
}

static double cost_with_free_lanes(const Host *host, const Op *op);

static double cost_without_lanes(const Host *host, const Op *op) {
    double cost = op_weight(op);
    for (int i = 0; i < op->region_count; i++)
        EACH_OP (inner, op->regions[i]) cost += cost_with_free_lanes(host, inner);
    return cost * (op_has(op, TRAIT_REPEATS) ? turns_of(op) : 1);
}

static double cost_with_free_lanes(const Host *host, const Op *op) {
    double without = cost_without_lanes(host, op);
    return op_has(op, TRAIT_PARALLEL) ? fmin(without, cost_with_lanes(host, op)) : without;
}

bool lanes_suit(const Host *host, const Op *op) {
    if (form_is_forced(host->options, "general")) return false;
    if (form_is_forced(host->options, "lanes")) return can_take_lanes(op);
    return cost_with_lanes(host, op) < cost_without_lanes(host, op);
}

// ---- Widths ----

static int widest_of(Values values, int widest) {
    LIST_EACH (value, values)
        if (scalar_bytes(value_scalar(value)) > widest) widest = scalar_bytes(value_scalar(value));
    return widest;
}

int lanes_for_values(const Host *host, Values values) {
    return host->target->host->vector_bytes / widest_of(values, 1);
}

typedef struct {
    int widest;  // in bytes, of all but indices
    int carried; // the most scalars that a loop or a reduction passes from turn to turn
    int turn;    // the ops in the longest turn of such a loop, if it has no loop inside
} Shape;

static bool measure(const Op *op, void *context) {
    Shape *shape = context;
    int scalars = 0;
    LIST_EACH (result, op->results) {
        scalars += !value_is_array(result);
        if (value_scalar(result) != I64 || value_is_array(result) || op->opcode == OP_INDEX)
            shape->widest = widest_of(VALUES(result), shape->widest);
    }
    if (op_has(op, TRAIT_REPEATS) && scalars > shape->carried) shape->carried = scalars;
    if (op_has(op, TRAIT_REPEATS) && scalars && !region_contains_trait(op->regions[0], TRAIT_REPEATS) &&
        region_size(op->regions[0]) > shape->turn)
        shape->turn = region_size(op->regions[0]);
    return false;
}

static bool is_parallel_inside(const Op *op, void *root) { return op != root && op_has(op, TRAIT_PARALLEL); }

// Its length varies, and so is often short.
static bool is_ragged_inside(const Op *op, void *root) {
    if (!is_parallel_inside(op, root)) return false;
    LIST_EACH (size, op_space(op))
        if (op_encloses(root, size->region)) return true;
    return false;
}

int lanes_width(const Host *host, const Op *op) {
    const Processor *processor = host->target->host;
    bool takes_them = lanes_suit(host, op);
    if (form_is_forced(host->options, "general") || (!takes_them && !op_any(op, is_parallel_inside, (void *)op)))
        return 1;
    Shape shape = {1};
    op_any(op, measure, &shape);
    int registers = 1; // for each value
    if (shape.carried || op_contains_trait(op, TRAIT_MATH)) registers = 2;
    if (takes_them && shape.carried && 8 * shape.carried <= processor->vector_registers && shape.turn <= SHORT_TURN &&
        !op_contains_trait(op, TRAIT_MATH))
        registers = 4;
    if (4 * shape.carried > processor->vector_registers) registers = 1;
    if (!takes_them && op_any(op, is_ragged_inside, (void *)op)) registers = 1;
    int lanes = registers * processor->vector_bytes / shape.widest;
    return lanes < 4 ? 4 : lanes > MOST_LANES ? MOST_LANES : lanes;
}
