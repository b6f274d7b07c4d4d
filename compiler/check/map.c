#include "check/map.h"

Values map_open(Checker *c, Shape shape) {
    if (!shape.count) return NO_VALUES;
    Values sizes = shape_values(c, shape);
    c->depth++;
    return build_open_map(c->b, sizes);
}

static Size leave_map(Checker *c, Datum *datum, int axis, Size size, void *context) {
    (void)datum, (void)axis, (void)context;
    return size_leave_map(c, size);
}

Datum *map_close(Checker *c, Shape shape, Datum *item) {
    if (!shape.count || !item) return item;
    if (datum_size_level(c, item) >= c->depth)
        return checker_fail(c, "the size of %s may vary between iterations, so it cannot be the value of a `map`",
                            datum_describe(c, item));
    c->depth--;
    Region *inside = c->b->region;
    c->b->region = region_parent(inside);
    Datum *type = datum_resize(c, datum_drop_axes(c, item, 0), item, leave_map, NULL);
    if (!type) return NULL;
    const Type *types = datum_ir_types(c, DATA(type));
    c->b->region = inside;
    if (!(type = datum_splice(c, type, 0, shape))) return NULL;
    return datum_with_values(c, type, build_close_as(c->b, datum_values(c, item), types));
}

Datum *map_repeat(Checker *c, Shape shape, Datum *item) {
    map_open(c, shape);
    return map_close(c, shape, item);
}

Value *map_position(Checker *c, Shape shape, Values indices) {
    Value *position = indices.items[0];
    for (int axis = 1; axis < shape.count; axis++) {
        position = build_binary(c->b, OP_MULTIPLY, position, size_value(c, shape.items[axis]));
        position = build_binary(c->b, OP_ADD, position, indices.items[axis]);
    }
    return position;
}

Datum *map_reshape(Checker *c, Datum *array, int axes, Shape shape) {
    Value *position = map_position(c, shape, map_open(c, shape)), *indices[MAX_RANK];
    for (int axis = axes - 1; axis > 0; axis--) {
        Value *size = size_value(c, array->shape.items[axis]);
        indices[axis] = build_binary(c->b, OP_REMAINDER, position, size);
        position = build_binary(c->b, OP_DIVIDE, position, size);
    }
    indices[0] = position;
    return map_close(c, shape, datum_row(c, array, (Values){indices, axes}));
}

Datum *map_flatten(Checker *c, Datum *array, int axes) {
    if (!array || axes == 1) return array;
    return map_reshape(c, array, axes, SHAPE(size_product(c, shape_slice(array->shape, 0, axes))));
}
