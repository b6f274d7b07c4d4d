// Fusion into the consumer: a read of an array that the plan fuses becomes the array's body at that index.
//
//     %a = map %n { |%i| yield exp %i };  map %n { |%j| yield index %a, %j }   =>   map %n { |%j| yield exp %j }
//
// Afterwards, no array whose size a kernel computes itself is left, and a `pack` that is stored holds scalars.
#include "analysis/work.h"
#include "ir/rewrite.h"
#include "passes/fusion_plan.h"
#include "passes/passes.h"
#include "support/tree.h"

// An element that has been computed, so that a chain of arrays that are each read twice takes linear time.
typedef struct {
    const Value *array;
    Values indices;
    Value *element;
    const Region *region; // where it holds
    int copy;             // and for which copy of the producer
} Known;

typedef struct {
    FusionPlan plan;
    void *known;          // a tree of them
    int *copies;          // by the id of the producer: how often the region around it has been copied
    const Table **tables; // likewise
} Fuser;

static Value *element_of(Rewriter *r, const Value *array, Values indices);
static Value *compute_element(Rewriter *r, const Value *array, Values indices);

// One element of what a `map`'s body or a branch yields in the place of `array`. An item that is made on the spot is
// never made as a whole, since only that element is wanted.
static Value *element_of_item(Rewriter *r, const Region *region, const Value *array, Values indices) {
    const Fuser *fuser = r->context;
    rewrite_bind_all(r, region->parameters, indices);
    EACH_OP (op, region)
        if (op->opcode != OP_MAP || !op_is_only_yielded(&fuser->plan.uses, op)) rewrite_op(r, op);
    const Value *item = region->yields.items[array->place];
    indices = values_from(indices, region->parameters.count);
    if (indices.count == 0) return rewrite_value(r, item);
    return item->region == region && value_op(item, OP_MAP) ? compute_element(r, item, indices)
                                                            : element_of(r, item, indices);
}

static Value *element_of_if(Rewriter *r, const Value *array, Values indices) {
    const Op *op = array->op;
    build_open_if(r->b, rewrite_value(r, op_operand(op, 0)));
    build_next(r->b, VALUES(element_of_item(r, op->regions[0], array, indices)));
    return build_close(r->b, VALUES(element_of_item(r, op->regions[1], array, indices))).items[0];
}

// Finds the item by halves, from `start` among all items. Selects serve for scalars, which are at hand.
static Value *choose_item(Rewriter *r, Values items, int start, Values indices) {
    if (items.count == 1)
        return indices.count == 1 ? rewrite_value(r, items.items[0])
                                  : element_of(r, items.items[0], values_from(indices, 1));
    int half = items.count / 2;
    Value *is_early = build_binary(r->b, OP_LESS, indices.items[0], build_size(r->b, start + half));
    if (value_is_constant(is_early))
        return value_equals(is_early, true) ? choose_item(r, values_slice(items, 0, half), start, indices)
                                            : choose_item(r, values_from(items, half), start + half, indices);
    if (indices.count > 1) build_open_if(r->b, is_early);
    Value *early = choose_item(r, values_slice(items, 0, half), start, indices);
    if (indices.count > 1) build_next(r->b, VALUES(early));
    Value *late = choose_item(r, values_from(items, half), start + half, indices);
    return indices.count > 1 ? build_close(r->b, VALUES(late)).items[0] : build_select(r->b, is_early, early, late);
}

typedef LIST(uint64_t) Bits;

static void append_bits(Arena *arena, const Value *value, Bits *bits) {
    if (value_is_constant(value)) LIST_PUSH(arena, *bits, value_constant(value).bits);
    LIST_EACH (item, value->op->operands) append_bits(arena, item, bits);
}

static Value *element_of_table(Rewriter *r, const Value *array, Values indices) {
    const Table **table = &((Fuser *)r->context)->tables[array->op->id];
    if (!*table) {
        Bits bits = {0};
        append_bits(r->from->arena, array, &bits);
        *table = arena_copy(r->from->arena, &(Table){bits.items, bits.count}, sizeof(Table));
    }
    Value *offset = indices.items[0];
    for (int axis = 1; axis < indices.count; axis++) {
        offset = build_binary(r->b, OP_MULTIPLY, offset, rewrite_value(r, value_shape(array).items[axis]));
        offset = build_binary(r->b, OP_ADD, offset, indices.items[axis]);
    }
    return build_lookup(r->b, value_scalar(array), *table, offset);
}

static Value *compute_element(Rewriter *r, const Value *array, Values indices) {
    const Op *op = array->op;
    if (op->opcode == OP_MAP) return element_of_item(r, op->regions[0], array, indices);
    if (op->opcode == OP_IF) return element_of_if(r, array, indices);
    bool is_table = !value_is_constant(indices.items[0]) && array_is_table(array);
    return is_table ? element_of_table(r, array, indices) : choose_item(r, op->operands, 0, indices);
}

static int compare_places(const void *first, const void *second) {
    const Known *x = first, *y = second;
    int order = x->array->id - y->array->id;
    for (int i = 0; !order && i < x->indices.count; i++) order = x->indices.items[i]->id - y->indices.items[i]->id;
    return order;
}

static Value *element_of(Rewriter *r, const Value *array, Values indices) {
    Fuser *fuser = r->context;
    if (!array->op || !fuser->plan.verdicts[array->op->id].is_fused)
        return build_index(r->b, rewrite_value(r, array), indices);
    Arena *arena = r->from->arena;
    Known *place = arena_copy(arena, &(Known){array, values_join(arena, indices, NO_VALUES)}, sizeof(Known));
    Known *known = *(Known **)tree_insert(&fuser->known, place, compare_places);
    int copy = fuser->copies[array->op->id];
    if (!known->element || known->copy != copy || !region_encloses(known->region, r->b->region))
        *known = (Known){array, known->indices, compute_element(r, array, indices), r->b->region, copy};
    return known->element;
}

// A `pack` of long rows, or a light branch between arrays, is better stored by a `map` that chooses for each element.
static bool is_better_as_a_map(const Value *array) {
    const Op *op = array->op;
    LIST_EACH (size, value_shape(array))
        if (size->op == op) return false;
    if (!value_is_array(array) || op->opcode == OP_MAP || sizes_are_small(value_shape(array))) return false;
    return op->opcode != OP_PACK || array_is_table(array) || !array_is_made_of_scalars(array);
}

static bool is_stored_by_a_map(const Fuser *fuser, const Value *array) {
    LIST_EACH (use, uses_of(&fuser->plan.uses, array)) {
        bool is_item = !use.op && use.region->owner && use.region->owner->opcode == OP_MAP;
        if (array->op->opcode == OP_IF ? is_item : !use.op || (use.op->opcode != OP_INDEX && use.op->opcode != OP_PACK))
            return is_better_as_a_map(array);
    }
    return false;
}

static bool visit(Rewriter *r, const Op *op) {
    Fuser *fuser = r->context;
    if (op->opcode == OP_INDEX) {
        rewrite_bind(r, op_result(op),
                     element_of(r, op_operand(op, 0), rewrite_values(r, values_from(op->operands, 1))));
        return true;
    }
    const Verdict *verdict = &fuser->plan.verdicts[op->id];
    if (!verdict->is_fused) return false;
    fuser->copies[op->id]++;
    if (op->opcode == OP_MAP) return !verdict->is_needed_whole;

    rewrite_copy(r, op);
    LIST_EACH (result, op->results) {
        if (!is_stored_by_a_map(fuser, result)) continue;
        Values indices = build_open_map(r->b, rewrite_values(r, value_shape(result)));
        rewrite_bind(r, result, build_close(r->b, VALUES(compute_element(r, result, indices))).items[0]);
    }
    return true;
}

static Function *fuse(const Function *function, FusionLevel level) {
    Fuser fuser = {fusion_plan(function, level)};
    fuser.copies = ARENA_ARRAY(function->arena, int, function->id_count);
    fuser.tables = ARENA_ARRAY(function->arena, const Table *, function->id_count);
    Function *fused = rewrite_function(function, visit, &fuser);
    tree_destroy(fuser.known);
    return fused;
}

Function *pass_fuse_views(const Function *function, const PassOptions *options) {
    (void)options;
    return fuse(function, FUSE_VIEWS);
}

Function *pass_fuse_once(const Function *function, const PassOptions *options) {
    return fuse(function, options->no_fuse ? FUSE_VIEWS : FUSE_ONCE);
}

Function *pass_fuse(const Function *function, const PassOptions *options) {
    return fuse(function, options->no_fuse ? FUSE_FORCED : FUSE_ALL);
}
