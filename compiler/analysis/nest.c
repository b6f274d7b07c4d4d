#include "analysis/nest.h"

#include "analysis/work.h"

typedef struct {
    Arena *arena;
    const Op *op;
    Ops reads;
} Reads;

static bool add_read(const Op *op, void *context) {
    Reads *found = context;
    if (op->opcode == OP_INDEX && !op_encloses(found->op, op_operand(op, 0)->region))
        LIST_PUSH(found->arena, found->reads, op);
    return false;
}

Ops nest_reads(Arena *arena, const Op *op) {
    Reads found = {arena, op};
    op_any(op, add_read, &found);
    return found.reads;
}

static Polynomial offset_of(Integers *integers, const Op *read) {
    return integers_offset(integers, value_shape(op_operand(read, 0)), values_from(read->operands, 1));
}

// Whether an unknown other than `index` itself depends on it.
static bool hides(Integers *integers, Arena *arena, Polynomial polynomial, const Value *index) {
    for (int i = 0; i < polynomial.count; i++) {
        for (int j = 0; j < polynomial.terms[i].degree; j++) {
            const Value *unknown = integers_unknown(integers, polynomial.terms[i].unknowns[j]);
            if (unknown != index && value_depends_on(arena, unknown, index)) return true;
        }
    }
    return polynomial.too_large;
}

Stride nest_stride(Integers *integers, Arena *arena, const Op *read, const Value *index) {
    Polynomial offset = offset_of(integers, read), step, rest;
    if (hides(integers, arena, offset, index)) return STRIDE_UNKNOWN;
    polynomial_split(arena, offset, index->id, &step, &rest);
    int64_t elements;
    if (!polynomial_as_constant(step, &elements))
        return polynomial_mentions(step, index->id) ? STRIDE_UNKNOWN : STRIDE_FAR;
    return elements == 0 ? STRIDE_NONE : elements == 1 || elements == -1 ? STRIDE_CONTIGUOUS : STRIDE_FAR;
}

static bool is_free_of_indices(Integers *integers, Arena *arena, Polynomial polynomial, const Op *op) {
    LIST_EACH (index, op->regions[0]->parameters)
        if (polynomial_mentions(polynomial, index->id) || hides(integers, arena, polynomial, index)) return false;
    return true;
}

static Polynomial position_in(Integers *integers, const Op *op) {
    return integers_offset(integers, op_space(op), op->regions[0]->parameters);
}

bool nest_is_linear(Integers *integers, Arena *arena, const Op *read, const Op *op, int multiple) {
    enum { LONGEST_ROW = 8 };
    Values indices = op->regions[0]->parameters;
    Polynomial offset = offset_of(integers, read), step, rest;
    int64_t row;
    polynomial_split(arena, offset, indices.items[indices.count - 1]->id, &step, &rest);
    if (!polynomial_as_constant(step, &row) || row < 1 || row > LONGEST_ROW) return false;
    Polynomial start = polynomial_subtract(arena, offset, polynomial_scale(arena, position_in(integers, op), row));
    for (int i = 0; i < start.count; i++) {
        const Term *term = &start.terms[i];
        bool is_field = term->degree == 0 && term->coefficient > 0 && term->coefficient < row;
        if (!is_field && term->coefficient % multiple != 0) return false;
    }
    return is_free_of_indices(integers, arena, start, op);
}

bool nest_is_identity(Integers *integers, const Op *read, const Op *op) {
    return polynomial_equal(offset_of(integers, read), position_in(integers, op));
}

bool nest_is_gather(Integers *integers, Arena *arena, const Op *read, const Op *op) {
    Ops reads = nest_reads(arena, op);
    LIST_EACH (other, reads)
        if (other->id < read->id && !nest_is_invariant(integers, arena, other, op))
            LIST_EACH (index, values_from(read->operands, 1))
                if (value_depends_on(arena, index, op_result(other))) return true;
    return false;
}

bool nest_is_invariant(Integers *integers, Arena *arena, const Op *read, const Op *op) {
    return is_free_of_indices(integers, arena, offset_of(integers, read), op);
}
