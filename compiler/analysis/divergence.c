#include "analysis/divergence.h"

static const Divergence varying = {.varies = true};

static bool all_agree(const Divergence *by_id, Values values) {
    LIST_EACH (value, values)
        if (!divergence_is_none(by_id[value->id])) return false;
    return true;
}

bool divergence_parts_lanes(const Divergence *by_id, const Op *op) {
    bool by_operand = op->opcode != OP_LOOP && !divergence_is_none(by_id[op_operand(op, 0)->id]);
    return by_operand || (op->opcode != OP_IF && !divergence_is_none(by_id[op->regions[0]->yields.items[0]->id]));
}

static Divergence of_arithmetic(const Divergence *by_id, const Op *op) {
    if (op->operands.count != 2 || op->results.count != 1 || value_scalar(op_result(op)) != I64) return varying;
    Divergence x = by_id[op_operand(op, 0)->id], y = by_id[op_operand(op, 1)->id];
    int64_t factor;
    if (x.varies || y.varies) return varying;
    if (op->opcode == OP_ADD) return (Divergence){.step = (int64_t)((uint64_t)x.step + (uint64_t)y.step)};
    if (op->opcode == OP_SUBTRACT) return (Divergence){.step = (int64_t)((uint64_t)x.step - (uint64_t)y.step)};
    if (op->opcode != OP_MULTIPLY || !value_as_integer(op_operand(op, 1), &factor)) return varying;
    return (Divergence){.step = (int64_t)((uint64_t)x.step * (uint64_t)factor)};
}

static Divergence of_op(const Divergence *by_id, const Op *op) {
    if (op->opcode == OP_THREAD) return (Divergence){.step = 1};
    if (op->opcode == OP_BALLOT || all_agree(by_id, op->operands)) return (Divergence){0};
    if (op->opcode == OP_SHUFFLE && op->attribute == SHUFFLE_FROM && all_agree(by_id, VALUES(op_operand(op, 1))))
        return (Divergence){0};
    return of_arithmetic(by_id, op);
}

// What a branch or a loop passes on varies if any of its sources does. Gives whether anything changed.
static bool trace_passed_on(Divergence *by_id, const Op *op) {
    bool changed = false, parts = divergence_parts_lanes(by_id, op);
    LIST_EACH (result, op->results) {
        int from_end = op->results.count - result->place;
        bool varies = parts;
        for (int i = 0; i < op->region_count; i++) {
            Values yields = op->regions[i]->yields;
            varies |= !all_agree(by_id, values_slice(yields, yields.count - from_end, 1));
        }
        if (op->opcode != OP_IF) {
            Values carried = op->regions[0]->parameters;
            varies |= !all_agree(by_id, values_slice(op->operands, op->operands.count - from_end, 1));
            by_id[carried.items[carried.count - from_end]->id].varies |= varies;
        }
        changed |= varies && !by_id[result->id].varies;
        by_id[result->id].varies |= varies;
    }
    return changed;
}

static bool trace_region(const Region *region, Divergence *by_id) {
    bool changed = false;
    EACH_OP (op, region) {
        for (int i = 0; i < op->region_count; i++) changed |= trace_region(op->regions[i], by_id);
        if (op->region_count)
            changed |= trace_passed_on(by_id, op);
        else
            LIST_EACH (result, op->results) by_id[result->id] = of_op(by_id, op);
    }
    return changed;
}

void divergence_trace(const Region *body, Divergence *by_id) {
    while (trace_region(body, by_id)) continue;
}
