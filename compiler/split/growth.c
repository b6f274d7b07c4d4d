#include "split/growth.h"

int growing_axis(Marks growth, Values sizes) {
    for (int axis = 0; axis < sizes.count; axis++)
        if (SPARSE_AT(growth, sizes.items[axis]->id)) return axis;
    return -1;
}

bool value_grows(Marks growth, const Value *value) {
    return value_is_array(value) ? growing_axis(growth, value_shape(value)) >= 0 : SPARSE_AT(growth, value->id);
}

static bool space_grows(const Op *op, void *growth) {
    return op_has(op, TRAIT_PARALLEL) && growing_axis(*(Marks *)growth, op_space(op)) >= 0;
}

bool work_grows(Marks growth, const Op *op) { return op_any(op, space_grows, &growth); }

typedef struct {
    Marks growth;
    int slot;
    bool has_spread;
} Spread;

static void mark(Spread *spread, const Value *value) {
    if (value_is_array(value) || value_scalar(value) == BOOL || SPARSE_AT(spread->growth, value->id)) return;
    SPARSE_AT(spread->growth, value->id) = spread->has_spread = true;
}

static void mark_each(Spread *spread, Values from, Values to) {
    for (int i = 0; i < to.count; i++)
        if (value_grows(spread->growth, from.items[i])) mark(spread, to.items[i]);
}

static void spread_through(Spread *spread, const Region *region);

static void spread_through_loop(Spread *spread, const Op *loop) {
    int counted = loop->opcode == OP_FOR;
    const Region *body = loop->regions[0];
    Values carried = values_from(body->parameters, counted);
    mark_each(spread, loop->operands, body->parameters);
    spread_through(spread, body);
    mark_each(spread, values_from(body->yields, 1), carried);
    mark_each(spread, carried, loop->results);
}

static void spread_through(Spread *spread, const Region *region) {
    EACH_OP (op, region) {
        if (op->opcode == OP_ARGUMENT || op->opcode == OP_SIZE_ARGUMENT) {
            if ((int)op->attribute == spread->slot) mark(spread, op_result(op));
        } else if (op_has(op, TRAIT_PURE) || op->opcode == OP_FILTER) {
            if (growing_axis(spread->growth, op->operands) >= 0) mark(spread, op_result(op));
        } else if (op->opcode == OP_FOR || op->opcode == OP_LOOP) {
            spread_through_loop(spread, op);
        } else if (op->opcode == OP_IF) {
            for (int i = 0; i < op->region_count; i++) {
                spread_through(spread, op->regions[i]);
                mark_each(spread, op->regions[i]->yields, op->results);
            }
        }
    }
}

Marks growth_find(const Function *function, int slot) {
    Spread spread = {{sparse_create(function->arena)}, slot, true};
    while (spread.has_spread) {
        spread.has_spread = false;
        spread_through(&spread, function->body);
    }
    return spread.growth;
}
