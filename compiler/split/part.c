// The parameters of a part, and the entry's values inside it.
#include "split/part.h"

Maker *part_open(const Course *course, const Step *step, const Position *position) {
    const Function *from = course->function;
    Maker *m = ARENA_NEW(from->arena, Maker);
    *m = (Maker){course, from->arena, builder_start(function_create(from->arena, from->name, position, STAGE_ARRAYS)),
                 .step = step, .is_imported = {sparse_create(from->arena)}};
    m->r = rewriter_start(&m->b, from, NULL, m);
    m->part.function = m->b.function;
    return m;
}

Part part_close(Maker *m, Values results) {
    build_return(&m->b, results);
    return m->part;
}

// Unlike a plain scalar, it is known not to be negative or huge.
static Value *take_size(Maker *m) {
    LIST_PUSH(m->arena, m->part.parameters, type_scalar(I64));
    return build_size_argument(&m->b, m->slot++);
}

Value *part_take(Maker *m, Type type) {
    type.shape = values_join(m->arena, type.shape, NO_VALUES);
    for (int axis = 0; axis < type.shape.count; axis++, m->slot++)
        if (!type.shape.items[axis]) type.shape.items[axis] = build_size_argument(&m->b, m->slot);
    LIST_PUSH(m->arena, m->part.parameters, type);
    return build_argument(&m->b, m->slot++, type);
}

void part_take_piece(Maker *m) {
    m->first = take_size(m);
    m->count = take_size(m);
}

void part_import(Maker *m, Values values) {
    LIST_EACH (value, values) {
        if (SPARSE_AT(m->is_imported, value->id) || (m->step && step_gives(m->step, value))) continue;
        SPARSE_AT(m->is_imported, value->id) = true;
        part_import(m, value_is_derived(value) ? value->op->operands : value_shape(value));
        if (value_is_derived(value)) continue;
        Type type = {value_scalar(value), value->type.form, part_values(m, value_shape(value))};
        rewrite_bind(&m->r, value, value_op(value, OP_SIZE_ARGUMENT) ? take_size(m) : part_take(m, type));
        LIST_PUSH(m->arena, m->inputs, value);
    }
}

Values part_values(Maker *m, Values values) {
    LIST_EACH (value, values) {
        if (value_is_constant(value) || SPARSE_AT(m->r.images, value->id)) continue;
        part_values(m, value->op->operands);
        rewrite_op(&m->r, value->op);
    }
    return rewrite_values(&m->r, values);
}
