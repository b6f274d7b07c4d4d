// The primitives that measure and rearrange arrays. Each result is a view: a `map` that indexes its operand unchecked.
#include "check/branch.h"
#include "check/map.h"
#include "check/primitive.h"
#include "check/type.h"
#include "check/untyped.h"

static bool read_sizes(Checker *c, Data arguments, Shape *shape) {
    for (int i = 1; i < arguments.count; i++) {
        Size size;
        if (!primitive_size(c, arguments.items[i], &size)) return false;
        LIST_PUSH(c->arena, *shape, size);
    }
    return true;
}

static Datum *len(Checker *c, const Primitive *primitive, Data arguments) {
    (void)primitive;
    Datum *array = require_array(c, arguments.items[0]);
    int axis = array && arguments.count > 1 ? primitive_axis(c, arguments.items[1], datum_rank(array)) : 0;
    return array && axis >= 0 ? datum_of_size(c, array->shape.items[axis]) : NULL;
}

static Datum *fill(Checker *c, const Primitive *primitive, Data arguments) {
    (void)primitive;
    Shape shape = {0};
    if (!require_data(c, arguments.items[0]) || !read_sizes(c, arguments, &shape)) return NULL;
    return map_repeat(c, shape, arguments.items[0]);
}

static Datum *reshape(Checker *c, const Primitive *primitive, Data arguments) {
    (void)primitive;
    Datum *array = primitive_array(c, arguments.items[0]);
    Shape shape = {0};
    if (!array || !read_sizes(c, arguments, &shape)) return NULL;
    Size count = size_product(c, array->shape);
    size_agree(c, count, size_product(c, shape));
    return map_reshape(c, array, datum_rank(array), shape);
}

static Datum *flatten(Checker *c, const Primitive *primitive, Data arguments) {
    (void)primitive;
    Datum *array = primitive_array(c, arguments.items[0]);
    return array ? map_flatten(c, array, datum_rank(array)) : NULL;
}

static Datum *transpose(Checker *c, const Primitive *primitive, Data arguments) {
    (void)primitive;
    Datum *array = primitive_array(c, arguments.items[0]);
    if (!array) return NULL;
    if (datum_rank(array) < 2)
        return checker_fail(c, "expected an array of rank 2 or more, found %s", datum_describe(c, array));
    Shape shape = SHAPE(array->shape.items[1], array->shape.items[0]);
    Values indices = map_open(c, shape);
    return map_close(c, shape, datum_row(c, array, VALUES(indices.items[1], indices.items[0])));
}

static Datum *reverse(Checker *c, const Primitive *primitive, Data arguments) {
    (void)primitive;
    Datum *array = primitive_array(c, arguments.items[0]);
    if (!array) return NULL;
    Shape shape = shape_slice(array->shape, 0, 1);
    Value *last = build_binary(c->b, OP_SUBTRACT, size_value(c, shape.items[0]), build_size(c->b, 1));
    Value *index = build_binary(c->b, OP_SUBTRACT, last, map_open(c, shape).items[0]);
    return map_close(c, shape, datum_row(c, array, VALUES(index)));
}

static Datum *concat(Checker *c, const Primitive *primitive, Data arguments) {
    (void)primitive;
    if (!untyped_unite(c, arguments)) return NULL;
    Datum *first = require_array(c, arguments.items[0]), *second = require_array(c, arguments.items[1]);
    if (!first || !second) return NULL;
    second = type_conform(c, second, datum_splice(c, first, 1, SHAPE(ANY_SIZE)));
    if (!second || !(first = type_conform(c, first, datum_splice(c, second, 1, SHAPE(ANY_SIZE))))) return NULL;

    Size total = size_sum(c, first->shape.items[0], second->shape.items[0]);
    Shape shape = shape_join(c, SHAPE(total), shape_from(first->shape, 1));
    Value *split = size_value(c, first->shape.items[0]);
    Values indices = values_join(c->arena, map_open(c, shape), NO_VALUES);
    Datum *is_first = datum_leaf(c, build_binary(c->b, OP_LESS, indices.items[0], split), (Shape){0});
    Branch branch = branch_open(c, is_first, (Locals){0});
    Datum *yes = datum_row(c, first, indices);
    branch_switch(c, &branch);
    indices.items[0] = build_binary(c->b, OP_SUBTRACT, indices.items[0], split);
    return map_close(c, shape, branch_close(c, &branch, yes, datum_row(c, second, indices)));
}

static Size replace_first(Checker *c, Datum *datum, int axis, Size size, void *first) {
    (void)c, (void)datum;
    return axis ? size : *(Size *)first;
}

static Datum *zip(Checker *c, const Primitive *primitive, Data arguments) {
    (void)primitive;
    Size length = {0};
    for (int i = 0; i < arguments.count; i++) {
        Datum *array = arguments.items[i] = primitive_array(c, arguments.items[i]);
        if (!array) return NULL;
        length = i ? size_agree_either(c, length, array->shape.items[0]) : array->shape.items[0];
    }
    for (int i = 0; i < arguments.count; i++)
        arguments.items[i] = datum_resize(c, arguments.items[i], arguments.items[i], replace_first, &length);
    return datum_tuple(c, SHAPE(length), arguments, NULL);
}

static Datum *unzip(Checker *c, const Primitive *primitive, Data arguments) {
    (void)primitive;
    Datum *array = primitive_array(c, arguments.items[0]);
    if (array && (array->kind != DATUM_TUPLE || array->record))
        return checker_fail(c, "expected an array of tuples, found %s", datum_describe(c, array));
    return array ? datum_tuple(c, (Shape){0}, array->fields, NULL) : NULL;
}

// `_positioned(xs)` pairs each number with its row-major position, and `_positioned(xs, axis)` with one index.
static Datum *positioned(Checker *c, const Primitive *primitive, Data arguments) {
    (void)primitive;
    Datum *array = require_elements(c, primitive_array(c, arguments.items[0]), NUMBERS);
    int axis = array && arguments.count > 1 ? primitive_axis(c, arguments.items[1], datum_rank(array)) : 0;
    if (!array || axis < 0) return NULL;
    Values indices = map_open(c, array->shape);
    Value *position = arguments.count > 1 ? indices.items[axis] : map_position(c, array->shape, indices);
    Datum *positions = map_close(c, array->shape, datum_leaf(c, position, (Shape){0}));
    return datum_tuple(c, array->shape, DATA(array, positions), NULL);
}

// ---- Past the edges ----

// Indices as i64, or as u64 if they are, since those may lie past the highest i64.
static bool read_indices(Checker *c, Datum *array, Data arguments, Values *indices) {
    if (arguments.count > datum_rank(array))
        return checker_fail(c, "%d indices are too many for %s", arguments.count, datum_describe(c, array));
    LIST_EACH (index, arguments) {
        if (!(index = require_scalar(c, untyped_make_exact(c, index), INTEGERS))) return false;
        LIST_PUSH(c->arena, *indices, build_convert(c->b, index->scalar == U64 ? U64 : I64, index->value));
    }
    return true;
}

enum { CLAMPED, WRAPPED };

static Value *build_inside(Builder *b, int edge_rule, Value *index, Value *size) {
    Scalar scalar = value_scalar(index);
    size = build_convert(b, scalar, size);
    if (edge_rule == WRAPPED) return build_convert(b, I64, build_binary(b, OP_REMAINDER, index, size));
    Value *last = build_binary(b, OP_SUBTRACT, size, build_integer(b, scalar, 1));
    Value *natural = build_binary(b, OP_MAX, index, build_integer(b, scalar, 0));
    return build_convert(b, I64, build_binary(b, OP_MIN, natural, last));
}

static Datum *at_edge(Checker *c, const Primitive *primitive, Data arguments) {
    Datum *array = primitive_array(c, arguments.items[0]);
    Values indices = {0};
    if (!array || !read_indices(c, array, (Data){arguments.items + 1, arguments.count - 1}, &indices)) return NULL;
    const char *message =
        arena_format(c->arena, "`%s` has no element to give, since an axis is empty", primitive->name);
    for (int axis = 0; axis < indices.count; axis++) {
        Value *size = size_value(c, array->shape.items[axis]);
        build_check(c->b, CHECK_BOUNDS, build_binary(c->b, OP_LESS, build_size(c->b, 0), size), message, NO_VALUES);
        indices.items[axis] = build_inside(c->b, primitive->variant, indices.items[axis], size);
    }
    return datum_row(c, array, indices);
}

static Datum *padded(Checker *c, const Primitive *primitive, Data arguments) {
    (void)primitive;
    Builder *b = c->b;
    Data data = DATA(arguments.items[0], arguments.items[arguments.count - 1]);
    Datum *array = untyped_unite(c, data) ? require_array(c, data.items[0]) : NULL, *outside = data.items[1];
    Values indices = {0};
    if (!array || !read_indices(c, array, (Data){arguments.items + 1, arguments.count - 2}, &indices)) return NULL;
    int axes = datum_rank(outside) ? indices.count : datum_rank(array);
    if (!(outside = type_conform(c, outside, datum_drop_axes(c, array, axes)))) return NULL;

    Value *inside = build_bool(b, true);
    for (int axis = 0; axis < indices.count; axis++) {
        Value *index = indices.items[axis] = build_convert(b, I64, indices.items[axis]);
        inside = build_binary(b, OP_AND, inside, build_binary(b, OP_LESS_EQUAL, build_size(b, 0), index));
        inside =
            build_binary(b, OP_AND, inside, build_binary(b, OP_LESS, index, size_value(c, array->shape.items[axis])));
    }
    Shape row = shape_from(array->shape, indices.count);
    Values rest = map_open(c, row);
    Branch branch = branch_open(c, datum_leaf(c, inside, (Shape){0}), (Locals){0});
    Datum *yes = datum_row(c, array, values_join(c->arena, indices, rest));
    branch_switch(c, &branch);
    Datum *no = datum_rank(outside) ? datum_row(c, outside, rest) : outside;
    return map_close(c, row, branch_close(c, &branch, yes, no));
}

const Primitive array_primitives[] = {
    {"len", 1, 2, len},
    {"fill", 2, 4, fill},
    {"reshape", 2, 1 + MAX_RANK, reshape},
    {"flatten", 1, 1, flatten},
    {"transpose", 1, 1, transpose},
    {"reverse", 1, 1, reverse},
    {"concat", 2, 2, concat},
    {"zip", 2, MANY_ARGUMENTS, zip},
    {"unzip", 1, 1, unzip},
    {"clamped", 2, 4, at_edge, CLAMPED},
    {"wrapped", 2, 4, at_edge, WRAPPED},
    {"padded", 3, 5, padded},
    {"_positioned", 1, 2, positioned},
    {NULL},
};
