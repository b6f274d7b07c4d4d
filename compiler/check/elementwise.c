#include "check/elementwise.h"

#include "check/untyped.h"

enum { MAX_OPERANDS = 3, FOLD_LIMIT = 1 << 17 };

Value *elementwise_pack(Checker *c, Scalar scalar, Shape shape, Values *scalars) {
    if (!shape.count) return values_take(scalars);
    if (shape_constant_count(shape) == 0) return build_empty(c->b, type_array(scalar, shape_values(c, shape)));
    Values rows = {0};
    for (int64_t left = shape_constant_count(shape_slice(shape, 0, 1)); left; left--)
        LIST_PUSH(c->arena, rows, elementwise_pack(c, scalar, shape_from(shape, 1), scalars));
    return build_pack(c->b, rows);
}

Values elementwise_indices(Checker *c, Shape shape, int64_t number) {
    Values indices = {ARENA_ARRAY(c->arena, Value *, shape.count), shape.count};
    for (int axis = shape.count - 1; axis >= 0; axis--) {
        int64_t size = shape_constant_count(shape_slice(shape, axis, 1));
        indices.items[axis] = build_size(c->b, number % size);
        number /= size;
    }
    return indices;
}

static Shape broadcast(Checker *c, Data operands) {
    Datum *widest = operands.items[0];
    LIST_EACH (operand, operands)
        if (datum_rank(operand) > datum_rank(widest)) widest = operand;
    Shape shape = shape_join(c, widest->shape, (Shape){0});
    LIST_EACH (operand, operands) {
        Shape trailing = shape_from(shape, shape.count - datum_rank(operand));
        for (int axis = 0; axis < trailing.count; axis++)
            trailing.items[axis] = size_agree_either(c, trailing.items[axis], operand->shape.items[axis]);
    }
    return shape;
}

static Value *apply_at(Checker *c, const Operation *operation, Data operands, Values indices) {
    Value *scalars[MAX_OPERANDS];
    for (int i = 0; i < operands.count; i++) {
        Datum *operand = operands.items[i];
        int repeated = indices.count - datum_rank(operand);
        scalars[i] = indices.count ? build_index(c->b, operand->value, values_from(indices, repeated)) : operand->value;
    }
    Values values = {scalars, operands.count};
    return operation->build ? operation->build(c->b, operation, values) : build_scalar(c->b, operation->opcode, values);
}

// Constants give a constant, unless a check is left to fail when the program runs.
static Datum *fold(Checker *c, const Operation *operation, Data operands, Shape shape, int64_t count) {
    if (!checker_spend(c, count)) return NULL;
    const Op *last = c->b->region->last;
    bool is_constant = true;
    Values scalars = {0};
    for (int64_t i = 0; i < count; i++) {
        Value *scalar = apply_at(c, operation, operands, elementwise_indices(c, shape, i));
        is_constant &= value_is_constant(scalar) && c->b->region->last == last;
        LIST_PUSH(c->arena, scalars, scalar);
    }
    Scalar scalar = value_scalar(scalars.items[0]);
    return datum_create(c, (Datum){DATUM_LEAF, shape, .scalar = scalar, .is_constant = is_constant,
                                   .value = elementwise_pack(c, scalar, shape, &scalars)});
}

static bool has_size(Datum *scalar) { return scalar->size || scalar->is_constant; }

static Size size_of(Checker *c, Datum *scalar) {
    if (scalar->size) return *scalar->size;
    if (scalar->is_constant) return size_constant(c, (int64_t)constant_integer(value_constant(scalar->value)));
    return size_unknown(c, scalar->value, NULL, scalar->level);
}

// The result of an operation on i64 scalars as a polynomial.
static bool find_size(Checker *c, Opcode opcode, Data operands, Size *size) {
    Datum *x = operands.items[0], *y = operands.items[operands.count - 1];
    if (x->scalar != I64 || y->scalar != I64) return false;
    if (opcode == OP_NEGATE) return size_combine(c, OP_SUBTRACT, size_constant(c, 0), size_of(c, x), size);
    bool may_cancel = opcode == OP_ADD || opcode == OP_SUBTRACT || opcode == OP_MULTIPLY;
    if (operands.count != 2 || !(may_cancel || (has_size(x) && has_size(y)))) return false;
    Size first = size_of(c, x);
    return size_combine(c, opcode, first, size_of(c, y), size);
}

static Datum *apply_to_scalars(Checker *c, const Operation *operation, Data operands) {
    Value *value = apply_at(c, operation, operands, NO_VALUES);
    struct Datum result = {DATUM_LEAF, .scalar = value_scalar(value), .value = value};
    LIST_EACH (operand, operands)
        if (operand->level > result.level) result.level = operand->level;
    Size size;
    int64_t number;
    if (result.scalar == I64 && find_size(c, operation->opcode, operands, &size)) {
        // Where terms have cancelled, the value is built anew without them, and so outside the `map` that they vary in.
        if (size_level(c, size) < result.level || size_as_constant(size, &number)) return datum_of_size(c, size);
        result.size = arena_copy(c->arena, &size, sizeof size);
    }
    return datum_create(c, result);
}

Datum *elementwise_apply(Checker *c, Operation operation, Data operands) {
    bool are_constant = true;
    LIST_EACH (operand, operands) {
        if (!operand) return NULL;
        are_constant &= operand->is_constant;
    }
    Shape shape = broadcast(c, operands);
    if (c->failed) return NULL;
    int64_t count = shape_constant_count(shape);
    if (are_constant && count > 0 && count <= FOLD_LIMIT) return fold(c, &operation, operands, shape, count);
    if (!shape.count) return apply_to_scalars(c, &operation, operands);
    Values indices = build_open_map(c->b, shape_values(c, shape));
    Value *element = apply_at(c, &operation, operands, indices);
    return datum_leaf(c, build_close(c->b, VALUES(element)).items[0], shape);
}

bool elementwise_require_alike(Checker *c, Data operands, Kinds kinds) {
    LIST_EACH (operand, operands) {
        if (!require_elements(c, operand, kinds)) return false;
        Scalar first = operands.items[0]->scalar;
        if (operand->scalar != first)
            return checker_fail(c, "the types %s and %s differ: convert one to the other", scalar_name(first),
                                scalar_name(operand->scalar));
    }
    return true;
}

Datum *elementwise_arithmetic(Checker *c, Operation operation, Data operands, Kinds kinds) {
    Datum *folded;
    if (kinds & INTEGERS && untyped_fold(c, operation.opcode, operands, &folded)) return folded;
    const Untyped *origin;
    if (!untyped_enter(c, operands, kinds == FLOATS, &origin) || !elementwise_require_alike(c, operands, kinds))
        return NULL;
    return untyped_leave(c, elementwise_apply(c, operation, operands), origin);
}

static Value *build_conversion(Builder *b, const Operation *operation, Values operands) {
    return build_convert(b, operation->scalar, operands.items[0]);
}

Datum *elementwise_convert(Checker *c, Datum *leaf, Scalar scalar) {
    if (!leaf || leaf->scalar == scalar) return leaf;
    return elementwise_apply(c, (Operation){OP_CONVERT, build_conversion, scalar}, DATA(leaf));
}
