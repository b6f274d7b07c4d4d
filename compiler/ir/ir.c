#include "ir/ir.h"

#include "ir/numbering.h"
#include "support/sparse.h"

Values values_join(Arena *arena, Values first, Values second) {
    int count = first.count + second.count;
    Values joined = {ARENA_ARRAY(arena, Value *, count), count};
    for (int i = 0; i < count; i++) joined.items[i] = i < first.count ? first.items[i] : second.items[i - first.count];
    return joined;
}

int values_find(Values values, const Value *value) {
    for (int i = 0; i < values.count; i++)
        if (values.items[i] == value) return i;
    return -1;
}

bool values_equal(Values first, Values second) {
    for (int i = 0; i < first.count && i < second.count; i++)
        if (first.items[i] != second.items[i]) return false;
    return first.count == second.count;
}

Function *function_create(Arena *arena, const char *name, const Position *position, Stage stage) {
    Function *function = ARENA_NEW(arena, Function);
    *function = (Function){arena, name, position, stage, ARENA_NEW(arena, Region), 0, numbering_create(arena)};
    return function;
}

Values op_space(const Op *op) { return values_slice(op->operands, 0, op->regions[0]->parameters.count); }

Values op_destinations(const Op *op) {
    int start = op_space(op).count, end = start;
    while (end < op->operands.count && value_is_array(op_operand(op, end))) end++;
    return values_slice(op->operands, start, end - start);
}

Values op_neutral(const Op *op) { return values_from(op->operands, op_space(op).count + op_destinations(op).count); }

bool value_as_integer(const Value *value, int64_t *number) {
    if (!value_is_constant(value) || scalar_is_float(value_scalar(value))) return false;
    Wide wide = constant_integer(value_constant(value));
    if (wide > INT64_MAX) return false;
    *number = (int64_t)wide;
    return true;
}

bool value_equals(const Value *value, int64_t number) {
    int64_t actual;
    return value_as_integer(value, &actual) && actual == number;
}

int region_number(const Region *region) {
    int number = 0;
    while (region->owner->regions[number] != region) number++;
    return number;
}

bool region_encloses(const Region *outer, const Region *inner) {
    while (inner->depth > outer->depth) inner = region_parent(inner);
    return inner == outer;
}

bool op_encloses(const Op *op, const Region *region) {
    while (region->depth > op->parent->depth + 1) region = region_parent(region);
    return region->owner == op;
}

Op *region_outermost(const Region *region, Trait trait) {
    Op *found = NULL;
    for (; region->owner; region = region_parent(region))
        if (op_has(region->owner, trait)) found = region->owner;
    return found;
}

Op *region_kernel(const Region *region) {
    while (region->owner && region->owner->opcode != OP_KERNEL) region = region_parent(region);
    return region->owner;
}

bool region_any(const Region *region, bool (*visit)(const Op *op, void *context), void *context) {
    EACH_OP (op, region)
        if (op_any(op, visit, context)) return true;
    return false;
}

bool op_any(const Op *op, bool (*visit)(const Op *op, void *context), void *context) {
    if (visit(op, context)) return true;
    for (int i = 0; i < op->region_count; i++)
        if (region_any(op->regions[i], visit, context)) return true;
    return false;
}

static bool has_opcode(const Op *op, void *opcode) { return op->opcode == *(Opcode *)opcode; }

static bool has_trait(const Op *op, void *trait) { return op_has(op, *(Trait *)trait); }

bool op_contains(const Op *op, Opcode opcode) { return op_any(op, has_opcode, &opcode); }

bool op_contains_trait(const Op *op, Trait trait) { return op_any(op, has_trait, &trait); }

bool region_contains(const Region *region, Opcode opcode) { return region_any(region, has_opcode, &opcode); }

bool region_contains_trait(const Region *region, Trait trait) { return region_any(region, has_trait, &trait); }

typedef struct {
    Arena *arena;
    int depth; // of the regions whose values are inside
    Values found;
    Marks is_found; // by id, once they are too many to search
} Captures;

// The caller adds it if not.
static bool is_captured(Captures *captures, const Value *value) {
    enum { MOST_SEARCHED = 64 };
    if (captures->found.count <= MOST_SEARCHED) return values_find(captures->found, value) >= 0;
    if (!captures->is_found.store) {
        captures->is_found.store = sparse_create(captures->arena);
        LIST_EACH (earlier, captures->found) SPARSE_AT(captures->is_found, earlier->id) = true;
    }
    bool was_found = SPARSE_AT(captures->is_found, value->id);
    SPARSE_AT(captures->is_found, value->id) = true;
    return was_found;
}

static void capture(Captures *captures, Values values) {
    LIST_EACH (value, values)
        if (value->region->depth < captures->depth && !value_is_constant(value) && !is_captured(captures, value))
            LIST_PUSH(captures->arena, captures->found, value);
}

static void capture_in(Captures *captures, const Region *region) {
    LIST_EACH (parameter, region->parameters) capture(captures, value_shape(parameter));
    EACH_OP (op, region) {
        capture(captures, op->operands);
        LIST_EACH (result, op->results) capture(captures, value_shape(result));
        for (int i = 0; i < op->region_count; i++) capture_in(captures, op->regions[i]);
    }
    capture(captures, region->yields);
}

Values region_captures(Arena *arena, const Region *region) {
    Captures captures = {arena, region->depth};
    capture_in(&captures, region);
    return captures.found;
}

Values op_captures(Arena *arena, const Op *op) {
    Captures captures = {arena, op->parent->depth + 1};
    for (int i = 0; i < op->region_count; i++) capture_in(&captures, op->regions[i]);
    return captures.found;
}

Values op_inputs(Arena *arena, const Op *op) {
    Values inputs = values_join(arena, op->operands, op_captures(arena, op));
    LIST_EACH (result, op->results)
        LIST_EACH (size, value_shape(result))
            if (size->op != op) LIST_PUSH(arena, inputs, size);
    return inputs;
}

bool op_gives_arrays(const Op *op) {
    LIST_EACH (result, op->results)
        if (value_is_array(result)) return true;
    return false;
}

static bool gives_stored_arrays(const Op *op, void *except) {
    return op != except && op_gives_arrays(op) && op->opcode != OP_PACK;
}

bool op_needs_memory(const Op *op, const Op *except) { return op_any(op, gives_stored_arrays, (void *)except); }
