#include "schedule/nests/rows.h"

#include "analysis/operators.h"
#include "analysis/work.h"

enum {
    RESIDENT_WEIGHT = 120, // of all phases, each of which is written out for every element in registers
    MOST_TOTALS = 128,     // scalars of all phases, for each of which every warp has a slot in shared memory
};

Residence residence_of(RowForm form) {
    return form == ROWS_SHORT    ? (Residence){256, 4, 128}
           : form == ROWS_MEDIUM ? (Residence){256, 16, 4096}
                                 : (Residence){1024, 32, 32768};
}

bool op_is_phase(const Op *op) { return op_contains_trait(op, TRAIT_PARALLEL) || op_needs_memory(op, NULL); }

static bool is_only_an_item(Arena *arena, const Op *op) {
    for (const Op *later = op->next; later; later = later->next) {
        Values inputs = op_inputs(arena, later);
        LIST_EACH (input, inputs)
            if (input->op == op) return false;
    }
    return !region_makes_arrays(op->regions[0]);
}

static bool suits_a_team(Arena *arena, const Op *phase) {
    if (phase->opcode == OP_MAP) {
        LIST_EACH (item, phase->regions[0]->yields)
            if (value_is_array(item)) return false;
        return is_only_an_item(arena, phase);
    }
    return phase->opcode == OP_REDUCE && !op_needs_memory(phase, NULL) && phase->results.count <= SMALL_ARRAY;
}

static bool reads_rows(Integers *integers, Arena *arena, const Op *map, const Op *phase) {
    if (phase->opcode == OP_MAP) return true; // it writes one
    Values outer = map->regions[0]->parameters, inner = phase->regions[0]->parameters;
    Ops reads = nest_reads(arena, phase);
    LIST_EACH (read, reads) {
        Stride across = nest_stride(integers, arena, read, outer.items[outer.count - 1]);
        bool is_along = nest_stride(integers, arena, read, inner.items[inner.count - 1]) == STRIDE_CONTIGUOUS;
        if (is_along && (across == STRIDE_FAR || across == STRIDE_UNKNOWN)) return true;
    }
    return false;
}

static bool can_reside(const Function *function, Integers *integers, const Op *map, const Rows *rows) {
    if (rows->phases.count < 2 || rows->is_ragged || !rows->reads_rows || op_contains(map, OP_CHECK)) return false;
    int weight = 0;
    LIST_EACH (phase, rows->phases) {
        weight += op_size(phase);
        if (op_space(phase).count > 1 || !integers_same_all(integers, op_space(phase), op_space(rows->phases.items[0])))
            return false;
        if (region_contains_trait(phase->regions[0], TRAIT_REPEATS) || region_makes_arrays(phase->regions[0]))
            return false;
        if (phase->opcode == OP_REDUCE && !operator_commutes(function, phase->regions[1])) return false;
    }
    return weight <= RESIDENT_WEIGHT;
}

typedef struct {
    Arena *arena;
    const Op *reduce;
} Failure;

static bool is_steered_by_total(const Op *op, void *context) {
    const Failure *failure = context;
    Values sizes = op_has(op, TRAIT_PARALLEL) ? op_space(op) : values_slice(op->operands, 0, op->opcode == OP_FOR);
    LIST_EACH (size, sizes)
        LIST_EACH (total, failure->reduce->results)
            if (value_depends_on(failure->arena, size, total)) return true;
    return op->opcode == OP_LOOP;
}

// After a check has failed in a reduction, a team goes on with a wrong total, on which a later loop might never end.
static bool may_not_end_after(Arena *arena, const Op *phase) {
    if (phase->opcode != OP_REDUCE || !op_contains(phase, OP_CHECK)) return false;
    for (const Op *later = phase->next; later; later = later->next)
        if (op_any(later, is_steered_by_total, &(Failure){arena, phase})) return true;
    return false;
}

Rows rows_study(const Function *function, Integers *integers, const Op *map) {
    Arena *arena = function->arena;
    const Region *body = map->regions[0];
    Rows rows = {.suits_teams = !op_contains(map, OP_PRINT)}; // every lane runs the scalar work, and would print
    int totals = 0;
    EACH_OP (op, body) {
        if (!op_is_phase(op)) continue;
        LIST_PUSH(arena, rows.phases, op);
        totals += op->results.count;
        rows.suits_teams =
            rows.suits_teams && totals <= MOST_TOTALS && suits_a_team(arena, op) && !may_not_end_after(arena, op);
        Values sizes = op_has(op, TRAIT_PARALLEL) ? op_space(op) : NO_VALUES;
        LIST_EACH (size, sizes) rows.is_ragged |= op_encloses(map, size->region);
    }
    LIST_EACH (item, body->yields)
        rows.suits_teams &= !value_is_array(item) ||
                            (item->region == body && (value_op(item, OP_MAP) || array_is_made_of_scalars(item)));
    if (!rows.suits_teams) return rows;
    LIST_EACH (phase, rows.phases) rows.reads_rows |= reads_rows(integers, arena, map, phase);
    rows.can_reside = can_reside(function, integers, map, &rows);
    return rows;
}
