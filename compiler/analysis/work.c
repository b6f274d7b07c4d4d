#include "analysis/work.h"

int64_t sizes_constant_product(Values sizes, int64_t limit) {
    int64_t product = 1, size;
    LIST_EACH (value, sizes)
        if (!value_as_integer(value, &size) || size < 0 || __builtin_mul_overflow(product, size, &product) ||
            product > limit)
            return -1;
    return product;
}

int op_weight(const Op *op) {
    if (op_has(op, TRAIT_MATH)) return value_scalar(op_result(op)) == F64 ? 50 : 20;
    if (op->opcode != OP_DIVIDE && op->opcode != OP_REMAINDER && op->opcode != OP_SQRT) return 1;
    return op->opcode != OP_SQRT && value_is_constant(op_operand(op, 1)) &&
                   !scalar_is_float(value_scalar(op_result(op)))
               ? 2
               : 8;
}

static bool add_weight(const Op *op, void *total) {
    *(int *)total += op_weight(op);
    return false;
}

int op_size(const Op *op) {
    int total = 0;
    op_any(op, add_weight, &total);
    return total;
}

int region_size(const Region *region) {
    int total = 0;
    region_any(region, add_weight, &total);
    return total;
}

static bool gives_an_array(const Op *op, void *context) {
    (void)context;
    return op_gives_arrays(op);
}

bool region_makes_arrays(const Region *region) { return region_any(region, gives_an_array, NULL); }

bool array_is_made_of_scalars(const Value *array) {
    const Op *pack = value_op(array, OP_PACK);
    if (!pack) return false;
    LIST_EACH (item, pack->operands)
        if (value_is_array(item) && (item->region != array->region || !array_is_made_of_scalars(item))) return false;
    return true;
}

typedef struct {
    Arena *arena;
    const Value *source;
    bool *seen; // by id, from that of the source
} Search;

static bool reaches(Search *search, const Value *value) {
    if (value == search->source) return true;
    if (value->id < search->source->id || value->region->depth < search->source->region->depth) return false;
    bool *seen = &search->seen[value->id - search->source->id];
    if (*seen) return false;
    *seen = true;

    // An index depends on nothing, and a carried value on anything in its loop.
    const Op *op = value->op ? value->op : value->region->owner;
    if (value->region == search->source->region && !value->op) return false;
    bool is_index = !value->op && (op_has(op, TRAIT_PARALLEL) || (op->opcode == OP_FOR && value->place == 0));
    if (is_index) return false;
    LIST_EACH (operand, op->operands)
        if (reaches(search, operand)) return true;
    Values captures = op->region_count ? op_captures(search->arena, op) : NO_VALUES;
    LIST_EACH (capture, captures)
        if (capture == search->source || (capture->id < value->id && reaches(search, capture))) return true;
    return false;
}

bool value_depends_on(Arena *arena, const Value *value, const Value *source) {
    if (value->id <= source->id) return value == source;
    return reaches(&(Search){arena, source, ARENA_ARRAY(arena, bool, value->id - source->id + 1)}, value);
}
