// The builder's calls for ops with regions: they work out the parameters and results that ops.h prescribes.
#include "ir/builder.h"

#include "support/diagnostic.h"

static Op *open_op(Builder *b, Opcode opcode, Values operands, uint64_t attribute) {
    Op *op = build_begin(b, (OpParts){opcode, operands, .attribute = attribute});
    build_region(b, op);
    return op;
}

static void add_indices(Builder *b, int count) {
    for (int i = 0; i < count; i++) build_parameter(b, type_scalar(I64));
}

static void add_like(Builder *b, Values values) {
    LIST_EACH (value, values) build_parameter(b, value->type);
}

void build_open_if(Builder *b, Value *condition) {
    Op *op = open_op(b, OP_IF, VALUES(condition), 0);
    build_region(b, op);
    build_enter(b, 0);
}

static Values open_repetition(Builder *b, Opcode opcode, Values count, Values first, const Type *types) {
    Op *op = open_op(b, opcode, values_join(b->function->arena, count, first), 0);
    add_indices(b, count.count);
    for (int i = 0; i < first.count; i++) build_parameter(b, types ? types[i] : first.items[i]->type);
    for (int i = 0; i < first.count; i++) {
        Values shape = value_shape(b->region->parameters.items[count.count + i]);
        for (int axis = 0; axis < shape.count; axis++) {
            if (shape.items[axis]) continue;
            shape.items[axis] = build_parameter(b, type_scalar(I64));
            LIST_PUSH(b->function->arena, op->operands, value_shape(first.items[i]).items[axis]);
        }
    }
    return b->region->parameters;
}

Values build_open_for(Builder *b, Value *count, Values first, const Type *types) {
    return open_repetition(b, OP_FOR, VALUES(count), first, types);
}

Values build_open_loop(Builder *b, Values first, const Type *types) {
    return open_repetition(b, OP_LOOP, NO_VALUES, first, types);
}

static Values open_parallel(Builder *b, Opcode opcode, Values space, Values rest, uint64_t attribute) {
    open_op(b, opcode, values_join(b->function->arena, space, rest), attribute);
    add_indices(b, space.count);
    return b->region->parameters;
}

Values build_open_map(Builder *b, Values space) { return open_parallel(b, OP_MAP, space, NO_VALUES, 0); }

Values build_open_reduce(Builder *b, Values space, Values neutral) {
    return open_parallel(b, OP_REDUCE, space, neutral, 0);
}

Values build_open_scan(Builder *b, Values space, Values neutral, int axis) {
    return open_parallel(b, OP_SCAN, space, neutral, (uint64_t)axis);
}

Values build_open_scatter(Builder *b, Values space, Values destinations, Values neutral) {
    return open_parallel(b, OP_SCATTER, space, values_join(b->function->arena, destinations, neutral), 0);
}

Values build_open_filter(Builder *b, Value *size) { return open_parallel(b, OP_FILTER, VALUES(size), NO_VALUES, 0); }

Values build_open_sort(Builder *b, Value *size) { return open_parallel(b, OP_SORT, VALUES(size), NO_VALUES, 0); }

void build_enter(Builder *b, int region) { b->region = b->region->owner->regions[region]; }

Values build_next(Builder *b, Values yields) {
    Op *op = b->region->owner;
    build_yield(b, yields);
    if (op->opcode == OP_IF) {
        build_enter(b, 1);
        return NO_VALUES;
    }
    build_region(b, op);
    if (op->opcode == OP_SORT) {
        add_like(b, yields);
    } else {
        if (op->region_count == 3)
            add_indices(b, op_space(op).count);
        else
            add_like(b, op_neutral(op));
        add_like(b, op_neutral(op));
    }
    return b->region->parameters;
}

static void add_if_results(Builder *b, Op *op, const Type *types) {
    Region *yes = op->regions[0], *no = op->regions[1];
    int count = yes->yields.count;
    if (count != no->yields.count) compiler_bug(op->position, "the branches of an `if` yield different counts");
    for (int i = 0; i < count; i++) build_result(b, op, types ? types[i] : yes->yields.items[i]->type);
    for (int i = 0; i < count; i++) {
        Values shape = value_shape(op->results.items[i]);
        for (int axis = 0; axis < shape.count; axis++) {
            Value *if_yes = value_shape(yes->yields.items[i]).items[axis];
            Value *if_no = value_shape(no->yields.items[i]).items[axis];
            if (types ? shape.items[axis] != NULL : if_yes == if_no) continue;
            shape.items[axis] = build_result(b, op, type_scalar(I64));
            LIST_PUSH(b->function->arena, yes->yields, if_yes);
            LIST_PUSH(b->function->arena, no->yields, if_no);
        }
    }
}

// A size that the loop carries is yielded from the array that has it, and names a result outside the loop.
static void add_carried_results(Builder *b, Op *op) {
    Region *body = op->regions[0];
    Values carried = values_from(body->parameters, op->opcode == OP_FOR);
    LIST_EACH (value, carried) build_result(b, op, value->type);
    for (int i = 0; i < carried.count; i++) {
        Values shape = value_shape(op->results.items[i]);
        for (int axis = 0; axis < shape.count; axis++) {
            int place = values_find(carried, shape.items[axis]);
            if (place < 0) continue;
            shape.items[axis] = op->results.items[place];
            if (place == body->yields.count - 1)
                LIST_PUSH(b->function->arena, body->yields, value_shape(body->yields.items[1 + i]).items[axis]);
        }
    }
}

static void add_arrays(Builder *b, Op *op, Values space, Values items, const Type *types) {
    for (int i = 0; i < items.count; i++) {
        Type item = types ? types[i] : items.items[i]->type;
        build_result(b, op, type_array(item.scalar, values_join(b->function->arena, space, item.shape)));
    }
}

static void add_parallel_results(Builder *b, Op *op, const Type *types) {
    Values items = op->regions[0]->yields;
    if (op->opcode == OP_REDUCE) {
        LIST_EACH (neutral, op_neutral(op)) build_result(b, op, neutral->type);
    } else if (op->opcode == OP_SCATTER) {
        LIST_EACH (destination, op_destinations(op)) build_result(b, op, destination->type);
    } else if (op->opcode == OP_FILTER) {
        add_arrays(b, op, VALUES(build_result(b, op, type_scalar(I64))), values_from(items, 1), NULL);
    } else {
        add_arrays(b, op, op_space(op), op->opcode == OP_SCAN ? op->regions[2]->yields : items, types);
    }
}

Values build_close_as(Builder *b, Values yields, const Type *types) {
    Op *op = b->region->owner;
    if (op->opcode == OP_SCAN && op->region_count == 2) yields = values_from(build_next(b, yields), op_space(op).count);
    build_yield(b, yields);
    if (op->opcode == OP_IF) {
        add_if_results(b, op, types);
    } else if (op->opcode == OP_FOR || op->opcode == OP_LOOP) {
        add_carried_results(b, op);
    } else if (op_has(op, TRAIT_PARALLEL)) {
        add_parallel_results(b, op, types);
    } else {
        LIST_EACH (value, yields) build_result(b, op, value->type);
    }
    return build_end(b, op);
}

Values build_close(Builder *b, Values yields) { return build_close_as(b, yields, NULL); }

static Value *build_view(Builder *b, Value *array, Values leading, Values shape) {
    Values indices = values_join(b->function->arena, leading, build_open_map(b, shape));
    return build_close(b, VALUES(build_index(b, array, indices))).items[0];
}

Value *build_row(Builder *b, Value *array, Values indices) {
    if (indices.count == value_shape(array).count) return build_index(b, array, indices);
    if (indices.count == 0) return array;
    int64_t item;
    Op *pack = value_op(array, OP_PACK);
    if (pack && value_as_integer(indices.items[0], &item) && item >= 0 && item < pack->operands.count &&
        values_equal(value_shape(op_operand(pack, (int)item)), values_from(value_shape(array), 1)))
        return build_row(b, op_operand(pack, (int)item), values_from(indices, 1));
    return build_view(b, array, indices, values_from(value_shape(array), indices.count));
}

Value *build_copy(Builder *b, Value *array, Values shape) { return build_view(b, array, NO_VALUES, shape); }
