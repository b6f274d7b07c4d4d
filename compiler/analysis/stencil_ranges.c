// Ranges round a stencil loop. Whatever the fields hold at first, a turn may leave them small, as `u8(alive)` does.
// The next turn then starts from those ranges, and so does every later one.
#include "analysis/stencil.h"

enum { HIGHEST_IN_A_BYTE = 127 }; // the top bit is room for comparisons to carry into

typedef struct {
    const Stencil *stencil;
    Integers *integers;
    SPARSE(Range) ranges; // by id, of data and of arrays
    const Op *stage;
    bool has_byte_ops, fits;
} Survey;

// Both sides of a branch will run, so no range may rest on its condition.
static Range range_of(Survey *survey, const Value *value) {
    if (scalar_is_float(value_scalar(value))) {
        survey->has_byte_ops = false;
        return (Range){0, 0};
    }
    Range range = SPARSE_AT(survey->stencil->is_data, value->id)
                      ? SPARSE_AT(survey->ranges, value->id)
                      : integers_range(survey->integers, value, (Point){survey->stage->regions[0]});
    survey->fits &= range.low >= 0 && range.high <= HIGHEST_IN_A_BYTE;
    return range;
}

static Range range_of_result(Survey *survey, const Op *op) {
    Opcode opcode = op->opcode;
    if (opcode == OP_INDEX) return SPARSE_AT(survey->ranges, op_operand(op, 0)->id);
    Range x = range_of(survey, op_operand(op, 0));
    Range y = op->operands.count > 1 ? range_of(survey, op_operand(op, 1)) : x;
    if (opcode == OP_SELECT) return range_union(y, range_of(survey, op_operand(op, 2)));
    if (opcode == OP_CONVERT) return x;
    if (op_has(op, TRAIT_COMPARES) || (opcode == OP_NOT && value_scalar(op_result(op)) == BOOL)) return (Range){0, 1};
    if (opcode == OP_ADD) return (Range){x.low + y.low, x.high + y.high};
    if (opcode == OP_MIN) return (Range){range_union(x, y).low, x.high < y.high ? x.high : y.high};
    if (opcode == OP_MAX) return range_union(x, y);

    Range any = range_of_type(value_scalar(op_result(op)));
    bool is_small = range_union(x, y).low >= 0 && range_union(x, y).high <= UINT32_MAX;
    if (opcode == OP_SUBTRACT) return (Range){x.low - y.high, x.high - y.low};
    if (opcode == OP_MULTIPLY && value_is_constant(op_operand(op, 1)))
        return is_small ? (Range){x.low * y.low, x.high * y.high} : any;
    if (opcode == OP_AND) return is_small ? (Range){0, x.high < y.high ? x.high : y.high} : any;
    survey->has_byte_ops &= opcode == OP_OR || opcode == OP_XOR;
    Wide ones = 0;
    while (ones < range_union(x, y).high) ones = 2 * ones + 1;
    return is_small ? (Range){0, ones} : any;
}

static void set_range(Survey *survey, const Value *value, Range range) {
    if (!scalar_is_float(value_scalar(value))) {
        Range any = range_of_type(value_scalar(value));
        SPARSE_AT(survey->ranges, value->id) = range_holds(any, range) ? range : any;
    }
    range_of(survey, value);
}

static void survey_region(Survey *survey, const Region *region) {
    EACH_OP (op, region) {
        for (int i = 0; i < op->region_count; i++) survey_region(survey, op->regions[i]);
        LIST_EACH (result, op->results) {
            if (op->opcode == OP_IF)
                set_range(survey, result,
                          range_union(range_of(survey, op->regions[0]->yields.items[result->place]),
                                      range_of(survey, op->regions[1]->yields.items[result->place])));
            else if (SPARSE_AT(survey->stencil->is_data, result->id))
                set_range(survey, result, range_of_result(survey, op));
        }
    }
}

// Gives whether this turn fits in bytes, and leaves the fields with their ranges after it.
static bool survey_turn(Survey *survey, Arena *arena) {
    const Stencil *stencil = survey->stencil;
    survey->fits = true;
    LIST_EACH (field, stencil->fields)
        survey->fits &= SPARSE_AT(survey->ranges, field->id).low >= 0 &&
                        SPARSE_AT(survey->ranges, field->id).high <= HIGHEST_IN_A_BYTE;
    LIST_EACH (stage, stencil->stages) {
        survey->stage = stage;
        survey_region(survey, stage->regions[0]);
        LIST_EACH (result, stage->results)
            SPARSE_AT(survey->ranges, result->id) = range_of(survey, stage->regions[0]->yields.items[result->place]);
    }
    Range *next = ARENA_ARRAY(arena, Range, stencil->loop->regions[0]->parameters.count);
    LIST_EACH (field, stencil->fields)
        next[field->place] = SPARSE_AT(survey->ranges, stencil->loop->regions[0]->yields.items[field->place]->id);
    LIST_EACH (field, stencil->fields) SPARSE_AT(survey->ranges, field->id) = next[field->place];
    return survey->fits && survey->has_byte_ops;
}

// Narrower inputs never give wider results, so what holds for one turn holds for all after it.
ByteRanges stencil_byte_ranges(const Stencil *stencil) {
    const Function *function = stencil->function;
    Arena *arena = function->arena;
    Survey survey = {stencil, stencil->integers, {sparse_create(arena)}, .has_byte_ops = true};
    Values inputs = values_join(arena, stencil->fields, stencil->sides);
    if (stencil->reads_others) return BYTES_NEVER;
    LIST_EACH (input, inputs) {
        if (scalar_bytes(value_scalar(input)) > 1) return BYTES_NEVER;
        SPARSE_AT(survey.ranges, input->id) = range_of_type(value_scalar(input));
    }
    return survey_turn(&survey, arena) ? BYTES_ALWAYS : survey_turn(&survey, arena) ? BYTES_AFTER_A_TURN : BYTES_NEVER;
}
