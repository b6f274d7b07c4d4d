#include "analysis/registers.h"

#include "analysis/work.h"

enum {
    MOST_WORDS = 176, // of 4 bytes, that a loop carries: a GPU thread has 255
    USUAL_CODE = 4096,
    MOST_CODE = 65536, // before the branches on indices are decided, which removes most of it
};

static const Allowance large = {MOST_WORDS, MOST_CODE};

Allowance allowance_usual(void) { return (Allowance){SMALL_ARRAY, USUAL_CODE}; }

static int64_t constant_turns(Allowance allowance, const Op *op) {
    if (op->opcode == OP_FOR) return sizes_constant_product(values_slice(op->operands, 0, 1), SMALL_ARRAY);
    return op_has(op, TRAIT_PARALLEL) ? sizes_constant_product(op_space(op), allowance.scalars) : 1;
}

int64_t allowance_turn_size(Allowance allowance, const Op *op) {
    int64_t size = op_weight(op);
    for (int i = 0; i < op->region_count; i++) {
        EACH_OP (inner, op->regions[i]) {
            int64_t turns = constant_turns(allowance, inner), each = allowance_turn_size(allowance, inner);
            size += turns > 0 && turns * each <= allowance.code ? turns * each : each;
        }
    }
    return size;
}

typedef struct {
    Arena *arena;
    Integers *integers;
    Allowance allowance;
    const Op *loop;
    bool gains; // some array would leave memory
} Study;

static bool is_wide(const Op *op, void *context) {
    const Study *study = context;
    Values sizes = op_has(op, TRAIT_PARALLEL) ? op_space(op) : NO_VALUES;
    Wide most = 1;
    LIST_EACH (size, sizes) {
        most *= integers_range(study->integers, size, point_before(op)).high;
        if (most > study->allowance.scalars) return true;
    }
    return false;
}

bool allowance_is_exceeded(Allowance allowance, Integers *integers, const Op *op) {
    return op_any(op, is_wide, &(Study){.integers = integers, .allowance = allowance});
}

// ---- Larger arrays ----

static bool is_larger(const Value *value) {
    return sizes_constant_product(value_shape(value), MOST_WORDS) > SMALL_ARRAY;
}

// Registers have no addresses, so an access at a place that changes from turn to turn would have to try them all.
static bool moves_with_the_loop(const Op *op, void *context) {
    const Study *study = context;
    if (op->opcode == OP_UPDATE || op->opcode == OP_SCATTER) return is_larger(op_result(op));
    if (op->opcode != OP_INDEX || !is_larger(op_operand(op, 0))) return false;
    if (!region_outermost(op_operand(op, 0)->region, TRAIT_PARALLEL)) return false;
    LIST_EACH (index, values_from(op->operands, 1))
        LIST_EACH (carried, study->loop->regions[0]->parameters)
            if (value_depends_on(study->arena, index, carried)) return true;
    return false;
}

static bool can_hold(Study *study, const Op *loop) {
    int64_t words = 0, turns = loop->opcode == OP_FOR ? constant_turns(large, loop) : -1;
    LIST_EACH (result, loop->results) {
        int64_t scalars = sizes_constant_product(value_shape(result), MOST_WORDS);
        if (scalars > 0) words += scalars * (scalar_bytes(value_scalar(result)) > 4 ? 2 : 1);
    }
    if (words > MOST_WORDS || allowance_is_exceeded(large, study->integers, loop)) return false;
    int64_t size = allowance_turn_size(large, loop);
    if (turns > 0 && value_equals(loop->regions[0]->yields.items[0], true) && turns * size <= MOST_CODE) return true;

    // A loop that remains has the old and the new values at once.
    study->loop = loop;
    return 2 * words <= MOST_WORDS && size <= MOST_CODE && !op_any(loop, moves_with_the_loop, study);
}

static bool is_an_obstacle(const Op *op, void *context) {
    Study *study = context;
    if (op->opcode == OP_PACK) study->gains |= is_larger(op_result(op)) && array_is_made_of_scalars(op_result(op));
    if (op->opcode != OP_FOR && op->opcode != OP_LOOP) return false;
    LIST_EACH (result, op->results) {
        if (!is_larger(result)) continue;
        study->gains = true;
        return !can_hold(study, op);
    }
    return false;
}

Allowance allowance_within(Arena *arena, Integers *integers, const Op *op) {
    Study study = {arena, integers};
    return !op_any(op, is_an_obstacle, &study) && study.gains ? large : allowance_usual();
}
