// A read under a rule at the edges, such as `clamped` or `wrapped`, is a gather as it stands. But nearly every vector
// lies wholly between the edges, where the rule does nothing, and one test for all lanes tells that.
//
//     a[min(%x, %last)]   =>   if %x of the last lane <= %last { a[%x] } else { a[min(%x, %last)] }
#include "schedule/kit/lanes.h"

static bool steps_with(Integers *integers, Arena *arena, const Value *x, const Value *index) {
    Polynomial step, rest;
    int64_t factor;
    polynomial_split(arena, integers_polynomial(integers, x), index->id, &step, &rest);
    return polynomial_as_constant(step, &factor) && factor == 1;
}

// The operand that a rule keeps within the other; or -1 if the value comes from no rule. A limit lies further out.
static int ruled_operand(const Value *value) {
    const Op *op = value->op;
    if (!op || value_scalar(value) != I64) return -1;
    if (op->opcode == OP_REMAINDER) return 0;
    if (op->opcode != OP_MIN && op->opcode != OP_MAX) return -1;
    return op_operand(op, 0)->region->depth < op_operand(op, 1)->region->depth;
}

static const Value *without_rules(const Value *index) {
    while (ruled_operand(index) >= 0) index = op_operand(index->op, ruled_operand(index));
    return index;
}

static const Value *last_index(const Op *read) { return op_operand(read, read->operands.count - 1); }

bool lanes_read_neighbours(const Host *host, const Op *read, const Value *index) {
    return steps_with(host->old_integers, host->arena, without_rules(last_index(read)), index);
}

// Whether no rule changes any number from `first` to `last`.
static Value *is_untouched(Kernel *k, const Value *index, Value *first, Value *last) {
    Builder *b = k->b;
    Value *holds = at_most(b, first, last);
    for (int ruled; (ruled = ruled_operand(index)) >= 0; index = op_operand(index->op, ruled)) {
        Value *limit = kernel_scalar(k, op_operand(index->op, 1 - ruled));
        holds = both(b, holds,
                     index->op->opcode == OP_MAX   ? at_most(b, limit, first)
                     : index->op->opcode == OP_MIN ? at_most(b, last, limit)
                                                   : both(b, at_most(b, number(b, 0), first), below(b, last, limit)));
    }
    return holds;
}

Value *lanes_load_between_edges(Kernel *k, const Op *read, Place place) {
    Builder *b = k->b;
    const Value *ruled = last_index(read), *plain = without_rules(ruled);
    bool has_lanes = target_is_cpu(k->host->target) && k->threads > 1 && !k->has_free_lanes;
    if (!has_lanes || plain == ruled || !region_outermost(plain->region, TRAIT_PARALLEL)) return NULL;
    Value *index = rewrite_value(&k->r, plain);
    if (index == rewrite_value(&k->r, ruled) || !steps_with(k->host->new_integers, k->arena, index, k->thread))
        return NULL;

    Values shape = rewrite_values(&k->r, value_shape(op_operand(read, 0)));
    Values indices = rewrite_values(&k->r, values_from(read->operands, 1));
    Value *first = minus(b, index, k->thread);
    build_open_if(b, opposite(b, is_untouched(k, ruled, first, shifted(b, first, k->threads - 1))));
    build_next(b, VALUES(load_as(b, place.ordering, place.pointer, place_within(k, place, shape, indices).offset)));
    indices.items[indices.count - 1] = index;
    return build_close(b,
                       VALUES(load_as(b, place.ordering, place.pointer, place_within(k, place, shape, indices).offset)))
        .items[0];
}
